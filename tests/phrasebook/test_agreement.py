import pytest

from device_app.errors import PackError
from device_app.phrasebook import Phrasebook, Reading, Value
from device_app.turn import Clause
from tests.rigs.text_pack import text_pack

RULES = 'format = 1\ncode = "{}"\nname = "Test"\nscript = "Latin"\n[numbers]\n{}\n[numbers.say]\n0 = "0"\n'
DUAL = 'agreement = [{ values = "1", silent = true }, { values = "2", silent = true }, { values = "3-10" }]'
KIN = "id\ttext\tspoken\tgender\nbrother\takh\tAKH\tm\nsister\tukht\tUKHT\t{}"
TEXT = "{relative} <relative:he/she> has {number} <oneday/twodays/days/day>."


def book(folder, text=TEXT, gender="f", agreement=DUAL):
    files = {
        "en/language.toml": RULES.format("en", ""),
        "en/slots/relative.tsv": "id\ttext\nbrother\tbrother\nsister\tsister",
        "en/phrases/test.tsv": "id\tspeaker\ttext\ndays\tboth\tMy {relative} has {number} <day/days>.",
        "en-fa/language.toml": RULES.format("fa", agreement),
        "en-fa/slots/relative.tsv": KIN.format(gender),
        "en-fa/phrases/test.tsv": f"id\ttext\tspoken\ndays\t{text}\t{text}",
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    return Phrasebook.load(text_pack(folder))


@pytest.mark.parametrize(
    ("relative", "number", "text"),
    [
        ("brother", "1", "akh he has oneday."),
        ("sister", "2", "ukht she has twodays."),
        ("sister", "10", "ukht she has 10 days."),
        ("brother", "11", "akh he has 11 day."),
        ("brother", "2.5", "akh he has 2.5 day."),
        ("brother", "0", "akh he has 0 day."),
    ],
)
def test_words_agree_with_a_gender_and_with_a_number_which_a_dual_replaces(tmp_path, relative, number, text):
    loaded = book(tmp_path)
    values = ("number", Value("number", number)), ("relative", Value("relative", relative))
    kin, rest = text.split(" ", 1)
    expected = Clause(text.capitalize(), f"{kin.upper()} {rest}")
    assert loaded.clause(Reading(loaded.phrases["test/days"], values), "fa") == expected


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"text": "{relative} has {number} <day/days>."}, "has 4 forms"),
        ({"text": "{relative} <body:he/she> has {number}."}, "slot that this wording lacks"),
        ({"gender": "female"}, "gender must be"),
        ({"agreement": 'agreement = [{ values = "few" }]'}, "numbers.agreement"),
    ],
)
def test_a_faulty_agreement_is_named(tmp_path, change, message):
    with pytest.raises(PackError, match=message):
        book(tmp_path, **change)

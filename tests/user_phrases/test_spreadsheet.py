import random

import pytest

from device_app.errors import InputError
from device_app.sheets import write_table
from device_app.user_phrases.spreadsheet import read_rows

LANGUAGES = ("en", "fa")
EXPECTED = [{"en": "Wait, please.", "fa": "صبر کنید."}, {"en": 'Say "yes".', "fa": "بگویید بله."}]
CLEAN = 'en,fa\n"Wait, please.",صبر کنید.\n"Say ""yes"".",بگویید بله.\n'


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "phrases.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return [row.phrase for row in read_rows(path, LANGUAGES)]

    return read


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        'Clinic, day 2;\n;\n EN ;Fa\nWait, please.;صبر کنید.\n;\n\n"Say ""yes"".";بگویید بله.',
        'sep=;\nfa;en;Notes\nصبر کنید.;Wait, please.;x\nبگویید بله.;Say "yes".;\n',
        'en\tfa\t\nWait,\u00a0 please. \t\u200fصبر کنید.\t\nSay "yes".\tبگویید بله.\n',
        ',en,fa\n0,"Wait,\nplease.",صبر کنید.\n1, "Say ""yes"".",بگویید بله.\n',
        CLEAN + CLEAN,
    ],
)
def test_every_way_of_saving_gives_the_same_phrases(read, content):
    assert [phrase.text for phrase in read(content)] == EXPECTED
    assert read(content) == read(CLEAN)


@pytest.mark.parametrize("last", ['no."', "no."])
def test_a_stray_quotation_mark_in_tsv_swallows_no_line(read, last):
    phrases = read(f'fa\ten\nبله\t"Yes, he said\nنه\tand {last}\n')
    assert [phrase.text["en"] for phrase in phrases] == ['"Yes, he said', f"and {last}"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("en,fa\n\n", "nothing below"),
        ("Hello,سلام\n", "no header row with the columns 'en' and 'fa'; line 1"),
        ("en,fa,FA\n", "line 1: two columns are headed 'fa'"),
        ("Title\nen,fa\n\nHello,\n", "line 4: the 'fa' cell is empty"),
        ("en,fa\nWait, please,صبر\n", "line 2: it has more cells"),
        ("en,fa,\nWait, please,صبر\n", "line 2: it has text in a column with no heading"),
        ('en,fa\nHi,سلام\n"Wait,صبر\nGo,برو\n', "line 3: a quotation mark is not closed"),
        ("en,fa\nHello,???? ??\n", "line 2: the letters of the 'fa' cell were lost"),
        ("en,fa\n#NAME?,سلام\n", "line 2: the 'en' cell holds the spreadsheet error"),
        ("en,fa,reviewed\nHi,سلام,maybe\n", "line 2: the 'reviewed' cell is 'maybe'"),
        ("id,fa\na,سلام\na,درود\n", "line 3: it repeats the phrase of line 2"),
        ("en,fa\n" + "a" * 3000 + ",ب\n", "line 2: the 'en' cell has over 2000"),
        ("en,fa\nHi,سلام\n".encode("cp1256"), "line 2: the text is not UTF-8"),
        (CLEAN.encode("utf-16"), "line 1: the text is not UTF-8"),
        (b"PK\x03\x04workbook", "save it as CSV UTF-8"),
    ],
)
def test_a_fault_is_named_with_its_line(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*absent\.csv"):
        read_rows(tmp_path / "absent.csv", LANGUAGES)


def test_optional_columns(read):
    (phrase,) = read("ID,en,fa,FA spoken,en-variants,Reviewed,disabled\ntea,Tea,چای,chây,chai | a tea,TRUE,\n")
    assert (phrase.id, phrase.spoken, phrase.variants) == ("user/tea", {"fa": "chây"}, {"en": ("chai", "a tea")})
    assert (phrase.reviewed, phrase.disabled) == (True, False)


@pytest.mark.parametrize("delimiter", [",", "\t"])
def test_written_cells_are_no_formulas_and_read_back_unchanged(tmp_path, delimiter):
    generator = random.Random(0)
    texts = sorted({"".join(generator.choices("=+-@'\",;|aب", k=4)) for _ in range(500)})
    path = tmp_path / "out.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        write_table(file, [LANGUAGES, *((text, text) for text in texts)], delimiter)
    assert not any(line.lstrip('"')[0] in "=+-@" for line in path.read_text().splitlines() if line[:3] != '"""')
    assert [row.text["fa"] for row in read_rows(path, LANGUAGES)] == texts


def test_a_long_file_loses_no_row(read):
    assert len(read("en\tfa\n" + "".join(f"Line {n}\tخط {n}\n" for n in range(15_000)))) == 15_000


def test_letters_saved_in_two_parts_are_the_same_letters(read):
    assert read("en,fa\nWater,\u0627\u0653\u0628\n") == read("en,fa\nWater,\u0622\u0628\n")

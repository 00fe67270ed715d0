import random
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import models_quantized
from device_app.errors import PackError
from device_app.speak import espeak_library
from device_app.speak.romanizer import Romanizer
from device_app.speak.script import Script
from device_app.speak.shipped_text import rows
from device_app.turn import Clause

SHIPPED = Path(models_quantized.__file__).parent
PERSIAN = SHIPPED / "en-fa"


@pytest.fixture(scope="module")
def persian():
    return Script(PERSIAN)


def ipa(script, clause):
    return " ".join(" ".join(word.ipa for word in part.words) + part.ending for part in script.sentences(clause))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("۲۵۰ میلی‌گرم", "devist o panjâh miligeram"),
        ("٢٥٠ mg", "devist o panjâh miligeram"),
        ("۲٫۵ ml", "do o nim mililitr"),
        ("۲/۵ ml", "do o nim mililitr"),
        ("0.25", "sefr momayyez do panj"),
        ("1,500 تومان", "hezâr o pânsad tomân"),
        ("۹ روز", "noh ruz"),
        ("نه، نه روز", "na, noh ruz"),
        ("۵ گرم", "panj geram"),
        ("آب گرم", "âb-e garm"),
        ("ساعت ۸:۰۵", "sâ'at-e hasht o panj daghighe"),
        ("14:00", "sâ'at-e chahârdah"),
        ("2-3 روز", "do tâ se ruz"),
        ("-5 درجه", "manfi panj daraje"),
        ("۲۰٪", "bist darsad"),
        ("0912345", "sefr noh yek, do se chahâr panj"),
        ("MRI", "em âr ây"),
        ("Reza", "rezâ"),
        ("Hossein", "hoseyn"),
        ("John Smith", "jân esmit"),
        ("خانهٔ دوستانشان", "khâne-ye dustân-eshân"),
        ("نامه‌ای نفرستاده‌اند.", "nâme-i na-ferestâde-and."),
        ("درد نمي كند", "dard ne-mi-konad"),
        ("او حرف نزد.", "u harf na-zad."),
    ],
)
def test_free_text_gets_its_vowels(persian, text, expected):
    assert persian.romanize(Clause(text)) == expected


@pytest.mark.parametrize(
    ("spoken", "expected"),
    [
        ("sâ'at-e 3-e sobh", "sâ'at-e se-ye sobh"),
        ("29 adad ghors", "bist o noh adad ghors"),
        ("0 9 1", "sefr noh yek"),
        ("esm-e man Maryam ast.", "esm-e man maryam ast."),
        ("esm-e man مریم ast.", "esm-e man maryam ast."),
    ],
)
def test_a_phrase_keeps_its_own_vowels_and_its_slots_are_read(persian, spoken, expected):
    assert persian.romanize(Clause("", spoken)) == expected


def test_no_number_is_left_in_digits_or_said_like_another(persian):
    numbers = {*range(130), *(random.Random(seed).randrange(10**6) for seed in range(300))}
    said = {persian.romanize(Clause(str(number))) for number in numbers}
    assert len(said) == len(numbers)
    known = {row["spoken"] for row in rows(PERSIAN, "lexicon.tsv") if row["kind"] == "number"}
    assert {word for words in said for word in words.split()} <= known


@pytest.mark.parametrize(
    ("spoken", "expected"),
    [
        ("dast-e chap-etân dard mi-konad.", "dˈaste tʃˈapetɑn dˈard mˈikonad."),
        ("ân râ bar-na-dârid!", "ˈɑn rɑ barnˈadɑrid!"),
        ("es.hâl", "eshˈɑl."),
        ("bist o do", "bˈisto dˈo."),
        ("âyâ khorde-id?", "ˈɑjɑ xordˈeʔid?"),
        ("kojâ hast-id?", "kodʒˈɑ hˈastid."),
    ],
)
def test_stress_and_tune(persian, spoken, expected):
    assert ipa(persian, Clause("", spoken)) == expected


def test_the_table_gives_piper_the_symbols_that_espeak_would(persian):
    for text, spoken in [("قرص", "ghors"), ("شب", "shab"), ("گل", "gol"), ("جان", "jân"), ("چای", "chây")]:
        assert ipa(persian, Clause(text, spoken)) == espeak_library.text_to_ipa(text, "fa") + "."


def closing_pitch_hz(script, spoken):
    audio = espeak_library.synthesize(script.sentences(Clause("", spoken))[-1], "fa", {})
    end = np.flatnonzero(np.abs(audio.samples) > 0.03)[-1]
    frame = audio.samples[end - 1500 : end]
    likeness = np.correlate(frame, frame, "full")[len(frame) - 1 :]
    return audio.rate_hz / (100 + likeness[100:400].argmax())


def test_a_yes_or_no_question_rises(persian):
    assert closing_pitch_hz(persian, "dard dâr-am?") > 1.15 * closing_pitch_hz(persian, "dard dâr-am.")


def test_every_shipped_romanization_is_made_of_known_sounds(persian):
    sounds = re.compile("|".join(sorted(persian.rules.sounds, key=len, reverse=True)) + r"|[-.,?!: ]|\{.*?\}")
    tables = ("phrases/*.tsv", "slots/*.tsv", "prompts.tsv", "lexicon.tsv")
    assert [row["spoken"] for table in tables for row in rows(PERSIAN, table) if sounds.sub("", row["spoken"])] == []


def test_words_and_ezafe_of_a_domain_that_was_held_back(persian):
    others = [row for path in PERSIAN.glob("*/*.tsv") if path.stem != "aid" for row in rows(path.parent, path.name)]
    romanizer = Romanizer(persian.rules, PERSIAN, others)
    pairs = []
    for row in rows(PERSIAN, "phrases/aid.tsv"):
        guessed, written = romanizer.romanize(Clause(row["text"])).split(), row["spoken"].split()
        if "{" not in row["text"] and len(guessed) == len(written):
            pairs += zip(guessed, written, strict=True)
    linked = persian.rules.linked
    bare = [[re.sub("[-']", "", linked.sub("", word)) for word in pair] for pair in pairs]
    links = np.array([[bool(linked.search(word)) for word in pair] for pair in pairs])
    assert len(pairs) > 500
    assert np.mean([guessed == written for guessed, written in bare]) > 0.95
    assert links.all(axis=1).sum() > 0.6 * links.sum(axis=0).max()


def test_any_text_gives_short_sentences_of_table_phonemes(persian):
    allowed = set("".join(espeak for espeak, _ in persian.rules.sounds.values()) + "'|:@-")
    pieces = [*"سلام درد نمی‌کند، ۱۲9.:/-؟[]<>\x01\u200c\u202e😀Ж²½éß", " ", " ", "John", "9" * 40, "ب" * 400, "[[a]]"]
    for seed in range(60):
        text = "".join(random.Random(seed).choices(pieces, k=25))
        for sentence in persian.sentences(Clause(text)) + persian.sentences(Clause("", text)):
            phonemes = "".join(word.espeak for word in sentence.words)
            assert set(phonemes) <= allowed
            assert len(phonemes) < 600


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Take 2.5 mg at 8:05 p.m.", ["Take 2.5 milligrams at 8 oh 5 P-M"]),
        ("Dr. Lee says 1/2 tablet. Wait 2-3 days", ["Doctor Lee says half tablet", "Wait 2 to 3 days"]),
        ("Call 0912345678", ["Call 0 9 1, 2 3 4, 5 6 7 8"]),
        ("In 1990 I paid 1990 dollars", ["In 19 90 I paid 1990 dollars"]),
    ],
)
def test_english_units_times_and_digit_strings(text, expected):
    english = Script(SHIPPED / "en")
    assert [sentence.words[0] for sentence in english.sentences(Clause(text))] == expected
    assert english.romanize(Clause(text)) == ""


def side_with(tmp_path, rules, lexicon):
    shutil.copy(SHIPPED / "en/language.toml", tmp_path)
    (tmp_path / "pronunciation.toml").write_text(f"format = 1\n{rules}", encoding="utf-8")
    (tmp_path / "lexicon.tsv").write_text(f"text\tspoken\tkind\n{lexicon}", encoding="utf-8")
    return Script(tmp_path)


def test_mandarin_needs_only_data(tmp_path):
    rules = 'voice_reads = "text"\n[written]\nspaces = false\nletters = { "。" = "." }'
    script = side_with(tmp_path, rules, "银行\tyínháng\n行\txíng\n不\tbù\n")
    assert script.romanize(Clause("银行不行。")) == "yínháng bù xíng."
    assert [(part.words, part.ending) for part in script.sentences(Clause("不行。行？"))] == [
        (("不行",), "."),
        (("行",), "?"),
    ]


def test_iraqi_letters_need_only_data(tmp_path):
    rules = """voice_reads = "sounds"
[sounds]
"گ" = ["g", "ɡ"]
"چ" = ["tS", "tʃ"]
"ل" = ["l", "l"]
"\u064eا" = ["a:", "aː"]
"\u0650" = ["i", "i"]
"""
    assert ipa(side_with(tmp_path, rules, ""), Clause("گالچ", "گَالِچ")) == "ɡaːlitʃ."


def test_a_broken_rule_names_its_file(tmp_path):
    with pytest.raises(PackError, match=r"pronunciation\.toml cannot be used"):
        side_with(tmp_path, "[written]\nrewrites = [['(', '']]", "")

import random
import re
from pathlib import Path

import numpy as np
import pytest

import models_quantized
from device_app.speak import espeak_library
from device_app.speak.lexicon import Lexicon, aligned_runs
from device_app.speak.script import Script
from device_app.speak.shipped_text import rows
from device_app.turn import Clause
from tests.speak.test_script import ipa

IRAQI = Path(models_quantized.__file__).parent / "en-acm"
CORPUS = Path(__file__).parents[2] / "build/corpora/en-acm"
TABLES = ("phrases/*.tsv", "slots/*.tsv", "prompts.tsv")


@pytest.fixture(scope="module")
def iraqi():
    return Script(IRAQI)


def sound(script, spoken):
    audio = espeak_library.synthesize(script.sentences(Clause("", spoken))[-1], "ar", {})
    loud = np.flatnonzero(np.abs(audio.samples) > 0.01)
    return audio.samples[loud[0] : loud[-1]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("11", "hdaʿash"),
        ("٢٥", "khamsa w-ʿishrīn"),
        ("3 حبايات", "tlath ḥabbāyāt"),
        ("3 أيام", "tlatht ayyām"),
        ("غرفة 3", "ghurfa tlātha"),
        ("500 mg", "khamismīt milighrām"),
        ("2.5 ml", "thnēn w-nuṣṣ mililitir"),
        ("3500", "tlatht ālāf w-khamismiyya"),
        ("25,000 دينار", "khamsa w-ʿishrīn alf dīnār"),
        ("8:05", "is-sāʿa thmānya w-khams daqāyiq"),
        ("الساعة 1:30", "is-sāʿa wiḥda w-nuṣṣ"),
        ("21:00", "is-sāʿa wāḥid w-ʿishrīn"),
        ("20٪", "ʿishrīn bil-miyya"),
        ("07701", "ṣifir sabʿa sabʿa, ṣifir wāḥid"),
        ("MRI", "am ār āy"),
        ("Muhammad Hussein Kadhim", "mḥammad ḥsēn kāḍum"),
        ("للشمس", "lish-shamis"),
        ("وبالمستشفيات", "w-bil-mustashfayāt"),
        ("مدرستهم", "madrasat.hum"),
        ("دنكتبلك", "da-niktiblak"),
        ("مستشفاهم", "mustashfāhum"),
        ("أفتح, افتح", "aftaḥ, iftaḥ"),
        ("رگبتي, ركبتي", "rugubti, rukubti"),
        ("ضحيه", "ḍaḥiyya"),
        ("غرفة الانتظار", "ghurfat il-intiḍār"),
    ],
)
def test_free_text_gets_its_vowels(iraqi, text, expected):
    assert iraqi.romanize(Clause(text)) == expected


@pytest.mark.parametrize(
    ("spoken", "expected"),
    [
        ("b-il-mustashfa", "bil-mustashfa"),
        ("l-is-sayṭara", "lis-sayṭara"),
        ("ʿala ir-rukba", "ʿala r-rukba"),
        ("kull 8 sāʿāt", "kull thman sāʿāt"),
        ("is-sāʿa 2 w-5 daqāyiq", "is-sāʿa thintēn w-khams daqāyiq"),
    ],
)
def test_a_slot_is_joined_to_its_neighbours(iraqi, spoken, expected):
    assert iraqi.romanize(Clause("", spoken)) == expected


def test_each_number_is_made_of_number_words_and_unlike_the_others(iraqi):
    numbers = {*range(130), *range(1000, 30_000, 1000), *(random.Random(seed).randrange(10**6) for seed in range(200))}
    said = {iraqi.romanize(Clause(str(number))) for number in numbers}
    assert len(said) == len(numbers)
    known = {row["spoken"] for row in rows(IRAQI, "lexicon.tsv") if row["kind"] == "number"}
    others = {word.removeprefix("w-") for words in said for word in words.split()} - known
    assert all(re.fullmatch(r"\w+t", word) for word in others), others


@pytest.mark.parametrize(
    ("spoken", "expected"),
    [
        ("madrasa mustashfa sayyārāt ʿind.ha", "mˈadrasa mustˈaʃfa sajjaːrˈaːt ʕˈindha."),
        ("ḥabbāya lish-shamis ṭīn", "ħabːˈaːja liʃːˈamis t̪ˈi.ːn."),
        ("wēn tiskun?", "wˈeːn tˈiskun."),
        ("tuʿruf wēn?", "tˈuʕruf wˈeːn?"),
    ],
)
def test_stress_and_tune(iraqi, spoken, expected):
    assert ipa(iraqi, Clause("", spoken)) == expected


def test_espeak_sounds_every_phoneme_of_the_table(iraqi):
    """It passes over a phoneme that its Arabic lacks without a word."""
    silent = len(sound(iraqi, "bāb"))
    consonants = [key for key, (espeak, _) in iraqi.rules.sounds.items() if espeak[0] not in "aiueo:"]
    assert {"g", "ch", "p", "ṣ", "ḍ", "ṭ", "ʿ"} <= set(consonants)
    for consonant in consonants:
        assert len(sound(iraqi, f"ba{consonant * 2}ab")) > len(sound(iraqi, f"ba{consonant}ab")) + 600, consonant
    assert all(len(sound(iraqi, f"b{vowel}b")) > 0.8 * silent for vowel in "īūēō")


def test_an_emphatic_lowers_the_second_formant_of_its_vowel(iraqi):
    def second_formant_hz(spoken):
        samples = sound(iraqi, spoken)
        spectrum = np.abs(np.fft.rfft(samples[len(samples) // 2 :][:2205] * np.hanning(2205)))
        return 10 * np.average(np.arange(100, 200), weights=spectrum[100:200] ** 2)

    assert second_formant_hz("ṣār") < second_formant_hz("sār") - 100


def test_every_shipped_romanization_is_made_of_known_sounds(iraqi):
    sounds = re.compile("|".join(sorted(iraqi.rules.sounds, key=len, reverse=True)) + r"|\{.*?\}|<\w+:|[-.,?!:; <>/]")
    found = [row for table in (*TABLES, "lexicon.tsv", "demo.tsv") for row in rows(IRAQI, table)]
    assert [row[key] for row in found for key in ("spoken", "spoken_f") if sounds.sub("", row.get(key, ""))] == []


def test_an_unknown_word_keeps_its_consonants(iraqi):
    consonants = {"گ": "g", "چ": "ch", "ب": "b", "ر": "r", "ط": "ṭ", "ع": "ʿ", "ز": "z"}
    for seed in range(150):
        letters = random.Random(seed).sample([*consonants, "ا", "و", "ي"], k=7)
        pattern = ".*".join(consonants[letter] for letter in letters if letter in consonants)
        spoken = iraqi.romanize(Clause("".join(letters)))
        assert re.search(pattern, spoken), letters
        assert re.search("[aiuāīūēō]", spoken), letters


def test_most_words_of_sentences_that_were_held_back_have_a_known_reading(iraqi):
    rules = iraqi.rules
    runs = [run for table in TABLES for row in rows(IRAQI, table) for run in aligned_runs(row, rules)]
    lexicon = Lexicon(rules, rows(IRAQI, "lexicon.tsv"), runs)
    lines = [line for path in CORPUS.glob("selected-?-10.tsv") for line in path.read_text("utf-8").splitlines()]
    words = re.findall(r"[^\W\d_A-Za-z]+", rules.written_out(" ".join(line.split("\t")[1] for line in lines)))
    assert len(words) > 5000
    assert np.mean([lexicon.find(word) is not None for word in words]) > 0.94


def test_a_romanization_that_drops_the_negation_is_refused(iraqi):
    assert iraqi.romanization_fault(Clause("لا تشرب المي.", "la tishrab il-may.")) is None
    assert iraqi.romanization_fault(Clause("لا تشرب المي.", "tishrab il-may.")) is not None


def test_any_text_gives_short_sentences_of_table_phonemes(iraqi):
    allowed = set("".join(espeak for espeak, _ in iraqi.rules.sounds.values()) + "'|@-")
    pieces = [*"گچ الوةء،١9.:/-؟[]<>^ː\x01\u064e\u202e😀Ж½éß", " ", " ", "John", "9" * 40, "ب" * 150, "و" * 40, "[[a]]"]
    for seed in range(15):
        text = "".join(random.Random(seed).choices(pieces, k=20))
        for sentence in iraqi.sentences(Clause(text)) + iraqi.sentences(Clause("", text)):
            phonemes = "".join(word.espeak for word in sentence.words)
            assert set(phonemes) <= allowed
            assert len(phonemes) < 800

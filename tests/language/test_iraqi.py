"""The Iraqi rules: spelling, numbers, matching and checks."""

import random
from pathlib import Path

import pytest

from device_app.check import check_free_translation, check_translation
from device_app.language import Language
from device_app.phrasebook import Reading
from device_app.phrasebook.match import Matcher
from device_app.translate.plain import as_written
from device_app.translate.router import Router
from device_app.turn import Decision, Hearing, Hypothesis
from dragoman_build.corpus import corpus_files, read_parallel
from dragoman_build.evaluation.traps import is_right, read_traps, without_scores
from tests.rigs.iraqi_pack import iraqi_book
from tests.rigs.text_pack import SHIPPED

CORPORA = Path(__file__).parents[2] / "build/corpora"
TRAPS = read_traps(CORPORA / "traps/en-acm.tsv")
ENGLISH, IRAQI = (Language.load(SHIPPED / name) for name in ("en", "en-acm"))


def typed(text, language="acm"):
    return Router(iraqi_book()).route([Hearing(Hypothesis(text), confidence=1.0)], language)


@pytest.mark.parametrize(
    "spellings",
    [
        ("ما أگدر", "ماكدر", "ما اقدر", "مااگدر", "مَا أَقْدِر"),
        ("چان يحچي", "كان يحكي", "جان يحجي"),
        ("عندك", "عندچ", "عندج"),
        ("وبالمستشفى", "و بالمستشفى", "و ب المستشفي"),
        ("يومين", "2 يوم", "٢ يوم", "يومان"),
        ("حباية وحدة", "1 حباية", "حبايه واحدة"),
        ("راح أفتح", "راح افتح"),
    ],
)
def test_spellings_of_the_same_words_are_equal(spellings):
    assert len({IRAQI.words(text) for text in spellings}) == 1


@pytest.mark.parametrize(
    "pair",
    ["رگبتي/ركبتي", "گلب/كلب", "چاي/جاي", "جمال/كمال", "ماء/ما", "أشرب مي/اشرب مي", "إي واحد/أي واحد", "علي/على"],
)
def test_words_that_differ_in_one_letter_stay_apart(pair):
    one, other = pair.split("/")
    assert IRAQI.key(one) != IRAQI.key(other)


@pytest.mark.parametrize("text", ["ما وصل للمستشفى", "وعندي وجع بالراس", "خمسه وعشرين", "للحم", "وعيي", "عليه ضغط"])
def test_clitics_that_are_split_for_the_model_are_joined_again(text):
    assert IRAQI.fold(IRAQI.join_written(as_written(IRAQI, text).text)) == IRAQI.fold(text)


def test_every_number_is_read_as_it_is_said():
    pick = random.Random(7)
    for value in (*range(130), *(pick.randrange(10**size) for size in range(3, 9) for _ in range(30))):
        assert [number.value for number in IRAQI.numbers.find(IRAQI.words(IRAQI.number_words(value)))] == [value]


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("عندي وجع بركبتي اليسرى", "My left knee hurts."),
        ("عندي وجع في رقبتي", "My neck hurts."),
        ("انا رايح الى بغداد", "I am going to Baghdad."),
        ("آني رايح للمستشفى", "I am going to the hospital."),
        ("ابني ميتنفس", "My son is not breathing."),
        ("اي عندي سكر", "Yes. I have diabetes."),
        ("عندك صخونة؟", "Do you have a fever?"),
        ("عندك صخونة لو لا", "Do you have a fever?"),
        ("صار لي خمس تيام", "It has been 5 days."),
        ("عمري خمسة عشر سنة", "I am 15 years old."),
        ("عندي طفلين", "I have 2 children."),
        ("حباية ونص", "1 and a half tablets."),
        ("عشرين وحدة", "20 units."),
        ("آية", "Aya."),
    ],
)
def test_other_ways_to_say_a_phrase_are_spoken(text, english):
    result = typed(text)
    assert (result.decision, result.best.translation.text) == (Decision.SPEAK, english)


@pytest.mark.parametrize(
    "text", ["عندك صخونة", "لا عندي سلاح", "لا، أعرف", "رجلي مجروح", "ماكو أحد عنده سلاح", "يومين لا ثلاث أيام"]
)
def test_what_has_two_readings_is_not_spoken(text):
    assert typed(text).decision is not Decision.SPEAK


def test_rivals_are_spelt_as_a_recognizer_would_spell_them():
    rivals = IRAQI.opposite_texts("ما أقدر أحرك إيدي اليسرى")
    assert any(rival.endswith("اليمنى") for rival in rivals)
    assert any(not rival.startswith("ما") for rival in rivals)
    assert "ما عندي صخونه" in IRAQI.opposite_texts("عندي صخونة")
    assert IRAQI.sound_key("رقبتي") != IRAQI.sound_key("ركبتي")


def test_phrases_pass_the_checks_and_are_understood():
    book = iraqi_book()
    readings = [Reading(phrase) for phrase in book.phrases.values() if not phrase.slots][::3]
    pairs = [(book.clause(reading, "en").text, book.clause(reading, "acm", True).text) for reading in readings]
    assert len(pairs) > 500
    assert [pair for pair in pairs if check_translation(*pair, ENGLISH, IRAQI)] == []
    assert [iraqi for _, iraqi in pairs if not Matcher(book, iraqi, "acm").whole()] == []


def test_few_correct_pairs_are_stopped():
    rows = [row for file in corpus_files([CORPORA / "en-acm"]) for row in read_parallel(file) if row.held_out][:500]
    assert len(rows) > 200
    assert sum(bool(check_free_translation(row.english, row.other, ENGLISH, IRAQI)) for row in rows) < 0.08 * len(rows)


def test_the_checks_tell_each_traps_good_translation_from_its_bad_one():
    assert len(TRAPS) >= 400
    for trap in TRAPS:
        languages = (ENGLISH, IRAQI) if trap["lang"] == "en" else (IRAQI, ENGLISH)
        for column, right in (("good", True), ("bad", False)):
            assert is_right(trap, trap[column]) == right, trap
            assert bool(check_free_translation(trap["text"], trap[column], *languages)) != right, trap


@pytest.mark.parametrize("heard", [str, lambda text: without_scores(text).best.text], ids=["typed", "unpunctuated"])
def test_no_trap_is_spoken_wrongly(heard):
    results = [(trap, typed(heard(trap["text"]), trap["lang"])) for trap in TRAPS]
    spoken = [(trap, result.best.translation.text) for trap, result in results if result.decision is Decision.SPEAK]
    assert [(trap["text"], text) for trap, text in spoken if not is_right(trap, text)] == []
    assert len(spoken) >= 0.5 * len(TRAPS)


@pytest.mark.parametrize(
    ("text", "asks"),
    [("ركبتي توجعني", True), ("رگبتي توجعني", False), ("رقبتي توجعني", False), ("ركبتي اليسرى توجعني", False)],
)
def test_a_knee_that_may_be_a_neck_is_confirmed(text, asks):
    result = typed(text)
    assert result.decision is (Decision.CONFIRM if asks else Decision.SPEAK)
    assert any("knee or neck" in reason.detail for reason in result.reasons) == asks


def test_a_writer_who_has_the_iraqi_letters_is_taken_at_their_word():
    assert IRAQI.meaning.twins("وكعت على ركبتي") == [("ركبتي", "knee or neck")]
    assert IRAQI.meaning.twins("وگعت على ركبتي") == []


@pytest.mark.parametrize(
    ("text", "senses"), [("اكو ميتين گدام البيت", "dead or a number"), ("ميتين ونص", "a half, or half a hundred")]
)
def test_a_word_with_two_senses_is_a_twin_however_it_is_spelt(text, senses):
    assert [found for _, found in IRAQI.meaning.twins(text)] == [senses]


def test_a_range_of_hours_is_not_minutes_to_the_hour():
    assert check_translation("We work nine to five.", "إحنا نشتغل تسعة إلا خمسة.", ENGLISH, IRAQI)
    assert not check_translation("We work nine to five.", "إحنا نشتغل من التسعة للخمسة.", ENGLISH, IRAQI)


def test_uh_uh_is_not_dropped_as_a_hesitation():
    assert typed("Uh, uh, I have pain.", "en").decision is Decision.SPEAK
    assert typed("Uh-uh, I have pain.", "en").decision is Decision.CONFIRM


@pytest.mark.parametrize(
    "text",
    [
        "انباگت",
        "أگعد",
        "خاشوگتين",
        "الگمرگ",
        "يتزحلگ",
        "عگرب",
        "حرگة بالبول",
        "دگات الگلب",
        "وياچ",
        "سيارتچ",
        "يساعدچ",
        "چتفچ",
        "راچيتة",
        "چرباية",
        "هيچ",
        "سچاچين",
    ],
)
def test_a_word_is_the_same_without_the_iraqi_letters(text):
    respelt = {text.translate(str.maketrans("گچ", g + ch)) for g in "قك" for ch in "كج"}
    assert {IRAQI.words(each) for each in respelt} == {IRAQI.words(text)}


@pytest.mark.parametrize(
    "word", ["ابوك", "يدك", "بدنك", "الحكه", "تسكين", "كحول", "الكف", "كلنا", "ساكن", "جبيره", "علاج", "ينتج", "ناتج"]
)
def test_a_word_that_only_looks_respelt_is_kept(word):
    assert IRAQI.words(word).text == word


@pytest.mark.parametrize(
    ("text", "decision", "english"),
    [
        ("كلبي يوجعني", Decision.CONFIRM, "My heart hurts."),
        ("عضني كلب", Decision.SPEAK, "A dog bit me."),
        ("اريد جاي", Decision.SPEAK, "I want tea."),
        ("باجر ارجع", Decision.CONFIRM, "Come back tomorrow."),
        ("مو حامل", Decision.SPEAK, "Not pregnant."),
        ("اني عراقية", Decision.SPEAK, "I am Iraqi."),
        ("عمر الطفل 6 أشهر", Decision.SPEAK, "The child is 6 months old."),
        ("3 خواشيك جاي", Decision.SPEAK, "3 small teaspoons."),
        ("3 ملاعق شاي", Decision.SPEAK, "3 teaspoons."),
    ],
)
def test_words_with_a_near_twin_reach_their_own_phrase(text, decision, english):
    result = typed(text)
    assert (result.decision, result.best.translation.text) == (decision, english)


def test_a_dog_is_no_heart_where_the_writer_has_the_iraqi_letters():
    assert typed("كلبي ديدگ سريع").decision is not Decision.SPEAK


def test_no_late_hour_is_called_afternoon():
    assert typed("Come back at 9 p.m.", "en").best.translation.text == "ارجع الساعة 9 مساءً."
    assert IRAQI.join_written("الساعة 9 بعد الظهر") == "الساعة 9 المسا"
    assert IRAQI.join_written("الساعة 3 بعد الظهر") == "الساعة 3 بعد الظهر"

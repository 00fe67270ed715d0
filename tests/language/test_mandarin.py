import random
from decimal import Decimal
from pathlib import Path

import pytest

from device_app.check import check_free_translation, check_translation
from device_app.check.by_ear import in_style
from device_app.phrasebook import UserPhrase
from device_app.phrasebook.sound_match import SoundReview
from device_app.translate.router import Router
from device_app.turn import Act, Context, Decision, Hearing, Hypothesis
from dragoman_build.evaluation.traps import is_right, read_traps, without_scores
from dragoman_build.sample_readings import sample_reading
from dragoman_build.scoring import wer, wrong_characters
from tests.rigs.mandarin_pack import mandarin_book

TRAPS = read_traps(Path(__file__).parents[2] / "build/corpora/traps/en-zh.tsv")


@pytest.fixture(scope="module")
def mandarin():
    return mandarin_book().languages["zh"]


def typed(text, language="zh", book=None):
    return Router(book or mandarin_book()).route([Hearing(Hypothesis(text), confidence=1.0)], language)


def spoken(result):
    return result.best.translation.text if result.decision is Decision.SPEAK else None


def numbers(language, text):
    return [number.digits for number in language.numbers.find(language.words(text))]


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (12, "十二"),
        (110, "一百一十"),
        (205, "两百零五"),
        (1010, "一千零一十"),
        (120500, "十二万零五百"),
        ("2.05", "二点零五"),
    ],
)
def test_numbers_are_said(mandarin, value, words):
    assert mandarin.number_words(value) == words


def test_every_number_reads_back(mandarin):
    pick = random.Random(0)
    for value in (int("".join(pick.choices("0001234567892", k=pick.randint(1, 10)))) for _ in range(500)):
        assert [*map(Decimal, numbers(mandarin, mandarin.number_words(value)))] == [value]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("三百五", ["350"]),
        ("三百零五", ["305"]),
        ("3万5", ["35000"]),
        ("一點五萬", ["15000"]),
        ("一九八五年", ["1985"]),
        ("三点五毫升", ["3.5"]),
        ("八点二十", ["8", "20"]),
        ("八点零五", ["8", "5"]),
        ("三四天", ["3", "4"]),
    ],
)
def test_numbers_are_read(mandarin, text, expected):
    assert numbers(mandarin, text) == expected


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("我對青黴素不過敏", "I am not allergic to penicillin."),
        ("你有没有发烧", "Do you have a fever?"),
        ("你疼不疼", "Are you in pain?"),
        ("对对对", "Yes."),
        ("没有,我没发烧", "No. I do not have a fever."),
        ("不 疼", "No. It hurts."),
        ("不疼", "It does not hurt."),
        ("我对头孢过敏", "I am allergic to cephalosporins."),
        ("我咳嗽半年了", "I have had a cough for 6 months."),
        ("大半年", None),
        ("不好", None),
        ("好," * 12, None),
        ("我左手疼", "My left hand hurts."),
        ("我左胳膊疼", "My left arm hurts."),
        ("我外公病了", "My maternal grandfather is ill."),
        ("我一天吃三次，一次两片", "I take 2 tablets 3 times a day."),
        ("二零二零年三月五号", "5 March 2020."),
        ("一九八五年", "1985."),
        ("二十年", "20 years."),
        ("晚上一点", "1 at night."),
        ("我发过烧", "I had a fever."),
        ("我不发烧了", "I no longer have a fever."),
        ("我七十五公斤", "I weigh 75 kilos."),
        ("我七十五斤", None),
        ("我有两公斤", None),
        ("我发烧了，头疼", "I have a fever. I have a headache."),
        ("我儿子发烧了，左腿疼", "My son has a fever. His or her left leg hurts."),
        ("我儿子受伤了，不记得发生了什么事", None),
    ],
)
def test_what_a_respondent_says(text, english):
    assert spoken(typed(text)) == english


@pytest.mark.parametrize("text", ["他有刀", "他没带武器", "我老公打我", "我咳嗽了两天", "我能走吗", "我吃了两包"])
def test_a_sentence_with_two_everyday_meanings_is_confirmed(text):
    assert typed(text).decision is Decision.CONFIRM


@pytest.mark.parametrize(
    ("english", "text"),
    [
        ("2 am", "凌晨2点。"),
        ("6 am", "早上6点。"),
        ("9 am", "上午9点。"),
        ("1 pm", "下午1点。"),
        ("11 pm", "晚上11点。"),
    ],
)
def test_an_hour_is_given_its_part_of_the_day(english, text):
    assert spoken(typed(english, "en")) == text


def test_an_unlisted_name_is_offered_in_pinyin():
    result = typed("我叫曾小明")
    assert (result.decision, result.best.translation.text) == (Decision.CONFIRM, "My name is Zeng Xiaoming.")


def test_every_tagged_phrase_is_there_and_every_phrase_passes_the_checks():
    book, pick = mandarin_book(), random.Random(0)
    assert sum(bool(phrase.tags) for phrase in book.phrases.values()) >= 590
    english, mandarin = book.languages["en"], book.languages["zh"]
    for phrase in book.phrases.values():
        reading = sample_reading(book, phrase, pick)
        ours, theirs = book.clause(reading, "en"), book.clause(reading, "zh")
        assert theirs.spoken, phrase.id
        assert check_translation(ours.text, theirs.text, english, mandarin) == (), phrase.id


def test_a_users_long_phrase_matches_in_either_script_and_without_its_commas():
    own = UserPhrase("user/1", {"zh": "他們說橋斷了，村裡的人都過不去。", "en": "The bridge is down."})
    book = mandarin_book().with_user_phrases([own])
    assert spoken(typed("他们说桥断了村里的人都过不去", book=book)) == "The bridge is down."


def test_the_sound_key_drops_tones_and_the_exact_one_keeps_them(mandarin):
    for one, other in ("买药", "賣藥"), ("十", "4"), ("陈", "层"):
        assert mandarin.sound_key(one) == mandarin.sound_key(other)
        assert mandarin.sound_key(one, exact=True) != mandarin.sound_key(other, exact=True)
    assert mandarin.sound_key("2片", exact=True) == mandarin.sound_key("兩片", exact=True)


def test_a_rival_is_written_in_the_transcripts_own_style(mandarin):
    assert in_style("我 要 卖 2 片 药", "我要買三片藥。", mandarin) == "我要賣兩片藥。"


def test_a_word_may_start_at_any_character_but_not_at_a_mark_or_inside_a_number(mandarin):
    assert mandarin.spelling.word_starts("好，吃20片 ok") == [2, 3, 7]


def heard(text, rivals, own, beam=()):
    """As from a recognizer that scores `text` at -1, the rivals as given, and anything else as hopeless."""
    scores = {text: -1.0, **rivals}
    hearing = Hearing(
        Hypothesis(text, -1.0),
        confidence=1.0,
        force=lambda texts, *limits: [Hypothesis(each, scores.get(each, -99.0)) for each in texts],
        alternatives=lambda _: [Hypothesis(each, scores[each]) for each in beam],
        evidence={"log_doubt": 0.0, "no_speech": 0.0, "clipped": 0.0},
    )
    phrases = [UserPhrase(f"user/{place}", {"zh": zh, "en": en}) for place, (zh, en) in enumerate(own.items())]
    book = mandarin_book().with_user_phrases(phrases)
    return Router(book, review=SoundReview(book, {"zh": {"intercept": 9.0}})).route([hearing], "zh")


def test_phrases_that_differ_in_tone_are_told_apart_by_the_audio():
    own = {"我想买羊。": "I want to buy sheep.", "我想卖羊。": "I want to sell sheep."}
    assert spoken(heard("我想买羊", {"我想卖羊": -9.0}, own)) == "I want to buy sheep."
    assert heard("我想买羊", {"我想卖羊": -1.5}, own).decision is Decision.CONFIRM


def test_true_homophones_are_confirmed_however_sure_the_spelling():
    own = {"他是校长。": "He is the head teacher."}
    assert spoken(heard("他是校长", {}, own)) == "He is the head teacher."
    assert heard("他是校长", {}, own | {"她是校长。": "She is the head teacher."}).decision is Decision.CONFIRM


def test_a_misspelt_phrase_is_found_by_its_sound():
    assert spoken(heard("我對清黴速過敏", {"我對青黴素過敏": -2.0}, {})) == "I am allergic to penicillin."


def test_a_syllable_is_never_dropped_to_fit_a_phrase():
    assert heard("我怀孕了吗", {"我怀孕了": -1.5}, {}).decision is Decision.CONFIRM
    assert heard("我怀孕过了", {"我怀孕了": -1.5}, {}).decision is Decision.CONFIRM


def test_a_short_phrase_is_confirmed_if_a_wider_search_finds_likelier_words():
    for score, decision in (-0.5, Decision.CONFIRM), (-3.0, Decision.SPEAK):
        assert heard("我忘了", {"往前走": score}, {}, beam=["往前走"]).decision is decision
    assert heard("我忘了", {"我旺了": -0.5}, {}, beam=["我旺了"]).decision is Decision.SPEAK


def test_a_number_is_confirmed_if_a_syllable_beside_it_was_misheard():
    assert heard("我发烧三十八度", {}, {}).decision is Decision.SPEAK
    assert heard("我发酵三十八度", {"我发烧三十八度": -1.5}, {}).decision is Decision.CONFIRM


def test_scores_count_characters_in_either_script():
    assert wrong_characters("我发烧了，头疼。", "我發燒了頭疼") == 0
    assert wer(["我发烧了"], ["我發少了"]) == 25


def test_each_trap_tells_its_good_translation_from_its_bad_one():
    assert len(TRAPS) >= 200
    assert [trap["text"] for trap in TRAPS if not is_right(trap, trap["good"]) or is_right(trap, trap["bad"])] == []


@pytest.mark.parametrize("punctuated", [True, False])
def test_no_trap_is_spoken_wrongly(punctuated):
    texts = [trap["text"] if punctuated else without_scores(trap["text"]).best.text for trap in TRAPS]
    said = [(trap, spoken(typed(text, trap["lang"]))) for trap, text in zip(TRAPS, texts, strict=True)]
    assert [(trap["text"], text) for trap, text in said if text and not is_right(trap, text)] == []
    assert sum(bool(text) for _, text in said) >= 0.65 * len(TRAPS)


def test_the_checks_alone_tell_most_pairs_apart():
    book = mandarin_book()

    def fails(trap, column):
        source, target = book.languages[trap["lang"]], book.languages[book.other_language(trap["lang"])]
        return bool(check_free_translation(trap["text"], trap[column], source, target))

    assert sum(fails(trap, "bad") for trap in TRAPS) >= 0.95 * len(TRAPS)
    assert [trap["text"] for trap in TRAPS if fails(trap, "good")] == []


@pytest.mark.parametrize(
    ("question", "answer", "decision"),
    [
        ("history/fever-q", "有糖尿病", Decision.SPEAK),
        ("triage/they-breathing-q", "有糖尿病", Decision.CONFIRM),
        ("triage/they-breathing-q", "我有糖尿病", Decision.SPEAK),
        ("triage/they-breathing-q", "不知道", Decision.SPEAK),
    ],
)
def test_an_answer_with_no_subject_is_not_the_speakers_own_after_a_question_about_another(question, answer, decision):
    heard = Hearing(Hypothesis(answer), confidence=1.0)
    assert Router(mandarin_book()).route([heard], "zh", Context(Act(question))).decision is decision

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from device_app.errors import InputError
from device_app.translate.router import MAX_CHARACTERS, Router
from device_app.translate.sentences import LONGEST_PIECE
from device_app.translate.translator import FreeTranslation
from device_app.turn import Context, Decision, Doubt, Hearing, Hypothesis, Route
from tests.rigs.text_pack import shipped_book, typed

GOAT, GOAT_FA = "The goat ate two apples.", "بز دو سیب خورد."
WRONG_NUMBER, WRONG_FRUIT = "بز سه سیب خورد.", "بز دو پرتقال خورد."


class Scripted:
    def __init__(self, text, confidence=None, unknown=()):
        self.result, self.asked = FreeTranslation(text, confidence, unknown), []

    def translate(self, text):
        self.asked.append(text)
        return self.result


def router(*translators):
    return Router(shipped_book(), lambda language: translators)


def outcome(result):
    return result.decision, *(reason.doubt for reason in result.reasons)


def unscored(best, *others):
    hypotheses = [Hypothesis(text) for text in (best, *others)]
    return [Hearing(hypotheses[0], alternatives=lambda count: hypotheses[:count])]


@pytest.mark.parametrize(
    ("text", "translation", "decision"),
    [
        ("Take free tablets.", "قرص رایگان بخورید.", Decision.CONFIRM),
        ("Swallow for tablets.", "برای قرص قورت بدهید.", Decision.CONFIRM),
        ("The goat died to days ago.", "بز روزها پیش مرد.", Decision.CONFIRM),
        ("The tablets are free.", "قرص‌ها رایگان است.", Decision.SPEAK),
        ("The goat slept for days.", "بز روزها خوابید.", Decision.SPEAK),
    ],
)
def test_a_word_that_sounds_like_a_number_is_confirmed_where_a_number_would_stand(text, translation, decision):
    assert (
        router(Scripted(translation, 0.99)).route([Hearing(Hypothesis(text), confidence=1.0)], "en").decision
        is decision
    )


def test_a_phrase_loads_no_translator():
    result = typed(Router(shipped_book(), lambda language: pytest.fail("loaded")), "Where does it hurt?")
    assert (result.decision, result.best.route, result.best.acts[0].expects) == (Decision.SPEAK, Route.PHRASE, "body")


def test_with_no_translator_the_nearest_phrase_is_not_offered():
    result = typed(router(), "Where does the goat hurt?")
    assert (*outcome(result), result.best) == (Decision.REPHRASE, Doubt.NOT_IN_PHRASEBOOK, None)


@pytest.mark.parametrize(
    ("translators", "expected", "text"),
    [
        ([(GOAT_FA, 0.9)], (Decision.SPEAK,), GOAT_FA),
        ([(GOAT_FA, 0.3)], (Decision.CONFIRM, Doubt.UNCLEAR), GOAT_FA),
        ([(GOAT_FA, 0.01)], (Decision.REPHRASE, Doubt.UNCLEAR), GOAT_FA),
        ([(GOAT_FA, 0.9, ("goat",))], (Decision.CONFIRM, Doubt.UNKNOWN_WORD), GOAT_FA),
        ([(WRONG_NUMBER, 1.0)], (Decision.REPHRASE, Doubt.FAILED_CHECK), WRONG_NUMBER),
        ([(GOAT_FA,)], (Decision.CONFIRM, Doubt.UNSCORED), GOAT_FA),
        ([(GOAT_FA,), ("بز ۲ تا سیب خورد", 0.6)], (Decision.SPEAK,), GOAT_FA),
        ([(WRONG_FRUIT,), (GOAT_FA, 0.9)], (Decision.CONFIRM, Doubt.UNSCORED), WRONG_FRUIT),
        ([(WRONG_NUMBER,), (GOAT_FA, 0.9)], (Decision.CONFIRM, Doubt.AMBIGUOUS), GOAT_FA),
    ],
)
def test_the_free_route_speaks_only_what_is_scored_or_seconded(translators, expected, text):
    result = typed(router(*(Scripted(*translator) for translator in translators)), GOAT)
    assert (outcome(result), result.best.translation.text, result.best.meaning.text) == (expected, text, GOAT)


def test_the_free_route_needs_a_trusted_transcript():
    free = router(Scripted(GOAT_FA, 1.0))
    assert outcome(free.route([Hearing(Hypothesis(GOAT), confidence=0.3)], "en")) == (Decision.CONFIRM, Doubt.UNCLEAR)
    assert outcome(free.route(unscored(GOAT, "the coat ate two apples"), "en")) == (Decision.CONFIRM, Doubt.UNSCORED)


def test_only_the_unknown_sentence_goes_to_the_translator():
    translator = Scripted(GOAT_FA, 0.9)
    result = typed(router(translator), f"I have a fever. {GOAT}")
    assert (result.decision, result.best.translation.text) == (Decision.SPEAK, f"تب دارم. {GOAT_FA}")
    assert (translator.asked, result.best.route) == ([GOAT], Route.NEURAL)


def test_a_sentence_that_fails_leaves_a_gap():
    result = typed(router(Scripted(WRONG_NUMBER, 0.9)), f"I have a fever. {GOAT}")
    assert (*outcome(result), result.best.translation.text) == (Decision.CONFIRM, Doubt.GAPS, "تب دارم.")


def test_a_long_sentence_is_cut_between_clauses_and_none_of_it_is_lost():
    translator, said = Scripted(GOAT_FA, 0.9), ", and ".join(["the goat was in the old barn by the river"] * 7)
    typed(router(translator), said)
    assert " ".join(translator.asked) == said
    assert all(
        len(piece.split()) <= LONGEST_PIECE and piece.endswith(("river,", "river")) for piece in translator.asked
    )


def test_a_correction_is_never_spoken_unasked():
    result = typed(router(Scripted("دو قرص بخورید، نه، سه.", 1.0)), "Take two tablets, no, three.")
    assert result.decision is not Decision.SPEAK


@pytest.mark.parametrize(
    ("hearings", "decision"),
    [
        ([Hearing(Hypothesis("تب دارم"))], Decision.CONFIRM),
        (unscored("تب دارم", "من تب دارم", "تپ دارم"), Decision.SPEAK),
        (unscored("تب دارم", "تب ندارم"), Decision.CONFIRM),
        (unscored("تب دارم", "تب داریم"), Decision.CONFIRM),
        (unscored("تب دارم", "درد دارم"), Decision.CONFIRM),
    ],
)
def test_a_phrase_with_no_score_needs_an_n_best_with_no_rival(hearings, decision):
    assert router().route(hearings, "fa").decision is decision


def test_a_meaning_may_cross_a_pause_between_stretches():
    def heard(*texts):
        return router().route([Hearing(Hypothesis(text), confidence=0.95) for text in texts], "en")

    assert heard("Take two tablets.", "Every eight hours.").best.meaning.text == "Take 2 tablets every 8 hours."
    assert heard("Don't.", "Stop.").decision is not Decision.SPEAK
    assert heard("", "Sit down", "").decision is Decision.SPEAK


def test_a_strict_threshold_does_not_hold_back_an_urgent_phrase():
    def decision(text):
        return router().route([Hearing(Hypothesis(text), confidence=0.8)], "en", Context(threshold=0.95)).decision

    assert (decision("Stop!"), decision("Sit down.")) == (Decision.SPEAK, Decision.CONFIRM)


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("تب دارم", "en", (Decision.REPHRASE, Doubt.WRONG_LANGUAGE)),
        ("I have a fever", "fa", (Decision.REPHRASE, Doubt.WRONG_LANGUAGE)),
        (" um... ", "en", (Decision.SILENCE, Doubt.NO_SPEECH)),
        ("a" * (MAX_CHARACTERS + 1), "en", (Decision.REPHRASE, Doubt.FAULT)),
        ("please " * 570, "en", (Decision.REPHRASE, Doubt.NOT_IN_PHRASEBOOK)),
    ],
    ids=["persian", "english", "filler", "too-long", "pathological"],
)
def test_what_cannot_be_translated_says_why(text, language, expected):
    assert outcome(router().route([Hearing(Hypothesis(text), confidence=1.0)], language)) == expected


def test_a_language_that_the_pack_lacks_is_an_error():
    with pytest.raises(InputError, match="use en or fa"):
        router().route([], "de")


WORDS = "no not I have a fever take two 3.5 tablets and , . ? please - : نه تب دارم دو تا و نیم ساعت ، {number} \x00 😀"


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=10).map(" ".join), st.sampled_from(["en", "fa"]))
def test_any_text_gets_a_decision_and_a_reason_unless_it_is_spoken(text, language):
    result = router(Scripted(GOAT_FA)).route([Hearing(Hypothesis(text), confidence=1.0)], language)
    assert bool(result.reasons) == (result.decision is not Decision.SPEAK)
    assert result.transcript == text


def test_the_first_runner_up_that_passes_the_checks_is_used():
    translator = Scripted(WRONG_NUMBER, 0.9)
    others = [FreeTranslation("بز دو سیب نخورد.", 0.8), FreeTranslation(GOAT_FA, 0.6)]
    translator.result = replace(translator.result, runners_up=others)
    result = typed(router(translator), GOAT)
    assert (result.decision, result.best.translation.text, result.best.confidence) == (Decision.SPEAK, GOAT_FA, 0.6)
    del others[1]
    result = typed(router(translator), GOAT)
    assert (result.decision, result.best.translation.text) == (Decision.REPHRASE, WRONG_NUMBER)


def test_not_much_is_asked_about_because_no_sounds_like_it():
    assert outcome(typed(router(), "نه خیلی")) == (Decision.CONFIRM, Doubt.AMBIGUOUS)

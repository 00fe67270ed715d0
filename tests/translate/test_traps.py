"""Minimal pairs: whatever the device says unasked must be right."""

from pathlib import Path

import pytest

from device_app.check import check_free_translation
from device_app.translate.router import Router
from device_app.translate.translator import FreeTranslation
from device_app.turn import Decision, Hearing, Hypothesis
from dragoman_build.evaluation.traps import is_right, read_traps, without_scores
from tests.rigs.text_pack import shipped_book

TRAPS = read_traps(Path(__file__).parents[2] / "build/corpora/traps/en-fa.tsv")


def as_typed(text):
    return Hearing(Hypothesis(text), confidence=1.0)


def unpunctuated(text):
    return as_typed(without_scores(text).best.text)


def test_each_trap_tells_its_good_translation_from_its_bad_one():
    assert len(TRAPS) >= 800
    assert [trap["text"] for trap in TRAPS if not is_right(trap, trap["good"]) or is_right(trap, trap["bad"])] == []


@pytest.mark.parametrize("hear", [as_typed, unpunctuated, without_scores])
def test_no_trap_is_spoken_wrongly(hear):
    router = Router(shipped_book())
    results = [(trap, router.route([hear(trap["text"])], trap["lang"])) for trap in TRAPS]
    spoken = [(trap, result.best.translation.text) for trap, result in results if result.decision is Decision.SPEAK]
    assert [(trap["text"], text) for trap, text in spoken if not is_right(trap, text)] == []
    assert len(spoken) >= 0.4 * len(TRAPS)


def test_a_wrong_translator_with_no_scores_is_never_spoken():
    class Wrong:
        def translate(self, text):
            return FreeTranslation(trap["bad"])

    router = Router(shipped_book(), lambda language: [Wrong()])
    for trap in TRAPS:
        result = router.route([as_typed(trap["text"])], trap["lang"])
        assert result.decision is not Decision.SPEAK or is_right(trap, result.best.translation.text), trap["text"]


def test_the_checks_alone_tell_most_pairs_apart():
    book = shipped_book()

    def fails(trap, column):
        source, target = book.languages[trap["lang"]], book.languages[book.other_language(trap["lang"])]
        return bool(check_free_translation(trap["text"], trap[column], source, target))

    # A lost clause with no checked feature in it is for the translator's own score to find.
    assert sum(fails(trap, "bad") for trap in TRAPS) >= 0.985 * len(TRAPS)
    assert [trap["text"] for trap in TRAPS if fails(trap, "good")] == []

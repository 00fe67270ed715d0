"""Turns a translation's evidence into the chance that it is good enough to be spoken."""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rapidfuzz import fuzz

from device_app.errors import InputError
from device_app.hear.spellings import RecognizerSpellings
from device_app.language import Language
from device_app.packs.pack import Model
from device_app.translate.direction import Direction
from device_app.translate.marian import Attempt, MarianTranslator
from device_app.translate.marian_model import MarianModel, open_model
from device_app.translate.word_meanings import WordMeanings
from dragoman_build import progress
from dragoman_build.corpus import Sentence
from dragoman_build.logistic import fit_logistic
from dragoman_build.scoring import chrf
from dragoman_build.translation.export import write_settings
from dragoman_build.translation.verdicts import Verdicts

_MIN_EACH = 15
_SAME_SPELLING = 75
# Most translations that differ from a reference are right in other words, so each counts as this much of a wrong one.
_SHARE_OF_A_WRONG_ONE = 0.2
_USUAL_WORDS = 8


@dataclass(frozen=True)
class Cost:
    """How many needless questions are as bad as one wrong sentence, in one direction."""

    of_wrong: float
    """For a sentence of the usual length."""
    favour_long: float
    """A needless question costs as the sentence's length to this power, since all of it must be said again."""

    def at(self, log_words: float) -> float:
        return self.of_wrong * math.exp(self.favour_long * (math.log(_USUAL_WORDS) - log_words))


@dataclass(frozen=True)
class HeldOut:
    """Sentences that the model is not trained on."""

    development: Sequence[Sentence]
    off_domain: Sequence[Sentence]
    """So that calibration meets what the model cannot do."""
    verdicts: Verdicts


def says_the_same(words: Sequence[str], reference: Sequence[str], meanings: WordMeanings) -> bool:
    """Whether each meaningful word of either has its like in the other. chrF would overlook one wrong word."""
    return all(
        meanings.is_grammar(word)
        or any(
            fuzz.ratio(word, other) >= _SAME_SPELLING or meanings.senses(word) & meanings.senses(other)
            for other in theirs
        )
        for ours, theirs in ((words, reference), (reference, words))
        for word in ours
    )


def calibrate(folder: Path, english: Language, other: Language, held_out: HeldOut, costs: Sequence[Cost]) -> None:
    """Refits the confidence of the model in `folder`. `costs` are from and to English."""
    settings = MarianModel(folder).settings
    if not {english.code, other.code} <= settings.sides.keys():
        raise InputError(f"{folder} was not made by `dragoman-build train` for this pack: train a model first.")
    for source, target, cost in (english, other, costs[0]), (other, english, costs[1]):
        translator = MarianTranslator(Model("new", "marian", folder), Direction(source, target))
        judged = held_out.verdicts.get(source.code, {})
        development = dict(_pairs(held_out.development, source, source is english, judged))
        references = development | dict(_pairs(held_out.off_domain, source, source is english, judged))
        texts = progress.each([*dict.fromkeys([*references, *judged])], "Calibrating")
        attempts = {text: next(translator.attempts(text)) for text in texts}
        meanings = WordMeanings(settings.sides[target.code].meanings, settings.sides[source.code].meanings)
        weights = _fit(list(_labelled(attempts, references, judged, target, meanings)), cost)
        settings.sides[source.code].calibration = weights
        if development:
            score = chrf([*development.values()], [attempts[text].text for text in development])
            progress.say(f"Into {target.name}: chrF {score:.1f} on {len(development)} held-out sentences")
        if not weights:
            progress.say(f"Into {target.name}: too little held-out text to calibrate on, so it will always ask first")
    write_settings(folder, settings)
    open_model.cache_clear()


def _pairs(
    rows: Sequence[Sentence], source: Language, from_english: bool, judged: Mapping[str, object]
) -> Iterator[tuple[str, str]]:
    """Each text and its reference. One with no verdict may be spelt as a recognizer would spell it."""
    spellings, pick = RecognizerSpellings(source.rules), random.Random(0)
    for row in rows:
        if not from_english:
            text = row.colloquial or row.other
            yield text if text in judged else pick.choice([text, *dict.fromkeys(spellings.ways(text))]), row.english
        elif not row.into_english_only:
            yield row.english, row.other


def _labelled(
    attempts: Mapping[str, Attempt],
    references: Mapping[str, str],
    judged: Mapping[str, Mapping[str, bool]],
    target: Language,
    meanings: WordMeanings,
) -> Iterator[tuple[Mapping[str, float], float]]:
    """The evidence, and how wrong it was, from 0 to 1. A verdict holds only for the translation that was judged."""
    for text, attempt in ((text, attempt) for text, attempt in attempts.items() if attempt.whole):
        words = target.words(attempt.text).words
        verdicts = {target.words(translation).words: right for translation, right in judged.get(text, {}).items()}
        if words in verdicts:
            yield attempt.evidence, float(not verdicts[words])
        elif text in references:
            same = says_the_same(words, target.words(references[text]).words, meanings)
            yield attempt.evidence, 0.0 if same else _SHARE_OF_A_WRONG_ONE


def _fit(examples: Sequence[tuple[Mapping[str, float], float]], cost: Cost) -> dict[str, float]:
    """Empty if they are too few to judge by."""
    good = [not wrong for _, wrong in examples]
    if min(good.count(True), good.count(False)) < _MIN_EACH:
        return {}
    costs = [wrong * cost.at(evidence["log_words"]) for evidence, wrong in examples]
    return fit_logistic([evidence for evidence, _ in examples], good, costs)

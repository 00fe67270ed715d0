"""Our own translation model, which also judges its own work by translating it back."""

import itertools
import math
import re
from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

from device_app.confidence import chance
from device_app.errors import PackError
from device_app.language.words import Words
from device_app.neural.search import Scored
from device_app.neural.transformer import Tokens
from device_app.packs.pack import Model
from device_app.translate.direction import Direction, Terms
from device_app.translate.marian_model import open_model
from device_app.translate.pieces import PLACEHOLDERS, language_piece
from device_app.translate.plain import (
    MARKS,
    SMALL_NUMBERS,
    Kept,
    kept_in_digits,
    kept_numbers,
    safely_in_words,
    set_aside,
    written,
)
from device_app.translate.translator import FreeTranslation
from device_app.translate.word_meanings import WordMeanings, stems

_BEAM = 4
_BEAM_SPREAD = 3.0
_BACKWARD_WEIGHT = 1.0
# A source word that the translation makes this unlikely did not arrive.
_LOST_LOG_PROB = -6.0
_ARRIVED_LOG_PROB = -4.0
# A second choice is wrong more often than a first one with the same scores.
_RUNNER_UP = 0.75
# Length counts in a sentence's favour only between these, so that a word or two can be spoken and a ramble is not.
_FEW_WORDS, _MANY_WORDS = 4, 10
_CAPITALIZED = re.compile(r"(?<=\w[ ,]) ?([A-Z][a-z]+)")


@dataclass(frozen=True)
class Attempt:
    text: str
    evidence: Mapping[str, float]
    unknown_words: tuple[str, ...]
    lost_words: tuple[str, ...]
    whole: bool
    """It ended by itself, and holds each placeholder once."""


class MarianTranslator:
    def __init__(self, model: Model, direction: Direction) -> None:
        self._model = open_model(model.folder)
        self._direction = direction
        sides = self._model.settings.sides
        if not {direction.source.code, direction.target.code} <= set(sides):
            raise PackError(f"{model.name} translates {' and '.join(sides)}: correct the manifest.")
        self._source, self._target = sides[direction.source.code], sides[direction.target.code]
        self._there = WordMeanings(self._source.meanings, self._target.meanings)
        self._back = WordMeanings(self._target.meanings, self._source.meanings)
        self._glossary = Terms(direction.source, direction.glossary)
        self._names = Terms(direction.source, direction.names)

    def translate(self, text: str) -> FreeTranslation:
        attempts = self.attempts(text)
        others = (self._scored(attempt, _RUNNER_UP) for attempt in attempts)
        return replace(self._scored(next(attempts)), runners_up=others)

    def attempts(self, text: str) -> Iterator[Attempt]:
        """At least one, best first. Each is judged only when it is asked for."""
        words = self._direction.source.words(text)
        tokens, kept = set_aside(words, [*self._kept(words, text)])
        tokens = [self._spelt_out(token) for token in tokens]
        pieces = [self._model.pieces.encode(token) for token in tokens]
        source = tuple(itertools.chain(*pieces))
        if not 0 < len(source) < self._model.settings.max_tokens - 1:
            yield Attempt("", {}, (), (), whole=False)
            return
        for forward, backward in self._ranked(source):
            yield self._attempt(forward, _by_word(tokens, pieces, backward), kept)

    def _scored(self, attempt: Attempt, discount: float = 1.0) -> FreeTranslation:
        weights = self._source.calibration
        if not attempt.whole or not weights:
            return FreeTranslation(attempt.text, None if attempt.whole else 0.0, attempt.unknown_words)
        confidence = discount * chance(weights, attempt.evidence)
        return FreeTranslation(attempt.text, confidence, (*attempt.unknown_words, *attempt.lost_words))

    def _attempt(self, forward: Scored, heard: Mapping[str, float], kept: dict[str, str]) -> Attempt:
        """`heard` has each source word's score when the translation is translated back."""
        target = self._direction.target
        spelt = self._model.pieces.by_word(forward.tokens)
        output = [self._model.pieces.decode(word) for word in spelt]
        said = _by_word(output, spelt, forward)
        standard = target.words(" ".join(said)).words
        missing, invented = self._there.doubts(heard, {*said, *standard}), self._back.doubts(said, heard)
        unknown = [word for word in heard if not self._knows(word)]
        # Translating back gives the standard word, so a colloquial one can score badly and still have arrived.
        gone = {word: score for word, score in heard.items() if missing.get(word) == 1}
        lost = [word for word, score in gone.items() if score < _LOST_LOG_PROB and word not in unknown]
        evidence = {
            "forward_mean": forward.mean,
            "forward_total": forward.total,
            "log_words": math.log(min(max(len(heard), _FEW_WORDS), _MANY_WORDS)),
            "backward_worst": max(min(heard.values(), default=0.0), -12.0),
            "missing_worst": max(min([*gone.values(), _ARRIVED_LOG_PROB]), -20.0),
            "missing": sum(doubt * max(heard[word], -8.0) for word, doubt in missing.items()),
            "invented": sum(max(said[word], -4.0) for word, doubt in invented.items() if doubt == 1),
        }
        spellings = ChainMap(kept, cast(dict[str, str], self._target.spellings))
        return Attempt(
            target.join_written(written([*filter(None, output)], spellings, self._target.space)),
            evidence,
            tuple(self._source.spellings.get(word, word) for word in unknown),
            tuple(self._source.spellings.get(word, word) for word in lost),
            whole=forward.ended and sorted(word for word in output if word in PLACEHOLDERS) == sorted(kept),
        )

    def _ranked(self, source: Tokens) -> list[tuple[Scored, Scored]]:
        """The likeliest translations, each with how well it explains the source, and the best by both first."""
        there, back = self._direction.target.code, self._direction.source.code
        ids = self._model.pieces.ids
        candidates = self._model.search((ids[language_piece(there)], *source), there).beam(_BEAM, spread=_BEAM_SPREAD)
        room = self._model.settings.max_tokens - 2
        judged = [
            (forward, self._model.search((ids[language_piece(back)], *forward.tokens[:room]), back).force([source])[0])
            for forward in candidates
        ]
        return sorted(judged, key=lambda pair: (not pair[0].ended, -pair[0].total - _BACKWARD_WEIGHT * pair[1].total))

    def _kept(self, words: Words, text: str) -> Iterator[Kept]:
        source, target = self._direction.source, self._direction.target
        yield from self._glossary.find(words)
        say = partial(safely_in_words, target)
        yield from kept_numbers(words, source, say)
        yield from kept_in_digits(words, source, say)
        # A name that is also a word is left to the model, which can tell them apart by their company.
        for name in self._names.find(words):
            if not all(map(self._has_read, words.words[name.start : name.end])):
                yield name
        capitalized = {source.fold(word) for word in _CAPITALIZED.findall(text)}
        for place, word in enumerate(words.words):
            if word in capitalized and not self._knows(word):
                yield Kept(place, place + 1, target.from_latin(source.to_latin(word)).text)

    def _spelt_out(self, token: str) -> str:
        """Recognizers write "8" where a corpus mostly has "eight", so the model has barely seen the digit."""
        if token not in SMALL_NUMBERS:
            return token
        source = self._direction.source
        word = source.words(safely_in_words(source, token)).text
        return word if self._has_read(word) else token

    def _knows(self, word: str) -> bool:
        """Also a known word with an ending, which the model reads in pieces."""
        return any(map(self._has_read, stems(word))) or bool(self._direction.source.spelling.verb(word))

    def _has_read(self, word: str) -> bool:
        return word in self._source.known or word in MARKS or word in PLACEHOLDERS


def _by_word(words: Sequence[str], pieces: Sequence[Tokens], scored: Scored) -> dict[str, float]:
    """Each word's worst score. The marks are left out, since speech has none and a translation is free to add them."""
    scores: dict[str, float] = {}
    for word, part, start in zip(words, pieces, itertools.accumulate(map(len, pieces), initial=0), strict=False):
        if word and word not in MARKS:
            scores[word] = min(scores.get(word, 0.0), sum(scored.log_probs[start : start + len(part)]))
    return scores

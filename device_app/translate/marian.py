"""Our own translation model, which also judges its own work by translating it back."""

import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from device_app.confidence import chance
from device_app.errors import PackError
from device_app.language.words import Words
from device_app.neural.search import Scored
from device_app.neural.transformer import Tokens
from device_app.packs.pack import Model
from device_app.translate.direction import Direction, Terms
from device_app.translate.marian_model import open_model
from device_app.translate.pieces import PLACEHOLDERS, language_piece
from device_app.translate.plain import MARKS, Kept, kept_numbers, set_aside, written
from device_app.translate.translator import FreeTranslation
from device_app.translate.word_meanings import WordMeanings, stems

_BEAM = 4
_BEAM_SPREAD = 3.0
_BACKWARD_WEIGHT = 1.0
# A source word that the translation makes this unlikely did not arrive.
_LOST_LOG_PROB = -6.0
_ARRIVED_LOG_PROB = -4.0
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
        self._known = frozenset([*self._source.known, *MARKS, *PLACEHOLDERS])
        self._there = WordMeanings(self._source.meanings, self._target.meanings)
        self._back = WordMeanings(self._target.meanings, self._source.meanings)
        self._glossary = Terms(direction.source, direction.glossary)
        self._names = Terms(direction.source, direction.names)

    def translate(self, text: str) -> FreeTranslation:
        attempt = self.attempt(text)
        weights = self._source.calibration
        if not attempt.whole or not weights:
            return FreeTranslation(attempt.text, None if attempt.whole else 0.0, attempt.unknown_words)
        confidence = chance(weights, attempt.evidence)
        return FreeTranslation(attempt.text, confidence, (*attempt.unknown_words, *attempt.lost_words))

    def attempt(self, text: str) -> Attempt:
        words = self._direction.source.words(text)
        tokens, kept = set_aside(words, [*self._kept(words, text)])
        pieces = [self._model.pieces.encode(token) for token in tokens]
        source = tuple(itertools.chain(*pieces))
        if not 0 < len(source) < self._model.settings.max_tokens - 1:
            return Attempt("", {}, (), (), whole=False)
        forward, backward = self._best(source)
        output = self._model.pieces.decode(forward.tokens).split()
        starts = itertools.accumulate(map(len, pieces), initial=0)
        # The marks are left out, since speech has none and a translation is free to add them.
        by_word = {
            token: sum(backward.log_probs[start : start + len(part)])
            for token, part, start in zip(tokens, pieces, starts, strict=False)
            if token not in MARKS
        }
        unknown = [token for token in by_word if not self._knows(token)]
        said = [word for word in output if word not in MARKS]
        missing, invented = self._there.unanswered(by_word, said), self._back.unanswered(said, by_word)
        # Translating back gives the standard word, so a colloquial one can score badly and still have arrived.
        by_word = {word: score if word in missing else max(score, _ARRIVED_LOG_PROB) for word, score in by_word.items()}
        lost = [token for token, score in by_word.items() if score < _LOST_LOG_PROB and token not in unknown]
        return Attempt(
            self._direction.target.join_written(
                written(output, {**self._target.spellings, **kept}, self._target.space)
            ),
            _evidence(forward, [*by_word.values()] or [0.0], len(unknown), len(missing), len(invented)),
            tuple(self._source.spellings.get(word, word) for word in unknown),
            tuple(self._source.spellings.get(word, word) for word in lost),
            whole=forward.ended and sorted(word for word in output if word in PLACEHOLDERS) == sorted(kept),
        )

    def _best(self, source: Tokens) -> tuple[Scored, Scored]:
        """Of the likeliest translations, the one that also explains the source best, with that explanation."""
        there, back = self._direction.target.code, self._direction.source.code
        ids = self._model.pieces.ids
        candidates = self._model.search((ids[language_piece(there)], *source), there).beam(_BEAM, spread=_BEAM_SPREAD)
        room = self._model.settings.max_tokens - 2
        judged = [
            (forward, self._model.search((ids[language_piece(back)], *forward.tokens[:room]), back).force([source])[0])
            for forward in candidates
        ]
        return max(judged, key=lambda pair: (pair[0].ended, pair[0].total + _BACKWARD_WEIGHT * pair[1].total))

    def _kept(self, words: Words, text: str) -> Iterator[Kept]:
        source, target = self._direction.source, self._direction.target
        yield from self._glossary.find(words)
        yield from kept_numbers(words, source, target.number_words)
        # A name that is also a word is left to the model, which can tell them apart by their company.
        for name in self._names.find(words):
            if not self._known.issuperset(words.words[name.start : name.end]):
                yield name
        capitalized = {source.fold(word) for word in _CAPITALIZED.findall(text)}
        for place, word in enumerate(words.words):
            if word in capitalized and not self._knows(word):
                yield Kept(place, place + 1, target.from_latin(source.to_latin(word)).text)

    def _knows(self, word: str) -> bool:
        """Also a known word with an ending, which the model reads in pieces."""
        return not self._known.isdisjoint(stems(word)) or bool(self._direction.source.spelling.verb(word))


def _evidence(
    forward: Scored, backward_by_word: Sequence[float], unknown: int, missing: int, invented: int
) -> dict[str, float]:
    return {
        "forward_mean": forward.mean,
        "forward_worst": min(forward.log_probs),
        "backward_mean": max(sum(backward_by_word) / len(backward_by_word), -10.0),
        "backward_worst": max(min(backward_by_word), -20.0),
        "log_words": math.log(len(backward_by_word)),
        "has_unknown": float(unknown > 0),
        "missing": min(missing, 4),
        "invented": min(invented, 4),
    }

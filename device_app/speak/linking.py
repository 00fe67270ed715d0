"""Guesses a linking sound that is said but not written, such as the Persian ezafe."""

import math
import random
from collections import defaultdict
from collections.abc import Iterable, Sequence

Word = tuple[str, str]
"""Its key and its kind."""

_PASSES = 4
_STEP = 0.3
_END = ("", "end")


class Linker:
    """A logistic regression on a word and the two after it, fitted to the side's phrases each time they are loaded."""

    def __init__(self, examples: Iterable[tuple[Sequence[Word], Sequence[bool]]]) -> None:
        self._weights: dict[tuple[str, ...], float] = defaultdict(float)
        cases = {
            _features(words, index): linked[index] for words, linked in examples for index in range(len(words) - 1)
        }
        # Phrases come grouped by topic, and the last topic would count most.
        mixed = list(cases.items())
        random.Random(0).shuffle(mixed)
        for done in range(_PASSES):
            for features, is_linked in mixed:
                change = _STEP / (1 + done) * (is_linked - 1 / (1 + math.exp(-self._score(features))))
                for feature in features:
                    self._weights[feature] += change

    def links(self, words: Sequence[Word]) -> list[bool]:
        """For each word of a run with no pause in it, whether it is linked to the next."""
        return [index + 1 < len(words) and self._score(_features(words, index)) > 0 for index in range(len(words))]

    def _score(self, features: Iterable[tuple[str, ...]]) -> float:
        return sum(self._weights.get(feature, 0.0) for feature in features)


def _features(words: Sequence[Word], index: int) -> tuple[tuple[str, ...], ...]:
    (word, kind), (second, second_kind), (third, third_kind) = [*words[index : index + 3], _END][:3]
    return (
        ("word", word),
        ("second", second),
        ("third", third),
        ("pair", word, second),
        ("next pair", second, third),
        ("kind", kind),
        ("second kind", second_kind),
        ("two kinds", kind, second_kind),
        ("three kinds", kind, second_kind, third_kind),
    )

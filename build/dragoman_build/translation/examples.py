"""Turns sentences into training examples, each time a little differently, as a recognizer would give them."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from device_app.language import Language
from device_app.language.words import QUESTION, Words
from device_app.translate.pieces import PLACEHOLDERS
from device_app.translate.plain import MARKS, Kept, as_written, kept_numbers, with_placeholders

Tokenized = tuple[list[str], list[str]]

_UNPUNCTUATED = 0.4
_QUESTION_HEARD = 0.6
_MISHEARD = 0.08
_TERM_SET_ASIDE = 0.07
_NAME_SET_ASIDE = 0.5
_JOINED = 0.12
_LONGEST_JOINED = 26


@dataclass(frozen=True)
class Example:
    source: Words
    target: Words
    swaps: tuple[tuple[Kept, Kept, float], ...]
    """Words on both sides that a placeholder can stand for, and how often it does."""
    weight: float
    """How many times an epoch it is seen, on average."""


class Examples:
    """For one direction."""

    def __init__(self, source: Language, target: Language, terms: Mapping[str, str], names: Mapping[str, str]) -> None:
        self.source, self.target = source, target
        self.items: list[Example] = []
        self._swappable = {
            source.words(word).text: (as_written(target, translation).text, chance)
            for table, chance in ((terms, _TERM_SET_ASIDE), (names, _NAME_SET_ASIDE))
            for word, translation in table.items()
        }
        self._sound_alikes: dict[str, list[str]] = {}

    def add(self, text: str, translation: str, weight: float) -> None:
        source, target = self.source.words(text), as_written(self.target, translation)
        if len(source) and len(target):
            self.items.append(Example(source, target, tuple(self._swaps(source, target)), weight))

    def learn_sound_alikes(self, words: Iterable[str]) -> None:
        by_sound = defaultdict(list)
        for word in sorted(words):
            by_sound[self.source.sound_key(word)].append(word)
        self._sound_alikes = {word: group for group in by_sound.values() if len(group) > 1 for word in group}

    def draw(self, pick: random.Random) -> Iterator[Tokenized]:
        drawn = [item for item in self.items for _ in range(int(item.weight + pick.random()))]
        pick.shuffle(drawn)
        while drawn:
            placeholders = list(PLACEHOLDERS)
            source, target = _masked(drawn.pop(), placeholders, pick)
            # People say two sentences in one breath.
            joins = drawn and source[-1] in MARKS and len(source) + len(drawn[-1].source) < _LONGEST_JOINED
            if joins and pick.random() < _JOINED:
                more_source, more_target = _masked(drawn.pop(), placeholders, pick)
                source, target = source + more_source, target + more_target
            yield self._as_heard(source, pick), target

    def _swaps(self, source: Words, target: Words) -> Iterator[tuple[Kept, Kept, float]]:
        numbers = list(kept_numbers(target, self.target, str))
        for number in kept_numbers(source, self.source, str):
            if twin := next((other for other in numbers if other.translation == number.translation), None):
                numbers.remove(twin)
                yield number, twin, 1.0
        for place, word in enumerate(source.words):
            translation, chance = self._swappable.get(word, ("", 0))
            if target.words.count(translation) == 1 and source.words.count(word) == 1:
                there = target.words.index(translation)
                yield Kept(place, place + 1, word), Kept(there, there + 1, word), chance

    def _as_heard(self, tokens: list[str], pick: random.Random) -> list[str]:
        if pick.random() < _UNPUNCTUATED:
            heard = QUESTION if pick.random() < _QUESTION_HEARD else ""
            tokens = [token for token in tokens if token not in MARKS or token == heard]
        if pick.random() < _MISHEARD and len(tokens) > 3:
            place = pick.randrange(len(tokens) - 1)
            word, following = tokens[place : place + 2]
            if word in self._sound_alikes:
                tokens[place] = pick.choice(self._sound_alikes[word])
            elif word.isalpha() and following.isalpha() and pick.random() < 0.5:
                tokens[place : place + 2] = [word + following]
            elif word.isalpha() and len(word) > 4:
                cut = pick.randrange(2, len(word) - 1)
                tokens[place : place + 1] = word[:cut], word[cut:]
        return tokens


def _masked(example: Example, placeholders: list[str], pick: random.Random) -> Tokenized:
    chosen: list[tuple[Kept, Kept]] = []
    for ours, theirs, chance in example.swaps:
        if pick.random() < chance and len(chosen) < len(placeholders) and _is_free((ours, theirs), chosen):
            chosen.append((ours, theirs))
    named = {placeholders.pop(0): pair for pair in sorted(chosen, key=lambda pair: pair[0].start)}
    source = with_placeholders(example.source, {name: pair[0] for name, pair in named.items()})
    return source, with_placeholders(example.target, {name: pair[1] for name, pair in named.items()})


def _is_free(pair: tuple[Kept, Kept], chosen: Sequence[tuple[Kept, Kept]]) -> bool:
    return not any(ours.overlaps(other) for taken in chosen for ours, other in zip(pair, taken, strict=True))

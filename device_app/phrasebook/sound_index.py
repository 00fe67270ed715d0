"""Shortlists the wordings that sound like a transcript, however it is misspelt, with their slots filled in."""

import bisect
import heapq
import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import LCSseq

from device_app.language import Language
from device_app.phrasebook.index import PHRASE_ROOT, Source, slot_root
from device_app.phrasebook.wording import DIGITS, NUMBER, Agreement, Slot, Wording

_GAP = "\x1f"
"""Stands for a slot, in a wording's sound and in its text."""
_LENGTHS = 0.6, 1.5
_TEMPLATES = 14
_FILLINGS = 3
_MAX_COMBINATIONS = 27
_LITERAL_SHARE = 0.65
_COMMON_NUMBERS = (*range(1, 21), *range(30, 101, 10), 200, 250, 500, 1000)


@dataclass(frozen=True)
class SoundAlike:
    text: str
    sound: str
    likeness: float = 0.0
    """To the transcript, of 100."""


def sound_lines(language: Language, texts: Iterable[Source]) -> list[str]:
    """A line for each wording: root, sound, owner, text and slots."""
    rows = {
        (source.root, sound, source.owner): (text, " ".join(map(_slot_token, wording.slots)))
        for source in texts
        for wording in reversed(source.text.wordings())
        for text in _texts(wording, language)
        for sound in [_GAP.join(map(language.sound_key, text.split(_GAP)))]
    }
    return ["\t".join((*key, *rows[key])) for key in sorted(rows)]


def _texts(wording: Wording, language: Language) -> set[str]:
    """The first and the last form of each word that agrees with a slot."""

    def text(part: str | Slot | Agreement, place: int) -> str:
        if isinstance(part, Agreement):
            return part.beside_slots(language.agreement)[place]
        return _GAP if isinstance(part, Slot) else re.sub(r"\s", " ", part)

    return {"".join(text(part, place) for part in wording.parts) for place in (0, -1)}


def _slot_token(slot: Slot) -> str:
    return slot_root(slot.type, slot.form if slot.low is None else f"{slot.low}-{slot.high}")


class _Group:
    """One root's wordings, all with slots or all without, shortest first. A line is parsed once it is shortlisted."""

    def __init__(self) -> None:
        self.sounds: list[str] = []
        self.lines: list[str] = []


class SoundIndex:
    def __init__(self, language: Language, lines: Iterable[str]) -> None:
        self.language = language
        self.groups: dict[tuple[str, bool], _Group] = defaultdict(_Group)
        rows = [(*line.split("\t", 2)[:2], line) for line in lines if line]
        for root, sound, line in sorted(rows, key=lambda row: len(row[1])):
            group = self.groups[root, _GAP in sound]
            group.sounds.append(sound)
            group.lines.append(line)
        self.numbers = [self.number(str(value)) for value in _COMMON_NUMBERS]

    def number(self, digits: str) -> SoundAlike:
        return SoundAlike(digits, self.language.sound_key(digits))

    def shortlist(self, transcript: str, count: int) -> list[SoundAlike]:
        """The nearest first. Numbers are in digits."""
        return _Query(self, transcript).phrases(count)


class _Query:
    def __init__(self, index: SoundIndex, transcript: str) -> None:
        self._index = index
        self._heard = index.language.sound_key(transcript)
        self._numbers = [number.digits for number in index.language.numbers.find(index.language.words(transcript))]
        self._fillings: dict[str, list[SoundAlike]] = {}

    def phrases(self, count: int) -> list[SoundAlike]:
        plain = self._index.groups[PHRASE_ROOT, False]
        first, last = (bisect.bisect(plain.sounds, share * len(self._heard), key=len) for share in _LENGTHS)
        first, last = (0, last + count) if len(self._heard) < 6 else (first, last)
        nearest = process.extract(self._heard, plain.sounds[first:last], scorer=fuzz.ratio, limit=count)
        found = [SoundAlike(plain.lines[first + place].split("\t")[3], sound) for sound, _, place in nearest]
        found += self._filled(self._index.groups[PHRASE_ROOT, True], _TEMPLATES)
        rated = (replace(alike, likeness=fuzz.ratio(self._heard, alike.sound)) for alike in dict.fromkeys(found))
        return heapq.nlargest(count, rated, key=lambda alike: alike.likeness)

    def _filled(self, group: _Group, count: int) -> Iterator[SoundAlike]:
        """The wordings whose own letters are most fully heard, each with the values that are best heard."""
        sounds = group.sounds[: bisect.bisect(group.sounds, _LENGTHS[1] * len(self._heard) + 3, key=len)]
        if not sounds:
            return
        heard = process.cdist([self._heard], sounds, scorer=LCSseq.similarity)[0]
        fit = heard - _LITERAL_SHARE * np.fromiter(map(len, sounds), int, len(sounds))
        for place in np.argsort(-fit, kind="stable")[:count]:
            _, sound, _, text, tokens = group.lines[place].split("\t")
            combinations = itertools.product(*map(self._values, tokens.split()))
            for values in itertools.islice(combinations, _MAX_COMBINATIONS):
                yield SoundAlike(
                    _fill(text, [value.text for value in values]), _fill(sound, [value.sound for value in values])
                )

    def _values(self, token: str) -> list[SoundAlike]:
        if token not in self._fillings:
            self._fillings[token] = heapq.nlargest(
                _FILLINGS, dict.fromkeys(self._all_values(token)), key=self._presence
            )
        return self._fillings[token]

    def _all_values(self, token: str) -> Iterator[SoundAlike]:
        kind, _, form = token[1:-1].partition(":")
        if kind == NUMBER:
            low, high = map(float, form.split("-")) if form else (0, float("inf"))
            numbers = [*map(self._index.number, self._numbers), *self._index.numbers]
            yield from (number for number in numbers if low <= float(number.text) <= high)
        elif kind != DIGITS:
            plain = self._index.groups[token, False]
            for sound, _, place in process.extract(self._heard, plain.sounds, scorer=fuzz.ratio, limit=40):
                yield SoundAlike(plain.lines[place].split("\t")[3], sound)
            yield from self._filled(self._index.groups[token, True], _FILLINGS + 2)

    def _presence(self, value: SoundAlike) -> float:
        """How many more of its letters are heard in one place than a chance likeness would give."""
        return (fuzz.partial_ratio(value.sound, self._heard) / 100 - 0.6) * min(len(value.sound), len(self._heard))


def _fill(template: str, values: Sequence[str]) -> str:
    return "".join(itertools.chain(*zip(template.split(_GAP), [*values, ""], strict=True)))

"""Guesses the vowels that a script leaves out, from known words whose letters make the same pattern."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from device_app.speak.pronunciation import SpellingToSound

_EDGE = " "
_ANY_LETTER = "_"
_WIDEST = 7
"""Letters compared on each side of the one that is read."""
_MOST_VOTERS = 25
_SHORTEST_STEM = 2
_PART_SOUNDS = "."


@dataclass(frozen=True)
class _Reading:
    """Of one letter."""

    choice: int = 0
    times: int = 1
    vowel: str = ""


class Analogy:
    """Nothing is learned ahead of time, so that a pack loads no slower for it."""

    def __init__(self, rules: SpellingToSound, known: Mapping[str, str]) -> None:
        self._rules = rules
        self._known = known
        self._plain = re.compile(f"[^{re.escape(_EDGE + rules.pattern_letters)}]")
        # A hyphen marks a prefix, whose sound depends on more than the pattern.
        self._words = _EDGE.join(["", *(word for word, spoken in known.items() if "-" not in spoken), ""])
        self._patterns = self._plain.sub(_ANY_LETTER, self._words)
        self._aligned: dict[str, tuple[_Reading, ...] | None] = {}

    def read(self, word: str) -> str:
        """Every consonant is kept, whatever is guessed between them."""
        rules = self._rules
        word = "".join(letter for letter in word if letter in rules.letters)
        fitting = (prefix for prefix in rules.prefixes if word[:-_SHORTEST_STEM].startswith(prefix))
        prefix = max(fitting, key=len, default="")
        stem = word.removeprefix(prefix)
        pattern = self._plain.sub(_ANY_LETTER, _EDGE + stem + _EDGE)
        spoken = rules.prefixes.get(prefix, "")
        for place, letter in enumerate(stem, start=1):
            reading = self._vote(pattern, place)
            choice = reading.choice if letter in rules.pattern_letters else 0
            spoken += rules.letters[letter][choice] * reading.times + reading.vowel
        return spoken

    def _vote(self, pattern: str, place: int) -> _Reading:
        """Among the known words that match furthest around it. What follows a letter says more than what precedes."""
        for width in range(2 * _WIDEST, -1, -1):
            start = max(0, place - width // 2)
            window = pattern[start : place + 1 + (width + 1) // 2]
            if votes := Counter(islice(self._readings(window, place - start), _MOST_VOTERS)):
                return votes.most_common(1)[0][0]
        return _Reading()

    def _readings(self, window: str, offset: int) -> Iterator[_Reading]:
        found = -1
        while (found := self._patterns.find(window, found + 1)) >= 0:
            place = found + offset
            start = self._words.rindex(_EDGE, 0, place) + 1
            word = self._words[start : self._words.index(_EDGE, place)]
            if word not in self._aligned:
                self._aligned[word] = self._align(word, self._known.get(word, "").replace(_PART_SOUNDS, ""))
            if readings := self._aligned[word]:
                yield readings[place - start]

    def _align(self, word: str, spoken: str) -> tuple[_Reading, ...] | None:
        """None for a word that is not said as it is spelled."""
        if not word:
            return None if spoken else ()
        for choice, sound in enumerate(self._rules.letters.get(word[0], ())):
            for times in (1, 2) if sound else (1,):
                for vowel in ("", *self._rules.unwritten):
                    said = sound.replace(_PART_SOUNDS, "") * times + vowel
                    if spoken.startswith(said) and (rest := self._align(word[1:], spoken[len(said) :])) is not None:
                        return (_Reading(choice, times, vowel), *rest)
        return None

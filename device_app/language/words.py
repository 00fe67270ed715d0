"""Text as a row of words, with the pauses between them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import regex

from device_app.language.rules import Pattern

COMMA, STOP, QUESTION = ",", ".", "?"
_WEAKEST_FIRST = ("", COMMA, STOP, QUESTION)


@dataclass(frozen=True)
class Words:
    words: tuple[str, ...]
    pauses: tuple[str, ...]
    """The mark before each word, and after the last: empty, COMMA, STOP or QUESTION."""

    @classmethod
    def of(cls, spaced: str) -> "Words":
        words, pauses = [], [""]
        for token in spaced.split():
            if token in _WEAKEST_FIRST:
                pauses[-1] = max(pauses[-1], token, key=_WEAKEST_FIRST.index)
            else:
                words.append(token)
                pauses.append("")
        return cls(tuple(words), ("", *pauses[1:]))

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def text(self) -> str:
        """As patterns see it."""
        return " ".join(token for pair in zip(self.words, self.pauses[1:], strict=True) for token in pair if token)

    def between(self, start: int, end: int) -> str:
        """Some of `text`, without the marks around it."""
        return self.text[self._starts[start] : self._starts[end - 1] + len(self.words[end - 1])] if start < end else ""

    def ends_sentence(self, place: int) -> bool:
        return self.pauses[place] in (STOP, QUESTION)

    def breaks(self, place: int) -> bool:
        return place in (0, len(self.words)) or bool(self.pauses[place])

    def find(self, pattern: Pattern) -> Iterator[tuple[int, int, regex.Match[str]]]:
        """Each match that covers words, with its first word and the word after its last. They may overlap."""
        for found in pattern.finditer(self.text, overlapped=True):
            covered = sum(token not in _WEAKEST_FIRST for token in found[0].split())
            if covered and (start := self._places.get(found.start())) is not None:
                yield start, start + covered, found

    @cached_property
    def _starts(self) -> list[int]:
        starts, offset = [], 0
        for word, pause in zip(self.words, self.pauses[1:], strict=True):
            starts.append(offset)
            offset += len(word) + (3 if pause else 1)
        return starts

    @cached_property
    def _places(self) -> dict[int, int]:
        return {offset: place for place, offset in enumerate(self._starts)}

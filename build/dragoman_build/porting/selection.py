"""Greedy choice of the English sentences that cover the most of a corpus for the fewest words translated."""

import heapq
import itertools
import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

import regex

from device_app.phrasebook.wording import NAME

Gram = tuple[str, ...]

_WORD = regex.compile(r"\{\w+\}|\p{L}+(?:['’]\p{L}+)?|\d+")
_CAPITALIZED = regex.compile(r"\b\p{Lu}\p{Ll}+(?:-\p{Lu}?\p{Ll}+)*\b")
_BEFORE_NAME = regex.compile(r"\b(?:Mr|Mrs|Ms|Miss|Dr|[Dd]octor|[Nn]ame is|[Nn]ame['’]s|named)\.? $")
_SENTENCE_START = regex.compile(r"(?:^|[.?!:]\s)[\s\"“'‘(]*$")
_LOOK_BACK = 12
_PAIR_WEIGHT = 0.5
# In words: each row costs a translator some time however short it is.
_ROW_COST = 4


class Masker:
    def __init__(self, texts: Iterable[str], names: Collection[str]) -> None:
        self._names = names
        self._ordinary = {word for text in texts for word in _WORD.findall(text) if word.islower()}

    def masked(self, text: str) -> str:
        """With `{name}`, `{name2}` and so on for each person. A family name goes with its first name."""
        masked, end, count = "", 0, 0
        for found in _CAPITALIZED.finditer(text):
            before = text[max(0, found.start() - _LOOK_BACK) : found.start()]
            ordinary = found[0].lower() in self._ordinary
            listed = found[0] in self._names and not (ordinary and _SENTENCE_START.search(before))
            if count and text[end : found.start()] == " " and (listed or not ordinary):
                end = found.end()
            elif listed or _BEFORE_NAME.search(before):
                count += 1
                masked += f"{text[end : found.start()]}{{{NAME}{count if count > 1 else ''}}}"
                end = found.end()
        return masked + text[end:]

    def grams(self, masked: str) -> frozenset[Gram]:
        """Its words and pairs of words. All numbers count as one word, and so do all names, of people or not."""
        words = [self._word(word) for word in _WORD.findall(masked)]
        return frozenset([*zip(words, strict=True), *itertools.pairwise(words)])

    def _word(self, word: str) -> str:
        word, is_capitalized = word.lower().replace("’", "'"), word.istitle()
        if word.isdigit():
            return "0"
        is_name = word.startswith("{") or (is_capitalized and word != "i" and word not in self._ordinary)
        return "{}" if is_name else word


@dataclass(frozen=True)
class Coverage:
    sentences: Sequence[frozenset[Gram]]
    costs: Sequence[int]
    """Each sentence's length in words."""

    def choose(self, covered: Iterable[Gram]) -> Iterator[int]:
        """Best first, until nothing more can be gained.

        A sentence's gain only ever falls, so an old gain is a bound, and only the top of the heap is scored again.
        """
        counts = Counter(itertools.chain(*self.sentences))
        worth = {gram: math.sqrt(count) * (_PAIR_WEIGHT if len(gram) > 1 else 1) for gram, count in counts.items()}
        worth |= dict.fromkeys(covered, 0.0)

        def entry(index: int) -> tuple[float, int]:
            return -math.fsum(map(worth.__getitem__, self.sentences[index])) / (self.costs[index] + _ROW_COST), index

        heap = sorted(map(entry, range(len(self.sentences))))
        while heap and heap[0][0] < 0:
            if (fresh := entry(heap[0][1])) != heap[0]:
                heapq.heapreplace(heap, fresh)
                continue
            index = heapq.heappop(heap)[1]
            worth |= dict.fromkeys(self.sentences[index], 0.0)
            yield index

    def share(self, covered: Collection[Gram], length: int) -> float:
        """Of the corpus's words, or of its pairs of words."""
        found = [gram in covered for grams in self.sentences for gram in grams if len(gram) == length]
        return sum(found) / max(len(found), 1)

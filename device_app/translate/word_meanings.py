"""Whether a word is answered by one on the other side, by a table of the corpus's word alignments."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

LIGHT = "*"
"""First among a word's meanings: it is grammar, and needs no answer."""
_LONGEST_ENDING = 4
_SHORTEST_STEM = 3


def stems(word: str) -> list[str]:
    """The word, and what is left of it without each possible ending, longest first."""
    cuts = range(1, _LONGEST_ENDING + 1)
    return [word, *(word[:-cut] for cut in cuts if len(word) - cut >= max(_SHORTEST_STEM, cut))]


@dataclass(frozen=True)
class WordMeanings:
    """A table gives a word's meanings as one string with spaces, which takes a third of the memory of a list."""

    ours: Mapping[str, str]
    theirs: Mapping[str, str]

    def unanswered(self, words: Collection[str], others: Collection[str]) -> list[str]:
        """Those of `words` that are not grammar, and that no word of `others` translates in either table."""
        their_stems = {stem for other in others for stem in stems(other)}
        their_meanings = {
            meaning
            for other in others
            for meaning in _meanings(self.theirs, other)
            if not _is_light(self.ours, meaning)
        }
        return [
            word
            for word in words
            if not self._is_grammar(word) and word not in others and their_meanings.isdisjoint(stems(word))
            if not any(
                meaning in their_stems and not _is_light(self.theirs, meaning) for meaning in _meanings(self.ours, word)
            )
        ]

    def _is_grammar(self, word: str) -> bool:
        """Also a rarer form, such as a colloquial one, whose usual translation is grammar."""
        usual = self.ours.get(word, "").partition(" ")[0]
        return _is_light(self.ours, word) or _is_light(self.theirs, usual)


def _meanings(table: Mapping[str, str], word: str) -> Sequence[str]:
    return next((table[stem].split() for stem in stems(word) if stem in table), ())


def _is_light(table: Mapping[str, str], word: str) -> bool:
    return word == LIGHT or table.get(word, "").startswith(LIGHT)

"""Whether a word is answered by one on the other side, by a table of the corpus's word alignments."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

LIGHT = "*"
"""First among a word's meanings: it is grammar, and needs no answer."""
_LONGEST_ENDING = 4
_SHORTEST_STEM = 3
_MAIN_SENSES = 2
_Ranked = Sequence[tuple[str, float]]


def stems(word: str) -> list[str]:
    """The word, and what is left of it without each possible ending, longest first."""
    cuts = range(1, _LONGEST_ENDING + 1)
    return [word, *(word[:-cut] for cut in cuts if len(word) - cut >= max(_SHORTEST_STEM, cut))]


@dataclass(frozen=True)
class WordMeanings:
    """A table gives a word's meanings as one string with spaces."""

    ours: Mapping[str, str]
    theirs: Mapping[str, str]

    def doubts(self, words: Collection[str], others: Collection[str]) -> dict[str, float]:
        """For each of `words` that is not grammar: from 0 if one of `others` translates it, to 1 if none can.

        A rare word's table holds its neighbours too, so a meaning counts for less the further down it is listed.
        """
        answers = [(set(stems(other)), _ranked(self.theirs, other, self.ours)) for other in set(others)]
        doubts = {}
        for word in (word for word in words if not self.is_grammar(word)):
            forms, meanings = set(stems(word)), _ranked(self.ours, word, self.theirs)
            support = (_weight(meanings, theirs) + _weight(back, forms) for theirs, back in answers)
            doubts[word] = 0.0 if word in others else max(0.0, 1 - max(support, default=0.0))
        return doubts

    def senses(self, word: str) -> set[str]:
        """Its likeliest translations. Two words that share one mean much the same."""
        return {meaning for meaning, _ in _ranked(self.ours, word, self.theirs)[:_MAIN_SENSES]}

    def is_grammar(self, word: str) -> bool:
        """Also a rarer form, such as a colloquial one, whose usual translation is grammar."""
        usual = self.ours.get(word, "").partition(" ")[0]
        return _is_light(self.ours, word) or _is_light(self.theirs, usual)


def _ranked(table: Mapping[str, str], word: str, other_table: Mapping[str, str]) -> _Ranked:
    listed = next((table[stem] for stem in stems(word) if stem in table), "").removeprefix(LIGHT).split()
    return [(meaning, 1 / rank) for rank, meaning in enumerate(listed, 1) if not _is_light(other_table, meaning)]


def _weight(meanings: _Ranked, forms: Collection[str]) -> float:
    return next((weight for meaning, weight in meanings if meaning in forms), 0.0)


def _is_light(table: Mapping[str, str], word: str) -> bool:
    return word == LIGHT or table.get(word, "").startswith(LIGHT)

"""Checks that the things spoken of arrive, with their owners: a fever is not a cough, nor my card the card."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from device_app.check.sample import Sample
from device_app.language import Language
from device_app.language.affixes import Affixes, Split
from device_app.language.words import Words

Topic = tuple[str, str]
"""A group and one of its values: ("symptom", "fever")."""

_LONGEST_ENTRY = 4
_SHORTEST_STEM = 2
_SHORTEST_IN_COMPOUND = 3
_STEM = "§"
_NOBODY = "none"
_SPEAKER = frozenset({"i", "we"})
_LANGUAGES_KEPT = 4


class Weight(IntEnum):
    ANSWERS = 0
    """It often means something else, so it only answers for the other text."""
    KEPT = 1
    """It may be left unsaid, but not exchanged for another of its group."""
    NEEDED = 2


_MARKS = {"?": Weight.ANSWERS, "!": Weight.NEEDED}


@dataclass(frozen=True)
class Found:
    topics: frozenset[Topic]
    weight: Weight
    split: Split
    start: int
    end: int


class Topics:
    """One language's `[meaning.topics]`."""

    def __init__(self, language: Language) -> None:
        rules, self._spelling = language.rules, language.spelling
        self._topics: dict[str, set[Topic]] = defaultdict(set)
        self._weights: dict[str, Weight] = defaultdict(lambda: Weight.ANSWERS)
        for group in rules.get("meaning.topics", {}):
            for value, entries in rules.lists(f"meaning.topics.{group}").items():
                for marked in entries:
                    entry = self._spelling.entry(language.words(marked.rstrip("?!")).words)
                    self._topics[entry].add((group, value))
                    self._weights[entry] = max(self._weights[entry], _MARKS.get(marked[-1], Weight.KEPT))
        self.known = frozenset[Topic]().union(*self._topics.values())
        self._affixes = Affixes(rules, sorted(dict.fromkeys(rules.words("meaning.topic_endings")), key=len))
        self._owners = {owner: rules.compile(source) for owner, source in rules.get("meaning.owners", {}).items()}

    def find(self, words: Words) -> list[Found]:
        """Where a word can be read in several ways, the longest entry has its weight and the rest only answer."""
        matches = []
        for start in range(len(words)):
            for end in range(start + 1, min(start + _LONGEST_ENTRY, len(words)) + 1):
                matches += [(start, end, split) for split in self._entries(words.words[start:end])]
                if words.pauses[end]:
                    break
        found: list[Found] = []
        for start, end, split in sorted(matches, key=lambda match: match[0] - match[1]):
            entry = split.stem
            around = [other for other in found if other.start <= start and end <= other.end]
            if any(other.topics >= self._topics[entry] for other in around):
                continue
            conjugated = not entry.endswith(words.words[end - 1]) and self._spelling.verb(words.words[end - 1])
            weight = Weight.ANSWERS if around or conjugated else self._weights[entry]
            found.append(Found(frozenset(self._topics[entry]), weight, split, start, end))
        return found

    def in_compounds(self, words: Words) -> Iterator[Topic]:
        """Where spaces are loose, a word may begin with an entry, and so answer for it."""
        for word in words.words if self._spelling.loose_spaces else ():
            for size in range(_SHORTEST_IN_COMPOUND, len(word)):
                yield from self._topics.get(word[:size], ())

    def owners(self, words: Words, found: Found) -> frozenset[str]:
        """Whose it is, by patterns that see the entry as `§`, with its affixes still on it."""
        word = f"{found.split.prefix}{_STEM}{found.split.ending}"
        text = f"{words.between(0, found.start)} {word} {words.between(found.end, len(words))}".strip()
        return frozenset(owner for owner, pattern in self._owners.items() if pattern.search(text))

    def _entries(self, words: tuple[str, ...]) -> Iterator[Split]:
        room = max(len(words[-1]) - _SHORTEST_STEM, 0)
        splits = self._affixes.splits(self._spelling.entry(words))
        return (split for split in splits if split.stem in self._topics and len(split.ending) <= room)


topics_of = lru_cache(_LANGUAGES_KEPT)(Topics)


def topic_faults(source: Sample, translation: Sample) -> Iterator[str]:
    """Only topics that both languages list are compared, so a new language may list few or none."""
    our_list, their_list = topics_of(source.language), topics_of(translation.language)
    ours, theirs = our_list.find(source.words), their_list.find(translation.words)
    lost = _unanswered(ours, theirs, their_list, translation.words)
    added = _unanswered(theirs, ours, our_list, source.words)
    swaps = [(old, new) for old in lost for new in added if _groups(old) & _groups(new)]
    yield from (f"'{_name(old)}' became '{_name(new)}'" for old, new in swaps)
    for unanswered, fate in ((lost, "lost"), (added, "added")) if not swaps else ():
        yield from (f"'{_name(found)}' was {fate}" for found in unanswered if found.weight is Weight.NEEDED)
    for found in ours:
        partners = [other for other in theirs if other.topics & found.topics]
        if len(partners) != 1 or sum(bool(other.topics & partners[0].topics) for other in ours) != 1:
            continue
        if min(found.weight, partners[0].weight) > Weight.ANSWERS and _owner_changed(
            our_list.owners(source.words, found), their_list.owners(translation.words, partners[0])
        ):
            yield f"the owner of '{min(found.topics & partners[0].topics)[1]}' changed"


def _unanswered(sample: list[Found], other: list[Found], other_list: Topics, other_words: Words) -> list[Found]:
    answers = frozenset(other_list.in_compounds(other_words)).union(*(found.topics for found in other))
    weighty = (found for found in sample if found.weight > Weight.ANSWERS and found.topics <= other_list.known)
    return [found for found in weighty if not found.topics & answers]


def _owner_changed(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    """ "Your passport" may be "the passport", and "the pain" may be "my pain"; "my card" is not "the card"."""
    if not ours or not theirs or ours & theirs:
        return False
    return ours <= _SPEAKER if _NOBODY in theirs else _NOBODY not in ours


def _groups(found: Found) -> set[str]:
    return {group for group, _ in found.topics}


def _name(found: Found) -> str:
    return min(found.topics)[1]

"""Finds the features of a text that a translation must keep."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from device_app.language.affixes import Affixes
from device_app.language.inflection import Verb
from device_app.language.numbers import Numbers, digits_of
from device_app.language.paraphrase import LONGEST_ENTRY
from device_app.language.rules import Pattern, Rules
from device_app.language.spelling import Spelling
from device_app.language.tables import expand_choices, read_table
from device_app.language.words import Words

NUMBER = "number"
NEGATION = "negation"
TRIP = "trip"
"""The kind of "from" and "to"."""
SPEAKER = "person", "i"
SPEAKER_AS_SUBJECT = "subject", "i"
OTHER_AS_SUBJECT = "subject", "other"
_UNSURE = "?"
_Labelled = tuple[int, int, Sequence[str]]


@dataclass(frozen=True)
class Mention:
    kind: str
    values: frozenset[str]
    """More than one where the word is ambiguous."""
    sure: bool
    """An unsure mention can answer for one in the other text, and needs no answer itself."""
    start: int
    end: int


class Meaning:
    """A label is `kind:value`, or a bare `kind`, with `?` after it where the words may mean something else."""

    def __init__(self, rules: Rules, spelling: Spelling, numbers: Numbers) -> None:
        self._spelling = spelling
        self._numbers = numbers
        self._unsure_numbers = rules.pattern("numbers.unsure")
        self._idioms = rules.pattern("meaning.idioms")
        self._patterns = _named_patterns(rules, "meaning.patterns")
        self._guesses = _named_patterns(rules, "meaning.guesses")
        self.slips = _named_patterns(rules, "meaning.slips")
        """What no good sentence holds, each with its name."""
        self._twins = _named_patterns(rules, "meaning.twins")
        self._careless_twins = _named_patterns(rules, "meaning.careless_twins")
        self._careful_letters = frozenset(rules.get("meaning.careful_letters", ""))
        self._endings = rules.words("meaning.endings")
        self._affixes = Affixes(rules, self._endings)
        self._inflected = frozenset(rules.words("meaning.inflected"))
        self._table: dict[str, list[str]] = {}
        for kind, file in rules.get("meaning.terms", {}).items():
            self._add_terms(kind, rules.folder / file)
        for label, entries in rules.lists("meaning.words").items():
            self._add(label, entries)

    def surely_has(self, words: Words, feature: tuple[str, str]) -> bool:
        kind, value = feature
        return any(found.sure and found.kind == kind and found.values == {value} for found in self.mentions(words))

    def mentions(self, words: Words) -> list[Mention]:
        """In order. Within a kind, a longer match hides those inside it; the first source says if it is sure."""
        labelled: dict[tuple[str, int, int], list[str]] = {}
        for source in (self._from_numbers, self._from_verbs, self._from_patterns, self._from_table):
            fresh = defaultdict(list)
            for start, end, labels in source(words):
                for label in labels:
                    fresh[_kind(label), start, end].append(label)
            for span, labels in fresh.items():
                if labelled.setdefault(span, labels) is not labels and labelled[span][0].endswith(_UNSURE):
                    labelled[span] += labels
        idiomatic = {place for start, end, _ in words.find(self._idioms) for place in range(start, end)}
        covered: set[tuple[str, int]] = set()
        mentions = []
        for (kind, start, end), labels in sorted(labelled.items(), key=lambda item: item[0][1] - item[0][2]):
            places = {(kind, place) for place in range(start, end)}
            if not places <= covered:
                covered |= places
                sure = start not in idiomatic and not labels[0].endswith(_UNSURE)
                values = frozenset(label.rstrip(_UNSURE).partition(":")[2] for label in labels)
                mentions.append(Mention(kind, values, sure, start, end))
        return sorted(mentions, key=lambda mention: mention.start)

    def twins(self, text: str) -> list[tuple[str, str]]:
        """Each word that may stand for another, with both senses."""
        twins = self._twins + self._careless_twins if self._careful_letters.isdisjoint(text) else self._twins
        words = self._spelling.words(text)
        return [(found[0], senses) for senses, pattern in twins for _, _, found in words.find(pattern)]

    def _from_numbers(self, words: Words) -> Iterator[_Labelled]:
        numbers = self._numbers.find(words)
        unsure = {(start, end) for start, end, _ in words.find(self._unsure_numbers)} if numbers else set()
        for number in numbers:
            doubt = _UNSURE if (number.start, number.end) in unsure else ""
            yield number.start, number.end, [f"{NUMBER}:{number.digits}{doubt}"]
        for place, word in enumerate(words.words):
            if fraction := self._numbers.fractions.get(word):
                yield place, place + 1, [f"{NUMBER}:{digits_of(fraction)}"]

    def _from_verbs(self, words: Words) -> Iterator[_Labelled]:
        for place, word in enumerate(words.words):
            if verb := self._verb(word):
                yield place, place + 1, verb.labels

    def _verb(self, word: str) -> Verb | None:
        return None if word in self._spelling.homographs else self._spelling.verb(word)

    def _from_patterns(self, words: Words) -> Iterator[_Labelled]:
        for labels, pattern in self._patterns:
            yield from ((start, end, labels.split()) for start, end, _ in words.find(pattern))
        for labels, pattern in self._guesses:
            found = words.find(pattern)
            yield from ((start, end, labels.split()) for start, end, _ in found if not self._verb(words.words[start]))
        for place, word in enumerate(words.words):
            if word in self._spelling.homographs and (verb := self._spelling.verb(word)):
                yield place, place + 1, [label.rstrip(_UNSURE) + _UNSURE for label in verb.labels]

    def _from_table(self, words: Words) -> Iterator[_Labelled]:
        for start in range(len(words)):
            for end in range(start + 1, min(start + LONGEST_ENTRY, len(words)) + 1):
                entry = self._spelling.entry(words.words[start:end])
                ends_in_word = end == start + 1 or words.words[end - 1] not in self._endings
                if labels := self._table.get(entry) or (ends_in_word and self._without_affixes(entry)):
                    yield start, end, labels
                if words.pauses[end]:
                    break

    def _without_affixes(self, entry: str) -> list[str]:
        stems = (split.stem for split in self._affixes.splits(entry))
        labels = next((self._table[stem] for stem in stems if stem in self._table), [])
        return [label for label in labels if _kind(label) in self._inflected]

    def _add(self, labels: str, entries: list[str]) -> None:
        for entry in filter(None, entries):
            self._table.setdefault(self._spelling.entry(self._spelling.words(entry).words), []).extend(labels.split())

    def _add_terms(self, kind: str, path: Path) -> None:
        """The values of a slot type, each its own feature."""
        for _, row in read_table(path, ("id", "text")) if path.exists() else ():
            for wording in (row["text"], *row.get("variants", "").split("|")) if not row.get("form") else ():
                self._add(f"{kind}:{row['id']}", expand_choices(wording))


def _named_patterns(rules: Rules, key: str) -> list[tuple[str, Pattern]]:
    return [(name, rules.compile(source)) for name, source in rules.get(key, {}).items()]


def _kind(label: str) -> str:
    return label.rstrip(_UNSURE).partition(":")[0]

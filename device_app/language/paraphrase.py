"""Reduces words to the symbols that carry their meaning.

A wording in the phrasebook gets one row of symbols. What was heard gets a lattice of every row that it could stand for,
so an ambiguous word is settled by which row the phrasebook knows.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum

from device_app.language.numbers import Number, Numbers
from device_app.language.rules import Rules, rewrite
from device_app.language.spelling import Spelling
from device_app.language.words import Words

LONGEST_ENTRY = 5


class Place(Enum):
    ANYWHERE = "light"
    OPENING = "opening"
    CLOSING = "closing"


@dataclass(frozen=True, slots=True)
class Step:
    end: int
    symbol: str
    """Empty where the words can be left out."""
    changed: tuple[str, ...] = ()
    """The words that the symbol drops or replaces. Of two wordings with one meaning, they tell the nearer."""
    place: Place = Place.ANYWHERE
    number: Number | None = None
    rare: bool = False
    """A number that is more often an ordinary word."""


@dataclass(frozen=True)
class Lattice:
    words: Words
    steps: Mapping[int, Sequence[Step]]
    """By the node they leave. Node n lies before word n; nodes past the last word lie inside a word that was split."""
    numbers: Mapping[int, Number]
    """At full length, by their first word."""


class Paraphrase:
    def __init__(self, rules: Rules, spelling: Spelling, numbers: Numbers) -> None:
        self._spelling = spelling
        self._numbers = numbers
        self._rewrites = rules.rewrites("paraphrase.rewrites")
        self._alternatives = rules.rewrites("paraphrase.alternatives")
        self._droppable = {place: rules.pattern(f"paraphrase.{place.value}") for place in Place}
        self._rare_numbers = rules.pattern("numbers.unsure")
        self._fixed_order = rules.pattern("paraphrase.fixed_order")
        self.movable_slots = frozenset(rules.words("paraphrase.movable_slots"))
        self.ordinal_slots = frozenset(rules.words("numbers.ordinal_slots"))
        self.zeros = frozenset(rules.words("numbers.zeros"))
        self._clashes = [[frozenset(side.split()) for side in pair] for pair in rules.get("paraphrase.clashes", [])]
        self._table: dict[str, str] = {}
        for symbol, others in rules.lists("paraphrase.synonyms").items():
            self._table |= {self._entry(entry): self._entry(symbol).replace(" ", "") for entry in (symbol, *others)}
        self.movable = self._symbols(rules.words("paraphrase.movable"))
        self.leads = self._symbols(rules.words("paraphrase.leads"))

    def reword(self, words: Words) -> Words:
        text = rewrite(words.text, self._rewrites)
        return words if text == words.text else Words.of(text)

    def keeps_order(self, words: Words) -> bool:
        """Whether moving a word could attach it to something else."""
        return bool(self._fixed_order.search(words.between(0, len(words))))

    def clash(self, changed: frozenset[str], other: frozenset[str]) -> bool:
        """Each may be left out, but one cannot stand for the other: "the tablets" and "any tablets"."""
        ours, theirs = changed - other, other - changed
        return any(
            (ours & left and theirs & right) or (ours & right and theirs & left) for left, right in self._clashes
        )

    def row(self, words: Words, whole_clause: bool = True) -> list[Step]:
        """The one path through a wording."""
        steps = self._steps(words, self._numbers.find(words))
        row: list[Step] = []
        place = 0
        while place < len(words):
            allowed = {
                Place.ANYWHERE: True,
                Place.OPENING: whole_clause and not any(step.symbol for step in row),
                Place.CLOSING: whole_clause,
            }
            options = [
                step
                for step in steps[place]
                if allowed[step.place] and not step.rare and (step.place is not Place.CLOSING or step.end == len(words))
            ]
            row.append(max(options, key=lambda step: step.end))
            place = row[-1].end
        if any(step.symbol for step in row):
            return row
        return [Step(place + 1, word) for place, word in enumerate(words.words)]

    def lattice(self, words: Words) -> Lattice:
        numbers = self._numbers.find(words)
        steps = self._steps(words, numbers)
        for number in self._numbers.other_readings(words, numbers):
            said = words.words[number.start : number.end]
            steps[number.start].append(Step(number.end, number.symbol, said[-1:], number=number))
        node = len(words)
        for start, end, other in self._other_readings(words):
            changed = words.words[start:end]
            for left, word in zip(range(len(other), 0, -1), other.words, strict=True):
                node += 1
                after = end if left == 1 else node
                steps[start].append(Step(after, self._table.get(word, word), changed))
                start = after
        return Lattice(words, steps, {number.start: number for number in numbers})

    def _steps(self, words: Words, numbers: list[Number]) -> dict[int, list[Step]]:
        """At each word, the preferred step comes first among those of one length."""
        steps: dict[int, list[Step]] = defaultdict(list)
        inside = {
            place for number in numbers if number.end > number.start + 1 for place in range(number.start, number.end)
        }
        for kind, pattern in self._droppable.items():
            for start, end, _ in words.find(pattern):
                if start not in inside and end - 1 not in inside:
                    steps[start].append(Step(end, "", words.words[start:end], kind))
        rare = {(start, end) for start, end, _ in words.find(self._rare_numbers)} if numbers else set()
        for number in numbers:
            step = Step(number.end, number.symbol, number=number, rare=(number.start, number.end) in rare)
            steps[number.start].append(step)
        for start, word in enumerate(words.words):
            for end in range(start + 1, min(start + LONGEST_ENTRY, len(words)) + 1):
                said = words.words[start:end]
                if symbol := self._table.get(self._spelling.entry(said)):
                    steps[start].append(Step(end, symbol, () if symbol == "".join(said) else said))
                if words.pauses[end]:
                    break
            steps[start].append(Step(start + 1, word))
        return steps

    def _other_readings(self, words: Words) -> Iterator[tuple[int, int, Words]]:
        for pattern, new in self._alternatives:
            for start, end, found in words.find(pattern):
                yield start, end, self._spelling.respell(found.expand(new))
        for place, word in enumerate(words.words):
            if word in self._spelling.homographs and (verb := self._spelling.verb(word)) and verb.standard != word:
                yield place, place + 1, Words.of(verb.standard)

    def _entry(self, text: str) -> str:
        return self._spelling.entry(self._spelling.words(text).words)

    def _symbols(self, entries: list[str]) -> frozenset[str]:
        return frozenset(self._table.setdefault(entry, entry.replace(" ", "")) for entry in map(self._entry, entries))

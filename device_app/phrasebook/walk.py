"""Finds the wordings that start at a given word, by walking the index along the lattice of what was heard."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from device_app.language.numbers import MAX_DIGITS, Number, digits_of
from device_app.language.paraphrase import LONGEST_ENTRY, Lattice, Place, Step
from device_app.phrasebook.book import Phrasebook
from device_app.phrasebook.entries import SERIES, UNLISTED, Reading, Value
from device_app.phrasebook.index import ASIDE, PHRASE_ROOT, Entry, Index, slot_root, telling_marks
from device_app.phrasebook.wording import DIGITS, NAME, NUMBER, Slot

MAX_STEPS = 60_000
"""Far more than the longest turn takes. It bounds the time that a pathological text can cost."""
_MOST_ASIDE = 3
_LONGEST_NAME = 3
_LONGEST_NUMBER = 13


@dataclass(frozen=True, slots=True)
class Filling:
    start: int
    end: int
    value: Value
    cost: int = 0
    guessed: bool = False
    """An unlisted name, or a number that is often meant another way."""
    rare: bool = False
    number: Number | None = None


@dataclass(frozen=True, slots=True)
class Found:
    start: int
    end: int
    reading: Reading
    cost: int
    """How many words differ from the wording's own. They are all words that the rules call equal or empty."""
    guessed: bool
    rare: bool
    marks: frozenset[str]
    """Telling pauses that were heard, and that the wording lacks."""


class _State(NamedTuple):
    node: int
    key: str
    fillings: tuple[Filling, ...] = ()
    aside: tuple[tuple[str, Filling | None], ...] = ()
    changed: frozenset[str] = frozenset()
    closed: bool = False


class Walker:
    def __init__(self, book: Phrasebook, language: str, lattice: Lattice) -> None:
        self._book = book
        self._language = book.languages[language]
        self._lattice = lattice
        self._shipped, self._users = book.indexes(language)
        self._fillings: dict[tuple[str, int], list[Filling]] = {}
        self._movable_roots = [
            slot_root(kind, form)
            for kind in sorted(self._language.paraphrase.movable_slots & book.slot_values.keys())
            for form in next(iter(book.slot_values[kind].values())).texts[language]
        ]
        self._steps_left = MAX_STEPS

    @property
    def exhausted(self) -> bool:
        return self._steps_left <= 0

    def phrases(self, start: int) -> dict[int, list[Found]]:
        """By where they end."""
        words = self._lattice.words
        found: dict[int, dict[Reading, Found]] = defaultdict(dict)
        for index in (self._users, self._shipped):
            for state, entry, fillings in self._walk(index, PHRASE_ROOT, start):
                phrase = self._book.phrases.get(entry.owner)
                edited = entry.owner in self._book.edited
                if phrase is None or state.node > len(words) or edited != (index is self._users):
                    continue
                if (values := _bind(entry, fillings, phrase.slots if fillings else (), ordinals=False)) is None:
                    continue
                marks = frozenset(telling_marks(self._language, words, start, state.node))
                cost = len((state.changed | marks) ^ entry.changed) + sum(filling.cost for filling in fillings)
                guessed, rare = any(item.guessed for item in fillings), any(item.rare for item in fillings)
                new = Found(start, state.node, Reading(phrase, values), cost, guessed, rare, marks - entry.changed)
                known = found[state.node].setdefault(new.reading, new)
                found[state.node][new.reading] = min(known, new, key=lambda item: (len(item.marks), item.cost))
        return {end: list(by_reading.values()) for end, by_reading in found.items()}

    def movable_beside(self, place: int) -> bool:
        """Whether a time or another movable word starts or ends here, where it could belong to either clause."""
        nodes = range(max(0, place - LONGEST_ENTRY), place + 1)
        return any(place in (node, movable[0]) for node in nodes for movable in self._movables(node))

    def _walk(self, index: Index, root: str, start: int) -> Iterator[tuple[_State, Entry, tuple[Filling, ...]]]:
        stack, seen = [_State(start, root)] if index.lines else [], set()
        while stack and not self.exhausted:
            state = stack.pop()
            if state in seen:
                continue
            seen.add(state)
            self._steps_left -= 1
            if state.key != root:
                aside = sorted(state.aside, key=lambda unit: unit[0])
                fillings = state.fillings + tuple(filling for _, filling in aside if filling)
                for entry in index.entries(state.key + "".join(symbol for symbol, _ in aside)):
                    if not self._language.paraphrase.clash(state.changed, entry.changed):
                        yield state, entry, fillings
            stack += self._next(index, root, state)

    def _next(self, index: Index, root: str, state: _State) -> Iterator[_State]:
        is_phrase, fresh = root == PHRASE_ROOT, state.key == root and not state.aside
        for step in self._lattice.steps.get(state.node, ()):
            changed = state.changed.union(step.changed) if step.changed else state.changed
            if not step.symbol:
                if step.place is Place.ANYWHERE or (is_phrase and fresh == (step.place is Place.OPENING)):
                    yield state._replace(
                        node=step.end, changed=changed, closed=state.closed or step.place is Place.CLOSING
                    )
            elif not state.closed and index.continues(state.key + step.symbol):
                yield _State(step.end, state.key + step.symbol, state.fillings, state.aside, changed)
        if state.closed or state.node not in self._lattice.steps:
            return
        for token in index.slots_after(state.key):
            for filling in self.fillings(token, state.node):
                yield _State(filling.end, state.key + token, (*state.fillings, filling), state.aside, state.changed)
        if is_phrase and len(state.aside) < _MOST_ASIDE:
            for end, symbol, moved, words in self._movables(state.node):
                yield state._replace(
                    node=end, aside=(*state.aside, (ASIDE + symbol, moved)), changed=state.changed.union(words)
                )

    def _movables(self, node: int, led: bool = False) -> Iterator[tuple[int, str, Filling | None, tuple[str, ...]]]:
        paraphrase = self._language.paraphrase
        for step in self._lattice.steps.get(node, ()):
            if step.symbol in paraphrase.movable:
                yield step.end, step.symbol, None, step.changed
            if step.symbol in paraphrase.leads and not led:
                for end, symbol, filling, changed in self._movables(step.end, led=True):
                    yield end, step.symbol + symbol, filling, step.changed + changed
        for root in self._movable_roots:
            yield from ((filling.end, root, filling, ()) for filling in self.fillings(root, node))

    def fillings(self, token: str, node: int) -> list[Filling]:
        if (token, node) not in self._fillings:
            kind = token[1 : token.index(":")]
            builtin = {NUMBER: self._numbers, DIGITS: self._digits, NAME: self._names}.get(kind)
            self._fillings[token, node] = (
                list(builtin(node)) if builtin else _plainest(list(self._listed(kind, token, node)))
            )
        return self._fillings[token, node]

    def _listed(self, kind: str, root: str, node: int) -> Iterator[Filling]:
        ordinals = kind in self._language.paraphrase.ordinal_slots
        words = self._lattice.words
        for state, entry, parts in self._walk(self._shipped, root, node):
            slots = self._book.slot_values[kind][entry.owner].slots if parts else ()
            crosses = any(
                words.ends_sentence(place) for place in range(node + 1, state.node if state.node <= len(words) else 0)
            )
            if not crosses and (values := _bind(entry, parts, slots, ordinals)) is not None:
                cost = len(state.changed ^ entry.changed) + sum(part.cost for part in parts)
                yield Filling(
                    node, state.node, Value(kind, entry.owner, values), cost, any(part.guessed for part in parts)
                )

    def _numbers(self, node: int) -> Iterator[Filling]:
        for step in self._lattice.steps.get(node, ()):
            if (number := step.number) and not _is_digit_string(number):
                yield _number_filling(node, step, number)

    def _digits(self, start: int) -> Iterator[Filling]:
        """The whole run of numbers, however it is grouped."""
        words, numbers = self._lattice.words, self._lattice.numbers
        digits, place, end = "", start, start
        while place < len(words) and len(digits) <= MAX_DIGITS and (place == start or not words.ends_sentence(place)):
            if (number := numbers.get(place)) and number.digits.isdigit() and not number.ordinal:
                digits, place = digits + number.digits, number.end
            elif words.words[place] in self._language.paraphrase.zeros:
                digits, place = digits + "0", place + 1
            elif words.words[place] == "-" and digits:
                place += 1
                continue
            else:
                break
            end = place
        if 1 < len(digits) <= MAX_DIGITS:
            yield Filling(start, end, Value(DIGITS, digits))

    def _names(self, start: int) -> Iterator[Filling]:
        series = self._name_parts(start)
        yield from series
        runs: list[tuple[Filling, ...]] = [(part,) for part in series]
        for _ in range(_LONGEST_NAME - 1):
            runs = [
                (*run, part) for run in runs if self._runs_on(run[-1].end) for part in self._name_parts(run[-1].end)
            ]
            for run in runs:
                value = Value(NAME, SERIES, tuple((str(place), part.value) for place, part in enumerate(run)))
                cost = 1 + sum(part.cost for part in run)
                yield Filling(start, run[-1].end, value, cost, any(part.guessed for part in run))

    def _runs_on(self, node: int) -> bool:
        return node < len(self._lattice.words) and not self._lattice.words.pauses[node]

    def _name_parts(self, node: int) -> list[Filling]:
        listed = list(self._listed(NAME, slot_root(NAME), node))
        words = self._lattice.words.words
        if listed or node >= len(words) or node in self._lattice.numbers:
            return listed
        word = words[node]
        is_word = self._shipped.knows(word) or self._language.spelling.verb(word)
        if is_word or len(word) < 2 or self._language.letters(word) != (len(word.replace("'", "")), 0):
            return []
        return [Filling(node, node + 1, Value(NAME, UNLISTED, heard=(self._language.code, word)), 1, guessed=True)]


def _plainest(fillings: list[Filling]) -> list[Filling]:
    """Where the list has "twice a day" itself, that is not also "{number} times a day"."""
    plain = {(filling.end, filling.cost) for filling in fillings if not filling.value.values}
    return [filling for filling in fillings if not filling.value.values or (filling.end, filling.cost) not in plain]


def _is_digit_string(number: Number) -> bool:
    return len(number.digits) > _LONGEST_NUMBER or (
        len(number.digits) > 2 and number.digits.isdigit() and number.digits[0] == "0"
    )


def _number_filling(node: int, step: Step, number: Number) -> Filling:
    return Filling(
        node, step.end, Value(NUMBER, digits_of(number.value)), len(step.changed), number.guessed, step.rare, number
    )


def _bind(
    entry: Entry, fillings: tuple[Filling, ...], slots: tuple[Slot, ...], ordinals: bool
) -> tuple[tuple[str, Value], ...] | None:
    """The slots' values by name, or None if a number does not fit its slot."""
    by_name = {slot.name: slot for slot in slots}
    for place, (name, filling) in enumerate(zip(entry.slots, fillings, strict=True)):
        if number := filling.number:
            slot = by_name[name]
            if number.ordinal and not ordinals:
                return None
            if slot.low is not None and slot.high is not None and not _in_range(number.value, slot.low, slot.high):
                return None
            # A minute may have a leading zero. In a dose it may be 0.5 with the point lost.
            if slot.low is None and number.digits.isdigit() and number.digits != filling.value.id:
                return None
            # "Two three" is not 2:03.
            before = fillings[place - 1] if place else None
            if before and before.number and before.end == filling.start and len(number.digits) < 2:
                return None
    return tuple(
        sorted(zip(entry.slots, (filling.value for filling in fillings), strict=True), key=lambda item: item[0])
    )


def _in_range(value: Decimal, low: int, high: int) -> bool:
    return low <= value <= high and value % 1 == 0

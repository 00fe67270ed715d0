"""Checks that each number arrives, and still counts the same thing."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from device_app.check.sample import Sample
from device_app.language.meaning import NUMBER, Mention
from device_app.language.numbers import digits_of

_MINUTES = {"15": "0.25", "30": "0.5"}
_SHORTEST_DIGIT_STRING = 4
_UNIT_WITHIN = 2
_TIMES = "times"


@dataclass(frozen=True)
class _Amount:
    values: frozenset[str]
    sure: bool
    units: frozenset[str]

    @property
    def name(self) -> str:
        return max(self.values, key=Decimal)


def number_faults(source: Sample, translation: Sample) -> Iterator[str]:
    strings = _digit_string(source), _digit_string(translation)
    if any(is_string for _, is_string in strings):
        if strings[0][0] != strings[1][0]:
            yield f"the digits {strings[0][0] or 'none'} became {strings[1][0] or 'none'}"
        return
    ours, theirs = _amounts(source), _amounts(translation)
    lost, added = _unanswered(ours, theirs), _unanswered(theirs, ours)
    if lost and added:
        yield f"the number {lost[0].name} became {added[0].name}"
    elif lost or added:
        yield f"the number {(lost or added)[0].name} was {'lost' if lost else 'added'}"
    elif _swapped(ours, theirs):
        yield "two numbers changed places"
    elif recounted := _recounted(ours, theirs):
        yield f"the number {recounted.name} counts something else"


def _digit_string(sample: Sample) -> tuple[str, bool]:
    """All its digits, and whether some are said as a string, which the two sides may group differently."""
    mentions = sample.mentions(NUMBER)
    run = list(mentions[:1])
    runs: list[list[Mention]] = []
    for mention in mentions[1:]:
        if not set(sample.words.words[run[-1].end : mention.start]) <= {"-", "oh"}:
            runs, run = [*runs, run], []
        run.append(mention)
    texts = [(_digits(sample, run), run) for run in [*runs, run] if len(run) > 2 or any(item.sure for item in run)]
    is_string = any(
        text.isdigit() and len(text) >= _SHORTEST_DIGIT_STRING and (len(run) > 2 or text[0] == "0")
        for text, run in texts
    )
    return "".join(text for text, _ in texts), is_string


def _digits(sample: Sample, run: list[Mention]) -> str:
    starts = {mention.start: min(mention.values) for mention in run}
    zeros = sample.language.paraphrase.zeros
    first = run[0].start
    while first and len(run) > 2 and sample.words.words[first - 1] in zeros:
        first -= 1
    places = range(first, run[-1].end)
    return "".join(starts.get(place, "0" if sample.words.words[place] in zeros else "") for place in places)


def _amounts(sample: Sample) -> list[_Amount]:
    """A half counts as a number by itself, since "two and a half hours" may arrive as "two hours and a half"."""
    amounts = []
    mentions = sample.mentions(NUMBER)
    pairs = {
        number.start: number
        for number in sample.language.numbers.other_readings(sample.words, sample.language.numbers.find(sample.words))
        if number.digits.isdigit() and not number.guessed
    }
    skip_to = 0
    for before, mention in zip([None, *mentions], mentions, strict=False):
        if mention.start < skip_to:
            continue
        values = {digits_of(Decimal(value)) for value in mention.values}
        if pair := pairs.get(mention.start):
            values, skip_to = {pair.digits}, pair.end
        units = frozenset().union(*(unit.values for unit in _units_after(sample, mention)))
        if before and 0 <= mention.start - before.end <= 1:
            values |= {_MINUTES[value] for value in values if value in _MINUTES}
        if len(values) == 1 and (value := Decimal(min(values))) > 1 and value % 1 == Decimal("0.5"):
            amounts += [_Amount(frozenset({digits_of(part)}), mention.sure, units) for part in divmod(value, 1)]
        else:
            amounts.append(_Amount(frozenset(values), mention.sure, units))
    return amounts


def _units_after(sample: Sample, number: Mention) -> list[Mention]:
    """The nearest, if no pause or other number comes first. "Twice" is its own unit."""
    units = [unit for kind in ("unit", "count") for unit in sample.mentions(kind)]
    stops = {mention.start for mention in sample.sure(NUMBER)}
    for place in (number.start, *range(number.end, number.end + _UNIT_WITHIN)):
        if place > number.start and (place in stops or sample.words.breaks(place)):
            break
        if here := [unit for unit in units if unit.start == place and (place > number.start or unit.kind == "count")]:
            return here
    return []


def _unanswered(amounts: list[_Amount], answers: list[_Amount]) -> list[_Amount]:
    left, missing = sorted(answers, key=lambda answer: len(answer.values)), []
    for amount in sorted((amount for amount in amounts if amount.sure), key=lambda amount: len(amount.values)):
        if answer := next((answer for answer in left if answer.values & amount.values), None):
            left.remove(answer)
        else:
            missing.append(amount)
    return missing


def _recounted(ours: list[_Amount], theirs: list[_Amount]) -> _Amount | None:
    """Three times against three days, where both texts speak of days."""
    for amount in (amount for amount in ours if amount.sure and amount.units and amount.name.isdigit()):
        same = [other for other in theirs if other.values & amount.values]
        if same and all(
            other.sure and other.units and (_TIMES in other.units) != (_TIMES in amount.units) for other in same
        ):
            return amount
    return None


def _swapped(ours: list[_Amount], theirs: list[_Amount]) -> bool:
    """Two tablets three times against three tablets twice; or bare numbers, such as 120 over 80, in another order."""
    for amount in (amount for amount in ours if amount.sure and amount.units and amount.name.isdigit()):
        same_unit = [other for other in theirs if other.sure and other.units & amount.units]
        if same_unit and not any(
            other.values & amount.values for other in theirs if other.units & amount.units or not other.units
        ):
            return True
    bare = [
        [amount.name for amount in side if amount.sure and not amount.units and amount.name.isdigit()]
        for side in (ours, theirs)
    ]
    return sorted(bare[0]) == sorted(bare[1]) and bare[0] != bare[1]

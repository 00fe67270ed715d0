"""The readings that a given one is most easily mistaken for, or that would do most harm in its place."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import islice

from rapidfuzz import fuzz, process

from device_app.language import Language
from device_app.language.numbers import digits_of
from device_app.phrasebook.entries import SERIES, Reading, SlotValue, Value
from device_app.phrasebook.loader import SlotValues
from device_app.phrasebook.wording import DIGITS, NUMBER, Agreement, Slot

_Values = tuple[tuple[str, Value], ...]
_SOUND_ALIKES = 3
_OPPOSITE_IDS = {"left": "right", "right": "left", "upper": "lower", "lower": "upper"}


class Opposites:
    def __init__(self, values: SlotValues, language: Language) -> None:
        self._values = values
        self._language = language
        self._sounds: dict[str, dict[str, str]] = {}

    def of(self, reading: Reading) -> list[Reading]:
        changed = self._one_changed(reading.values, reading.phrase.slots)
        return [Reading(reading.phrase, values) for values in dict.fromkeys(changed)]

    def _one_changed(self, values: _Values, slots: tuple[Slot, ...]) -> Iterator[_Values]:
        by_name = {slot.name: slot for slot in slots}
        for place, (name, value) in enumerate(values):
            for other in self._others(value, by_name.get(name, Slot(name, value.type))):
                yield (*values[:place], (name, other), *values[place + 1 :])

    def _others(self, value: Value, slot: Slot) -> Iterator[Value]:
        if value.type == NUMBER:
            yield from (Value(NUMBER, digits) for digits in self._numbers(Decimal(value.id), slot))
        elif value.type == DIGITS:
            for place, digit in enumerate(value.id):
                other = next(self._numbers(Decimal(digit), Slot(DIGITS, DIGITS, low=0, high=9)))
                yield Value(DIGITS, value.id[:place] + other + value.id[place + 1 :])
        elif value.id == SERIES:
            yield from (Value(value.type, SERIES, values) for values in self._one_changed(value.values, ()))
        elif listed := self._values.get(value.type, {}).get(value.id):
            yield from (Value(value.type, value.id, values) for values in self._one_changed(value.values, listed.slots))
            yield from (Value(value.type, other, value.values) for other in self._siblings(listed))

    def _numbers(self, value: Decimal, slot: Slot) -> Iterator[str]:
        """The most alike in sound, of those that differ in one digit, in a zero, or as thirteen and thirty do."""
        digits = digits_of(value)
        near = {
            value + 1,
            value - 1,
            value * 10,
            value / 10 if value % 10 == 0 else value,
            (value - 10) * 10,
            value / 10 + 10 if value % 10 == 0 else value,
        }
        for place in (place for place, digit in enumerate(digits) if digit.isdigit()):
            near |= {Decimal(digits[:place] + other + digits[place + 1 :]) for other in "0123456789"}
        low, high = slot.low or 0, slot.high if slot.high is not None else Decimal("Infinity")
        sounds = {
            digits_of(other): self._language.sound_key(digits_of(other))
            for other in sorted(near)
            if other != value and low <= other <= high
        }
        return iter(_most_alike(self._language.sound_key(digits), sounds))

    def _siblings(self, value: SlotValue) -> list[str]:
        """The other side, every other unit for a value with a number in it, and what sounds alike."""
        if value.type not in self._sounds:
            self._sounds[value.type] = {name: self._sound(other) for name, other in self._values[value.type].items()}
        own, slots = self._sounds[value.type][value.id], set(value.slots)
        sounds = {
            name: sound
            for name, sound in self._sounds[value.type].items()
            if sound != own and set(self._values[value.type][name].slots) == slots
        }
        mirrored = "-".join(_OPPOSITE_IDS.get(word, word) for word in value.id.split("-"))
        alike = _most_alike(own, sounds, len(sounds) if slots else _SOUND_ALIKES)
        return [mirrored, *alike] if mirrored in sounds else alike

    def _sound(self, value: SlotValue) -> str:
        parts = value.texts[self._language.code][""].shown().parts
        words = (
            part.forms[-1] if isinstance(part, Agreement) else part for part in parts if not isinstance(part, Slot)
        )
        return self._language.sound_key(" ".join(words))


def _most_alike(sound: str, others: dict[str, str], count: int = _SOUND_ALIKES) -> list[str]:
    return [name for _, _, name in islice(process.extract(sound, others, scorer=fuzz.ratio, limit=None), count)]

"""Phrases with their slots filled at random."""

from random import Random

from device_app.phrasebook import Phrase, Phrasebook, Reading, Value
from device_app.phrasebook.wording import DIGITS, NUMBER, Slot

_USUAL_NUMBERS = (1, 2, 2, 3, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 20, 25, 40, 250, 500)


def sample_reading(book: Phrasebook, phrase: Phrase, random: Random) -> Reading:
    return Reading(phrase, _values(book, phrase.slots, random))


def _values(book: Phrasebook, slots: tuple[Slot, ...], random: Random) -> tuple[tuple[str, Value], ...]:
    return tuple((slot.name, _value(book, slot, random)) for slot in sorted(slots, key=lambda slot: slot.name))


def _value(book: Phrasebook, slot: Slot, random: Random) -> Value:
    if slot.type == DIGITS:
        return Value(DIGITS, "09" + "".join(random.choices("0123456789", k=9)))
    if slot.type == NUMBER:
        choices = _USUAL_NUMBERS if slot.low is None or slot.high is None else range(slot.low, slot.high + 1)
        return Value(NUMBER, str(random.choice(choices)))
    listed = random.choice(list(book.slot_values[slot.type].values()))
    return Value(slot.type, listed.id, _values(book, listed.slots, random))

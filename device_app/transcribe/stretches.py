"""Joins bursts of speech into the stretches that a recognizer hears: one voice, and no long pause."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from device_app.audio import HEARING_RATE_HZ, Samples
from device_app.hear.gate import LONGEST_S
from device_app.transcribe.bursts import Burst
from device_app.transcribe.voiceprint import Voiceprint, likeness, voiceprint

_ENDING_PAUSE_S = 0.7
_ANOTHER_VOICE = 0.45
_ENOUGH_TO_TELL_S = 0.5


@dataclass(frozen=True, eq=False)
class Stretch:
    bursts: tuple[Burst, ...]

    @property
    def start_s(self) -> float:
        return self.bursts[0].start_s

    @property
    def end_s(self) -> float:
        return self.bursts[-1].end_s

    @property
    def seconds(self) -> float:
        """Of sound, without the pauses that were cut out."""
        return sum(len(burst.samples) for burst in self.bursts) / HEARING_RATE_HZ

    @property
    def samples(self) -> Samples:
        return np.concatenate([burst.samples for burst in self.bursts])

    @cached_property
    def voice(self) -> Voiceprint:
        return _voice(self.bursts)


def find_stretches(bursts: Iterable[Burst]) -> Iterator[Stretch]:
    held: list[Burst] = []
    for burst in bursts:
        if held and burst.start_s - held[-1].end_s >= _ENDING_PAUSE_S:
            yield from _by_voice(held)
            held = []
        held.append(burst)
        while len(held) > 1 and sum(len(each.samples) for each in held) > LONGEST_S * HEARING_RATE_HZ:
            cut = max(range(1, len(held)), key=lambda place: (round(_pause_s(held, place), 3), place))
            yield from _by_voice(held[:cut])
            held = held[cut:]
    if held:
        yield from _by_voice(held)


def _by_voice(bursts: Sequence[Burst]) -> Iterator[Stretch]:
    """Cuts where an answer follows so quickly that the pause does not show it."""
    sides = {place: (_voice(bursts[:place]), _voice(bursts[place:])) for place in range(1, len(bursts))}
    changes = [
        (float(likeness(pair)[0, 1]), place)
        for place, pair in sides.items()
        if min(voice.seconds for voice in pair) >= _ENOUGH_TO_TELL_S
    ]
    alike, place = min(changes, default=(1.0, 0))
    if alike < _ANOTHER_VOICE:
        yield from _by_voice(bursts[:place])
        yield from _by_voice(bursts[place:])
    else:
        yield Stretch(tuple(bursts))


def _pause_s(bursts: Sequence[Burst], place: int) -> float:
    return bursts[place].start_s - bursts[place - 1].end_s


def _voice(bursts: Sequence[Burst]) -> Voiceprint:
    return voiceprint([burst.frames for burst in bursts])

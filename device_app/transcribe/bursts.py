"""Finds the speech in a long recording, with its times."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from device_app.audio import HEARING_RATE_HZ, Samples
from device_app.hear.gate import (
    ENDS_BELOW,
    LEAD_FRAMES,
    LONGEST_S,
    ONSET_FRAMES,
    STARTS_ABOVE,
    TAIL_FRAMES,
    SpeechDetector,
)
from device_app.neural.transformer import Floats
from device_app.transcribe.voiceprint import voice_frames

# These count the detector's frames, of 32 ms.
_PAUSE = TAIL_FRAMES + 1
_LAST_CHANCE = 125


@dataclass(frozen=True, eq=False)
class Burst:
    """Speech with no pause in it."""

    start_s: float
    end_s: float
    samples: Samples
    """With a little of the silence on each side."""

    @cached_property
    def frames(self) -> Floats:
        return voice_frames(self.samples)


def find_bursts(blocks: Iterable[Samples]) -> Iterator[Burst]:
    detector, finder = SpeechDetector(), _Finder()
    for block in blocks:
        for frame, chance in detector.feed(block):
            yield from finder.step(frame, chance)
    yield from finder.end()


class _Finder:
    def __init__(self) -> None:
        self._held: list[tuple[Samples, float]] = []
        self._dropped = 0
        """How many frames came before those that are held."""
        self._first: int | None = None
        """The first held frame of speech."""
        self._silent = 0

    def step(self, frame: Samples, chance: float) -> Iterator[Burst]:
        self._held.append((frame, chance))
        if self._first is None:
            if chance >= STARTS_ABOVE:
                self._first, self._silent = len(self._held) - 1, 0
            else:
                self._drop(len(self._held) - LEAD_FRAMES)
            return
        self._silent = self._silent + 1 if chance < ENDS_BELOW else 0
        if self._silent >= _PAUSE:
            yield from self.end()
        elif not self._silent and (len(self._held) + _PAUSE) * len(frame) > LONGEST_S * HEARING_RATE_HZ:
            yield self._cut()

    def end(self) -> Iterator[Burst]:
        if self._first is not None and (end := len(self._held) - self._silent) - self._first >= ONSET_FRAMES:
            yield self._take(self._first, end, min(end + TAIL_FRAMES, len(self._held)))
        self._first = None
        self._drop(len(self._held) - LEAD_FRAMES)

    def _cut(self) -> Burst:
        """Someone who never pauses is cut where they are quietest, which is between two words."""
        power = [np.square(frame).sum() * chance for frame, chance in self._held[-_LAST_CHANCE:]]
        end = len(self._held) - _LAST_CHANCE + int(np.convolve(power, np.ones(3), "valid").argmin()) + 2
        burst = self._take(self._first or 0, end, end)
        self._first = 0
        return burst

    def _take(self, first: int, end: int, count: int) -> Burst:
        frame_s = len(self._held[0][0]) / HEARING_RATE_HZ
        samples = np.concatenate([frame for frame, _ in self._held[:count]])
        burst = Burst((self._dropped + first) * frame_s, (self._dropped + end) * frame_s, samples)
        self._drop(count)
        return burst

    def _drop(self, count: int) -> None:
        if count > 0:
            del self._held[:count]
            self._dropped += count

"""Devices with no hardware and no threads. Time passes only when their owner says so."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from hw.events import ButtonEdge, DeviceLost, DeviceReady, Edge, Outcome, PlaybackEnded, Report, Samples
from hw.interfaces import Charge
from hw.sound.recorder import RATE_HZ, Recorder

Clock = Callable[[], float]

_BLOCK_S = 0.032


class SimulatedButton:
    def __init__(self, name: str, report: Report, clock: Clock = time.monotonic) -> None:
        self._name = name
        self._report = report
        self._clock = clock

    def press(self) -> None:
        self._send(Edge.DOWN)

    def release(self) -> None:
        self._send(Edge.UP)

    plug_in = release

    def unplug(self) -> None:
        self._send(Edge.GONE, "it was unplugged")

    def close(self) -> None:
        pass

    def _send(self, edge: Edge, reason: str = "") -> None:
        self._report(ButtonEdge(self._name, edge, self._clock(), reason))


class _Socket:
    """Where a simulated sound device is plugged in."""

    name: str
    _report: Report
    available = False

    def plug_in(self) -> None:
        if not self.available:
            self.available = True
            self._report(DeviceReady(self.name))

    def unplug(self) -> None:
        if self.available:
            self.available = False
            self._report(DeviceLost(self.name, "it was unplugged"))

    def close(self) -> None:
        self.available = False


class SimulatedMicrophone(Recorder, _Socket):
    def __init__(self, name: str, report: Report, clock: Clock = time.monotonic) -> None:
        super().__init__(name, report)
        self._clock = clock
        self.plug_in()

    def hear(self, samples: Samples, rate_hz: int = RATE_HZ) -> None:
        """Sound that ended just now."""
        now_s, size = self._clock(), round(_BLOCK_S * rate_hz)
        for start in range(0, len(samples) if self.available else 0, size):
            to_come = max(0, len(samples) - start - size)
            self._hear(samples[start : start + size], rate_hz, now_s - to_come / rate_hz)

    def unplug(self) -> None:
        self._forget()
        super().unplug()


@dataclass
class SimulatedPlayback:
    tag: int
    chunks: list[tuple[Samples, int]] = field(default_factory=list)
    """Each with its rate."""
    finished: bool = False
    played_s: float = 0.0
    outcome: Outcome | None = None

    @property
    def length_s(self) -> float:
        return sum(len(samples) / rate_hz for samples, rate_hz in self.chunks)

    def write(self, samples: Samples, rate_hz: int) -> bool:
        if self.outcome is None:
            self.chunks.append((samples, rate_hz))
        return self.outcome is None

    def finish(self) -> None:
        self.finished = True


class SimulatedOutput(_Socket):
    def __init__(self, name: str, report: Report, clock: Clock = time.monotonic) -> None:
        self.name = name
        self.volume = 1.0
        self.history: deque[SimulatedPlayback] = deque(maxlen=100)
        """The latest playbacks, ended or not."""
        self._report = report
        self._clock = clock
        self._queue: deque[SimulatedPlayback] = deque()
        self.plug_in()

    def begin(self, tag: int) -> SimulatedPlayback:
        playback = SimulatedPlayback(tag)
        self.history.append(playback)
        self._queue.append(playback)
        if not self.available:
            self._end_first(Outcome.LOST)
        return playback

    def play(self, tag: int, samples: Samples, rate_hz: int) -> None:
        playback = self.begin(tag)
        playback.write(samples, rate_hz)
        playback.finish()

    def advance(self, seconds: float = float("inf")) -> None:
        """Plays for that long; by default, all that has been written."""
        while self._queue:
            playback = self._queue[0]
            left_s = playback.length_s - playback.played_s
            playback.played_s += min(seconds, left_s)
            if seconds < left_s or not playback.finished:
                return
            seconds -= left_s
            self._end_first(Outcome.FINISHED)

    def stop(self) -> None:
        while self._queue:
            self._end_first(Outcome.STOPPED)

    def unplug(self) -> None:
        super().unplug()
        while self._queue:
            self._end_first(Outcome.LOST)

    def _end_first(self, outcome: Outcome) -> None:
        playback = self._queue.popleft()
        playback.outcome = outcome
        self._report(PlaybackEnded(self.name, playback.tag, outcome, playback.played_s, self._clock()))


@dataclass
class SimulatedBattery:
    charge: Charge | None = None

    def read(self) -> Charge | None:
        return self.charge

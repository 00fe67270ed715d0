"""The seams that real and simulated devices fit.

A device opens in the background when it is made, and tells the `Report` that it was given what happens. No method
waits for hardware, none raises because a device is missing, and any thread may call them.
"""

from dataclasses import dataclass
from typing import Protocol

from hw.events import Samples
from hw.levels import InputProblem


class Buttons(Protocol):
    """Reports a `ButtonEdge` for each of its buttons, and looks for a device that is gone until it comes back."""

    def close(self) -> None: ...


class Microphone(Protocol):
    """Always open. The last few seconds stay in memory, so a recording can begin in the past."""

    name: str

    @property
    def available(self) -> bool: ...

    @property
    def level(self) -> float:
        """For a meter: 0 at -60 dB of full scale, 1 at full scale."""

    def start(self, tag: int, since_s: float) -> None:
        """Reports `Captured` audio from the moment `since_s` on, in place of any earlier recording."""

    def stop(self) -> InputProblem | None:
        """Ends the recording, and says what was wrong with its sound."""

    def close(self) -> None: ...


class Playback(Protocol):
    def write(self, samples: Samples, rate_hz: int) -> bool:
        """Queues a chunk. False once the playback is stopped or lost, so the rest need not be made."""

    def finish(self) -> None:
        """There are no more chunks. Later playbacks wait until this is called."""


class Output(Protocol):
    """Always open. Playbacks sound in the order they were begun; on a lost output they end at once, as LOST."""

    name: str
    volume: float
    """From 0 to 1. It applies to chunks written from now on."""

    @property
    def available(self) -> bool: ...

    def begin(self, tag: int) -> Playback: ...

    def play(self, tag: int, samples: Samples, rate_hz: int) -> None:
        """A playback of one chunk."""

    def stop(self) -> None:
        """Ends every playback that was begun."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class Charge:
    percent: int
    plugged_in: bool


class Battery(Protocol):
    def read(self) -> Charge | None:
        """None where there is no battery, or it cannot be read."""

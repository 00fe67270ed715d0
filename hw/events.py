"""Everything that a device reports. Times are readings of `time.monotonic`."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]


class Edge(StrEnum):
    DOWN = "down"
    UP = "up"
    """Also sent when a button is first found, and when it comes back."""
    GONE = "gone"


@dataclass(frozen=True)
class ButtonEdge:
    """Raw and bouncy: feed it to a `GestureRecognizer`."""

    button: str
    edge: Edge
    at_s: float
    reason: str = ""
    """Why it is gone."""


@dataclass(frozen=True)
class Typed:
    key: str
    """One character, or "enter", "backspace", "escape", "tab", "up", "down", "left" or "right"."""


@dataclass(frozen=True, eq=False)
class Captured:
    """The next piece of a recording, at 16 kHz."""

    microphone: str
    tag: int
    samples: Samples
    end_s: float
    """When its last sample was heard."""


class Outcome(StrEnum):
    FINISHED = "finished"
    STOPPED = "stopped"
    LOST = "lost"


@dataclass(frozen=True)
class PlaybackEnded:
    """Sent exactly once for each playback, when its last sound has left the device."""

    output: str
    tag: int
    outcome: Outcome
    played_s: float
    at_s: float


@dataclass(frozen=True)
class DeviceLost:
    """A microphone or an output does not work. Sent once, before its playbacks end as LOST; it reopens by itself."""

    device: str
    reason: str


@dataclass(frozen=True)
class DeviceReady:
    """A microphone or an output works, for the first time or again."""

    device: str


Event = ButtonEdge | Typed | Captured | PlaybackEnded | DeviceLost | DeviceReady

Report = Callable[[Event], None]
"""Called from the drivers' threads. It must not block or call a device: a queue's `put` is right."""

"""What the state machine is told."""

import math
from dataclasses import dataclass
from enum import StrEnum

from device_app.conversation.values import Party, Script
from device_app.turn import TurnResult
from hw.events import DeviceLost, DeviceReady, PlaybackEnded
from hw.gestures import Gesture
from hw.interfaces import Charge
from hw.levels import InputProblem


class Command(StrEnum):
    """A key's order. Whoever gives one can see the screen."""

    ACCEPT = "accept"
    CANCEL = "cancel"
    NEXT = "next"
    REPEAT = "repeat"
    MENU = "menu"
    WARNING = "warning"


@dataclass(frozen=True)
class TalkKey:
    speaker: Party
    down: bool
    at_s: float


@dataclass(frozen=True)
class Sentence:
    """Typed, not spoken."""

    speaker: Party
    text: str


@dataclass(frozen=True)
class Voice:
    """What a recording holds so far."""

    turn_id: int
    until_s: float
    started: bool = False
    speaking: bool = False
    silence_s: float = 0.0
    muted: bool = False
    onset_s: float = math.inf
    """When speech was first noticed, which is about 0.1 s after it began."""


@dataclass(frozen=True)
class Translated:
    result: TurnResult
    problem: InputProblem | None = None


@dataclass(frozen=True)
class Failed:
    """A stage raised an exception: in a turn, in a playback, or, with neither id, somewhere else."""

    turn_id: int | None = None
    tag: int | None = None
    damaged: bool = False
    """A model's file is at fault."""


@dataclass(frozen=True)
class Stalled:
    """The models hang, and the program is about to end."""


@dataclass(frozen=True)
class Loaded:
    script: Script
    damaged: bool = False
    """Some model could not be loaded; the others work."""


@dataclass(frozen=True)
class Revised:
    """The user's phrases have changed under a running conversation."""

    script: Script


@dataclass(frozen=True)
class SwitchFailed:
    pass


@dataclass(frozen=True)
class BatteryRead:
    charge: Charge | None


@dataclass(frozen=True)
class Resumed:
    asleep_s: float


@dataclass(frozen=True)
class Notice:
    """A listener has something to tell one of the parties."""

    prompt_id: str
    to: Party = Party.OPERATOR
    requested: bool = False


@dataclass(frozen=True)
class Tick:
    """The machine's deadline has come."""


Control = Gesture | Command | TalkKey | Sentence
Work = Voice | Translated | Failed | Stalled | Loaded | Revised | SwitchFailed
Surroundings = PlaybackEnded | DeviceLost | DeviceReady | BatteryRead | Resumed | Notice | Tick
Event = Control | Work | Surroundings

"""The phases that a conversation is in, one at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

from device_app.conversation.events import Voice
from device_app.conversation.values import Line, Party
from device_app.turn import Candidate, TurnResult


@dataclass(eq=False)
class Choice:
    """A result whose speaker is asked to approve one of its candidates."""

    result: TurnResult
    candidates: tuple[Candidate, ...]
    index: int = 0
    automatic: bool = False
    """It is passed on unless it is stopped."""
    heard: bool = False
    """The read-back was played to its end."""
    asked_twice: bool = False

    @property
    def candidate(self) -> Candidate:
        return self.candidates[self.index]


@dataclass(eq=False)
class Turn:
    id: int
    speaker: Party
    check: Choice | None = None
    """What the respondent is answering yes or no to."""
    held: bool = False
    typed: bool = False
    truncated: bool = False
    overlapped: bool = False
    """It began while the device was still speaking, so its first word may be missing."""


class Silent(Enum):
    """What a turn stands for if nobody speaks in it."""

    NOTHING = auto()
    BACK = auto()
    """Cancel what is pending, or else repeat."""
    MENU = auto()
    WARNING = auto()


@dataclass(eq=False)
class Loading:
    then: Callable[[], None] | None = None


@dataclass(eq=False)
class Rest:
    pass


@dataclass(eq=False)
class Cueing:
    """The respondent is spoken to, and listened to after that."""

    check: Choice | None = None


@dataclass(eq=False)
class Listening:
    turn: Turn
    microphone: str
    opened_s: float
    since_s: float
    voice: Voice
    before: "Phase"
    """What it pushed aside, which a silent hold acts on."""
    by_key: bool = False
    silent: Silent = Silent.NOTHING
    interrupted: bool = False
    released_s: float | None = None


@dataclass(eq=False)
class Working:
    turn: Turn
    since_s: float


@dataclass(eq=False)
class Confirming:
    choice: Choice


@dataclass(frozen=True)
class Item:
    label: Line
    choose: Callable[[], None]


@dataclass(eq=False)
class Menu:
    items: tuple[Item, ...]
    by_key: bool = False
    """It is read from the screen, so it does not move on by itself."""
    index: int = 0


Phase = Loading | Rest | Cueing | Listening | Working | Confirming | Menu


@dataclass(frozen=True)
class Press:
    """A button is down, or its taps are still being counted."""

    button: str
    phase: Phase
    """The one that the operator was answering. A tap never acts on a later one."""
    interrupted: bool
    """It stopped the device's speech."""

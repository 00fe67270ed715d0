"""What the state machine asks for and makes known. The runner obeys; every listener sees all of it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from device_app.config import Confirmation
from device_app.conversation.values import Exchange, Line, Party, Script
from device_app.turn import Candidate, Context, TurnResult, Utterance
from hw.events import Outcome


@dataclass(frozen=True)
class StartRecording:
    turn_id: int
    microphone: str
    since_s: float
    language: str
    context: Context


@dataclass(frozen=True)
class StopRecording:
    turn_id: int
    translate: bool
    released_s: float


@dataclass(frozen=True)
class TranslateText:
    turn_id: int
    text: str
    language: str
    context: Context


@dataclass(frozen=True)
class Say:
    tag: int
    """0 for a signal whose end nobody waits for."""
    output: str | None
    """None if it may not be sounded, or cannot be. A screen still shows it."""
    line: Line


@dataclass(frozen=True)
class Hush:
    """Stop every output."""


@dataclass(frozen=True)
class SetVolume:
    output: str
    volume: float


@dataclass(frozen=True)
class SwitchPack:
    pair: str


@dataclass(frozen=True)
class LetGo:
    """The turn of a key that is still down is over."""


@dataclass(frozen=True)
class Ready:
    script: Script


@dataclass(frozen=True)
class Heard:
    speaker: Party
    result: TurnResult


@dataclass(frozen=True)
class Exchanged:
    """A translation has ended, one way or another."""

    exchange: Exchange
    outcome: Outcome


@dataclass(frozen=True)
class Announced:
    """The respondent has been told that a record is kept."""


@dataclass(frozen=True)
class SaveTurn:
    result: TurnResult
    exchange: Exchange | None


@dataclass(frozen=True)
class Forget:
    """The conversation is over: nothing about it may stay in memory."""


class Activity(StrEnum):
    LOADING = "loading"
    READY = "ready"
    SPEAKING = "speaking"
    LISTENING = "listening"
    WORKING = "working"
    CONFIRMING = "confirming"
    CHECKING = "checking"
    MENU = "menu"


@dataclass(frozen=True)
class Status:
    """Sent whenever any of it changes."""

    activity: Activity = Activity.LOADING
    speaker: Party | None = None
    candidates: tuple[Candidate, ...] = ()
    menu: tuple[str, ...] = ()
    index: int = 0
    """Into `candidates` or `menu`."""
    confirmation: Confirmation = Confirmation.WHEN_UNSURE
    threshold: float = 0.0
    female_addressee: bool = False
    quiet: bool = False
    lost: tuple[str, ...] = ()
    not_asked: str = ""
    """The next question of the interview plan."""


Action = (
    StartRecording
    | StopRecording
    | TranslateText
    | Say
    | Hush
    | SetVolume
    | SwitchPack
    | LetGo
    | Ready
    | Heard
    | Exchanged
    | Announced
    | SaveTurn
    | Forget
    | Status
)


@dataclass(frozen=True)
class FirstSound:
    """From the runner: a translation's first chunk has been handed to its output."""

    turn_id: int
    at_s: float
    released_s: float | None
    """When its speaker finished; None if it waited for a confirmation, or is a repeat or the warning."""


@dataclass(frozen=True)
class Romanized:
    """From the runner, when there is a screen."""

    utterance: Utterance
    text: str


@dataclass(frozen=True)
class Trouble:
    """From the runner: the cause of a fault, in one line that holds nothing from the conversation."""

    text: str


News = Action | FirstSound | Romanized | Trouble
Listener = Callable[[News], None]
"""Called from the conversation's loop, so it must not block."""

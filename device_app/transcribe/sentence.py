"""What a transcription gives."""

from dataclasses import dataclass
from enum import StrEnum

from device_app.turn import Route


class Trust(StrEnum):
    SURE = "sure"
    """A conversation would have spoken it."""
    UNSURE = "unsure"
    """A conversation would have asked the speaker to confirm it."""
    UNRELIABLE = "unreliable"
    """A conversation would have asked for other words."""


@dataclass(frozen=True)
class Position:
    """A place to carry on from: after this part of this stretch."""

    stretch: int
    part: int
    checksum: int
    """Of all the speech up to the end of that stretch."""


@dataclass(frozen=True)
class Sentence:
    start_s: float
    end_s: float
    speaker: int
    transcript: str
    translation: str | None
    trust: Trust
    reasons: tuple[str, ...] = ()
    meaning: str | None = None
    route: Route | None = None
    position: Position | None = None
    """None where a run that carries on must do it again, as near damage in the file."""

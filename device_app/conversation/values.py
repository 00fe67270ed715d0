"""The values that the conversation's events and actions carry."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from device_app.turn import ENGLISH, Act, Candidate, Utterance
from hw.tones import Tone

MICROPHONE = "microphone"
RESPONDENT_MICROPHONE = "respondent_microphone"
LOUDSPEAKER = "loudspeaker"
HEADSET = "headset"
WARNING_BUTTON = "warning"


class Party(StrEnum):
    """Also the name of that party's button."""

    OPERATOR = "operator"
    RESPONDENT = "respondent"

    @property
    def other(self) -> "Party":
        return Party.RESPONDENT if self is Party.OPERATOR else Party.OPERATOR


class Standing(StrEnum):
    """How far a translation that is passed on can be trusted."""

    SURE = "sure"
    CONFIRMED = "confirmed"
    UNSURE = "unsure"
    GAPS = "gaps"


@dataclass(frozen=True)
class Exchange:
    """Something that one party said and the other is to hear."""

    turn_id: int
    speaker: Party
    transcript: str
    candidate: Candidate
    standing: Standing
    repeated: bool = False


class Purpose(StrEnum):
    PROMPT = "prompt"
    LABEL = "label"
    READ_BACK = "read-back"
    TRANSLATION = "translation"


@dataclass(frozen=True)
class Line:
    """One thing to sound."""

    to: Party
    sound: Utterance | Tone
    requested: bool = True
    """The operator asked for it, so the quiet profile lets it reach the loudspeaker."""
    purpose: Purpose = Purpose.PROMPT
    prompt_id: str = ""
    exchange: Exchange | None = None
    speed: float = 1.0


@dataclass(frozen=True)
class Question:
    """One step of an interview plan."""

    act: Act
    english: Utterance


@dataclass(frozen=True)
class Offer:
    """A pack that can be switched to."""

    pair: str
    name: str
    """Its language, in English."""
    invitation: Utterance
    """Asks, in that language, for a press to choose it."""


Prompts = Mapping[tuple[str, bool], Utterance]
"""By id, and by whether a woman is addressed."""


@dataclass(frozen=True)
class Script:
    """All the text that the conversation needs from the pack in use."""

    pair: str
    language: str
    name: str
    prompts: Mapping[Party, Prompts]
    warnings: Mapping[bool, Candidate] = field(default_factory=dict)
    """By whether a woman is addressed; empty if the configured phrase does not exist."""
    plans: Mapping[str, tuple[Question, ...]] = field(default_factory=dict)
    offers: tuple[Offer, ...] = ()

    def language_of(self, party: Party) -> str:
        return ENGLISH if party is Party.OPERATOR else self.language

"""The phrasebook's contents, and a reading: one phrase with its slots filled."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from device_app.phrasebook.wording import Slot, Text
from device_app.turn import ENGLISH

URGENT, DANGER, CRITICAL, PLAN = "urgent", "danger", "critical", "plan"
USER_DOMAIN = "user"
GLOSSARY = "glossary"
"""The domain of the user's terms, which hold inside any sentence."""

SERIES = "+"
"""The id of a value made of its parts, one after another: a first name and a family name."""
UNLISTED = "?"
"""The id of a name that the phrasebook lacks."""


class Speaker(StrEnum):
    OPERATOR = "operator"
    RESPONDENT = "respondent"
    BOTH = "both"


@dataclass(frozen=True, slots=True)
class Phrase:
    """One meaning. Phrases compare by id."""

    id: str
    texts: Mapping[str, Text] = field(compare=False, repr=False)
    """By language."""
    speaker: Speaker = field(default=Speaker.BOTH, compare=False, repr=False)
    tags: frozenset[str] = field(default=frozenset(), compare=False, repr=False)
    expects: str = field(default="", compare=False, repr=False)
    fact: str = field(default="", compare=False, repr=False)
    from_user: bool = field(default=False, compare=False, repr=False)
    """A user added it or changed its text."""
    reviewed: bool = field(default=False, compare=False, repr=False)
    disabled: bool = field(default=False, compare=False, repr=False)

    @property
    def domain(self) -> str:
        return self.id.partition("/")[0] if "/" in self.id else USER_DOMAIN

    @property
    def slots(self) -> tuple[Slot, ...]:
        return self.texts[ENGLISH].shown().slots


@dataclass(frozen=True, slots=True)
class SlotValue:
    type: str
    id: str
    texts: Mapping[str, Mapping[str, Text]] = field(compare=False, repr=False)
    """By language, then by form; the plain form is `""`."""

    @property
    def slots(self) -> tuple[Slot, ...]:
        return self.texts[ENGLISH][""].shown().slots


@dataclass(frozen=True, slots=True)
class Value:
    """What fills a slot."""

    type: str
    id: str
    """A SlotValue's id; the digits of a number or a digit string; or SERIES or UNLISTED."""
    values: tuple[tuple[str, "Value"], ...] = ()
    """What fills its own slots, sorted by slot name. For SERIES, its parts in order."""
    heard: tuple[str, str] | None = None
    """For UNLISTED: the language and the word."""


@dataclass(frozen=True, slots=True)
class Reading:
    phrase: Phrase
    values: tuple[tuple[str, Value], ...] = ()
    """Sorted by slot name."""

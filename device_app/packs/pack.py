"""An installed pack, as the rest of the program sees it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from device_app.errors import InputError


@dataclass(frozen=True)
class Model:
    name: str
    backend: str
    folder: Path
    options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Side:
    """One language of a pack."""

    language: str
    folder: Path
    """Its text: language rules, phrases, slots, prompts and pronunciation."""
    recognizer: Model | None = None
    voice: Model | None = None
    translators: tuple[Model, ...] = ()
    """Out of this language, best first; a second one is the second opinion."""
    second_recognizer: Model | None = None


@dataclass(frozen=True)
class Pack:
    pair: str
    english: Side
    other: Side
    user_folder: Path
    """The user's phrases and recordings. It lies outside the pack, so `setup` never touches it."""
    cache_folder: Path | None = None
    """What `setup` worked out ahead of time. Nothing from a conversation is written here."""

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.english, self.other

    def side(self, language: str) -> Side:
        for side in self.sides:
            if side.language == language:
                return side
        raise InputError(
            f"{self.pair} has no language '{language}': use {self.english.language} or {self.other.language}."
        )

    def opposite(self, language: str) -> Side:
        return self.other if self.side(language) is self.english else self.english

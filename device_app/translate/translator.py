"""The seam that every free translator fits."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Protocol


@dataclass(frozen=True)
class FreeTranslation:
    text: str
    confidence: float | None = None
    """Chance that it keeps the meaning, from 0 to 1; None where the back end has no calibrated score."""
    unknown_words: tuple[str, ...] = ()
    """Source words that the model does not know, or that did not arrive."""
    variety: str = ""
    """What it is written in, such as Standard Arabic, if that is not the pack's own language."""
    runners_up: Iterable["FreeTranslation"] = field(default=(), compare=False)
    """To try in turn, once, if this one fails a check."""


class Translator(Protocol):
    """Translates in one direction. Call it only from the thread that made it."""

    def translate(self, text: str) -> FreeTranslation: ...

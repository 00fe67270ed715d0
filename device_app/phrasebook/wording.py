"""One way to say something: literal text with slots in it."""

import re
from dataclasses import dataclass
from functools import lru_cache

from device_app.language.agreement import NumberAgreement
from device_app.language.tables import expand_choices

NUMBER, DIGITS, NAME = "number", "digits", "name"
SLOT_PATTERN = re.compile(r"\{(([a-z]+)\d?)(?::(?:(\d+)-(\d+)|([a-z_]+)))?\}")
AGREEMENT_PATTERN = re.compile(r"<(?:([a-z]+\d?):)?([^<>/|]*/[^<>|]*)>")
GENDERS = ("m", "f", "n")
_SYNTAX = re.compile(r"(\{[^{}]*\}|<[^<>/|]*/[^<>|]*>)")


@dataclass(frozen=True)
class Slot:
    name: str
    """`number2`, where the type is `number`."""
    type: str
    form: str = ""
    low: int | None = None
    high: int | None = None


@dataclass(frozen=True)
class Agreement:
    """A word with a form for each class of the number before it, or for each gender of the slot that it names."""

    forms: tuple[str, ...]
    slot: str = ""

    def beside_slots(self, numbers: NumberAgreement) -> tuple[str, ...]:
        """The forms that leave every slot in its place."""
        return tuple(form for place, form in enumerate(self.forms) if self.slot or not numbers.is_silent(place))


@dataclass(frozen=True)
class Wording:
    parts: tuple[str | Slot | Agreement, ...]

    @classmethod
    def parse(cls, text: str) -> "Wording":
        pieces = _SYNTAX.split(text)
        return cls(tuple(_syntax(piece) if place % 2 else piece for place, piece in enumerate(pieces) if piece))

    @property
    def slots(self) -> tuple[Slot, ...]:
        return tuple(part for part in self.parts if isinstance(part, Slot))


@dataclass(frozen=True, slots=True)
class Text:
    """A phrase, or one form of a slot value, in one language."""

    text: str
    spoken: str = ""
    variants: str = ""
    """As in the file: separated by `|`, with `(a/b)` choices."""
    text_f: str = ""
    spoken_f: str = ""
    gender: str = ""
    """Of a slot value: one of `GENDERS`."""
    user_variants: tuple[str, ...] = ()
    literal: bool = False
    """A user wrote it for a phrase with no slots, so nothing in it is syntax."""

    def shown(self, female: bool = False) -> Wording:
        return self._parse(self.text_f if female and self.text_f else self.text)

    def said(self, female: bool = False) -> Wording | None:
        spoken = self.spoken_f if female and self.text_f else self.spoken
        return self._parse(spoken) if spoken else None

    def wordings(self) -> list[Wording]:
        """Every way to say it, the main one first."""
        variants = [wording for variant in self.variants.split("|") for wording in expand_choices(variant)]
        texts = dict.fromkeys([self.text, self.text_f, *variants, *self.user_variants])
        return [self._parse(text) for text in texts if text]

    def _parse(self, text: str) -> Wording:
        return Wording((text,)) if self.literal else Wording.parse(text)


@lru_cache(1024)
def _syntax(piece: str) -> str | Slot | Agreement:
    if agreeing := AGREEMENT_PATTERN.fullmatch(piece):
        return Agreement(tuple(agreeing[2].split("/")), agreeing[1] or "")
    if not (found := SLOT_PATTERN.fullmatch(piece)):
        return piece
    name, kind, low, high, form = found.groups()
    return Slot(name, kind, form or "", int(low) if low else None, int(high) if high else None)

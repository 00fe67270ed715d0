"""Numbers in digits and in words, both ways."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

import regex

from device_app.language.rules import Rules, rewrite
from device_app.language.words import Words

MAX_DIGITS = 24
_HALF = Decimal("0.5")
_THOUSAND = 1000
_PLAIN = regex.compile(r"\d*\.?\d+")
_GROUPED = regex.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_OPTIONAL = regex.compile(r"\[([^\]]*)\]")


@dataclass(frozen=True)
class Number:
    start: int
    end: int
    value: Decimal
    digits: str
    """As written or said, with any leading zeros."""
    ordinal: bool = False
    guessed: bool = False
    """The words are often meant another way: "two fifty"."""

    @property
    def symbol(self) -> str:
        return f"[{self.digits}{'th' if self.ordinal else ''}]"


def digits_of(value: Decimal) -> str:
    text = f"{value:f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


class Numbers:
    def __init__(self, rules: Rules) -> None:
        def values(key: str) -> dict[str, Decimal]:
            return {word: Decimal(value) for value, words in rules.lists(key).items() for word in words}

        self._ordinals = values("numbers.ordinals")
        self._words = values("numbers.words") | self._ordinals
        self._scales = values("numbers.scales")
        self.fractions = values("numbers.fractions")
        self._joiners = frozenset(rules.words("numbers.joiner"))
        self._joins_from = rules.get("numbers.joins_from", 0)
        self._points = frozenset(rules.words("numbers.point"))
        self._articles = frozenset(rules.words("numbers.articles"))
        self._ordinal_marks = frozenset(rules.words("numbers.ordinal_marks"))
        self._units_first = rules.get("numbers.units_first", False)
        self._pairs = rules.get("numbers.pairs", False)
        self._short_scales = rules.get("numbers.short_scales", False)
        self._digit_by_digit = rules.pattern("numbers.digit_by_digit")
        self._before_saying = rules.rewrites("numbers.before_saying", whole_words=False)
        self._after_saying = rules.rewrites("numbers.after_saying", whole_words=False)
        self._say: dict[str, str] = rules.get("numbers.say")
        self._bases = sorted((int(base) for base in self._say if base.isdigit()), reverse=True)

    def find(self, words: Words) -> list[Number]:
        """Each number at its full length, in order."""
        found: list[Number] = []
        strings = {start: end for start, end, _ in words.find(self._digit_by_digit)}
        place = 0
        while place < len(words):
            number = self._read_string(words, place, strings.get(place, place)) or self._read(words, place)
            found += [number] if number else []
            place = number.end if number else place + 1
        return found

    def other_readings(self, words: Words, numbers: list[Number]) -> Iterator[Number]:
        """Two and a half as 2.5, and nineteen ninety as 1990."""
        for place, word in enumerate(words.words):
            if word in self.fractions and not any(number.start <= place < number.end for number in numbers):
                yield Number(place, place + 1, self.fractions[word], digits_of(self.fractions[word]))
        for number, following in zip(numbers, [*numbers[1:], None], strict=False):
            if number.ordinal or number.value % 1:
                continue
            if fraction := self._fraction(words, number.end):
                value = number.value + fraction[0]
                yield Number(number.start, fraction[1], value, digits_of(value))
            elif self._pairs and following and _is_pair(words, number, following):
                digits = number.digits + following.digits
                yield Number(number.start, following.end, Decimal(digits), digits, guessed=number.value < 13)

    def in_context(self, text: str) -> str:
        """Rewrites the digits that are said in a special way beside certain words, as a year may be."""
        return rewrite(text, self._before_saying)

    def say(self, value: Decimal) -> str:
        return rewrite(self._say_number(value), self._after_saying)

    def _say_number(self, value: Decimal) -> str:
        if value < 0:
            return self._say["negative"].format(number=self._say_number(-value))
        whole, _, decimals = digits_of(value).partition(".")
        if not decimals:
            return self._say_whole(int(whole))
        if value % 1 == _HALF and (half := self._say.get("and_half" if int(whole) else "half")):
            return half.format(whole=self._say_whole(int(whole)))
        return self._say["decimal"].format(whole=self._say_whole(int(whole)), digits=self.say_digits(decimals))

    def say_digits(self, digits: str) -> str:
        return " ".join(self._say_whole(int(digit)) for digit in digits)

    def _say_whole(self, value: int) -> str:
        if value >= self._bases[0] * _THOUSAND:
            return self.say_digits(str(value))
        base = next(base for base in self._bases if base <= value)
        template = self._say[str(base)]
        if "{" not in template:
            return template
        unit = 10 ** (len(str(base)) - len(str(base).rstrip("0")))
        count, rest = divmod(value, unit)
        template = str(_OPTIONAL.sub(r"\1" if rest else "", template))
        said = self._say.get("gap", "{rest}") if rest * 10 < unit else "{rest}"
        return template.format(count=self._say_whole(count), rest=said.format(rest=self._say_whole(rest)))

    def _read_string(self, words: Words, start: int, end: int) -> Number | None:
        digits = "".join(str(self._words.get(word, word)) for word in words.words[start:end])
        return Number(start, end, Decimal(digits), digits) if digits.isdecimal() else None

    def _read(self, words: Words, start: int) -> Number | None:
        first = words.words[start]
        parts, end = self._whole(words, start)
        if not parts and first not in self._points:
            return None
        if self._short_scales and len(parts) > 1 and parts[-1] < 10:
            # A digit straight after a scale counts the next scale down: "three hundred five" is 350.
            parts[-1] *= self._scales.get(words.words[end - 2], Decimal(10)) / 10
        value, end = self._decimals(words, sum(parts, Decimal(0)), end)
        if end == start:
            return None
        digits = first if end == start + 1 and first.isdigit() else digits_of(value)
        # "Two million five hundred" is, as a rule, short for 2,500,000.
        guessed = value > _THOUSAND**2 and 0 < value % _THOUSAND**2 < _THOUSAND and end > start + 1
        number = Number(start, end, value, digits, words.words[end - 1] in self._ordinals, guessed)
        if words.words[end - 1].isdigit() and _next(words, end) in self._ordinal_marks:
            return replace(number, end=end + 1, ordinal=True)
        return number

    def _whole(self, words: Words, start: int) -> tuple[list[Decimal], int]:
        """The parts to add up, largest first, and where they end."""
        parts: list[Decimal] = []
        rooms: list[Decimal] = []  # What follows a part must be less than its room.
        end = start
        while end == start or words.words[end - 1] not in self._ordinals:
            word = words.words[start] if end == start else _next(words, end)
            if (fraction := self._scaled_fraction(words, end, parts, start)) is not None:
                parts, rooms, end = [*parts, fraction[0]], [*rooms, Decimal(0)], fraction[1]
                continue
            joined = bool(parts) and word in self._joiners and (self._units_first or rooms[-1] >= self._joins_from)
            word = _next(words, end + 1) if joined else word
            if scale := self._scales.get(word):
                kept = len(parts) if joined else sum(part >= scale for part in parts)
                value = sum(parts[kept:], Decimal(0)) * scale if parts[kept:] else scale
                if kept and value >= rooms[kept - 1]:
                    break
                parts, rooms = [*parts[:kept], value], [*rooms[:kept], scale]
            elif (addend := self._addend(word, parts, rooms, joined)) is not None:
                parts, rooms = [*parts, addend], [*rooms, _room(addend) if word in self._words else Decimal(0)]
            else:
                break
            end += 1 + joined
        return parts, end

    def _addend(self, word: str, parts: list[Decimal], rooms: list[Decimal], joined: bool) -> Decimal | None:
        value = self._words.get(word)
        if value is None and (not parts or rooms[-1] >= _THOUSAND):
            value = _in_digits(word)
        if value is None or not parts:
            return value
        if self._units_first and not joined:
            return None
        tens_after_units = self._units_first and parts[-1] < 10 and _room(value) == 10
        return value if 0 < value < rooms[-1] or tens_after_units else None

    def _scaled_fraction(self, words: Words, end: int, parts: list[Decimal], start: int) -> tuple[Decimal, int] | None:
        """The half in "half a million", "two and a half million" and "a million and a half"."""
        if end == start:
            value = self.fractions.get(words.words[start])
            fraction = (value, start + 1 + (_next(words, start + 1) in self._articles)) if value else None
        else:
            fraction = self._fraction(words, end)
        if fraction and parts and words.words[end - 1] in self._scales:
            scale = self._scales[words.words[end - 1]]
            return (fraction[0] * scale, fraction[1]) if scale >= _THOUSAND else None
        return fraction if fraction and _next(words, fraction[1]) in self._scales else None

    def _fraction(self, words: Words, place: int) -> tuple[Decimal, int] | None:
        if _next(words, place) in self._joiners:
            place += 1 + (_next(words, place + 1) in self._articles)
        elif "/" not in _next(words, place):
            return None
        value = self.fractions.get(_next(words, place))
        return (value, place + 1) if value else None

    def _decimals(self, words: Words, value: Decimal, end: int) -> tuple[Decimal, int]:
        if end >= len(words) or words.words[end] not in self._points or value % 1 or (value and words.pauses[end]):
            return value, end
        decimals, place = "", end + 1
        while (word := _next(words, place)) and word not in self._scales and len(decimals) < MAX_DIGITS:
            parts, after = self._whole(words, place)
            if not parts or any(word in self._scales for word in words.words[place:after]):
                parts, after = ([self._words[word]], place + 1) if word in self._words else ([], place)
            if not parts or sum(parts) % 1:
                break
            decimals, place = decimals + (word if word.isdigit() else str(sum(parts))), after
        if not decimals:
            return value, end
        scale = self._scales.get(_next(words, place))
        return (value + Decimal(f"0.{decimals}")) * (scale or 1), place + bool(scale)


def _next(words: Words, place: int) -> str:
    """The word at `place`, unless a pause comes first."""
    return "" if place >= len(words) or words.pauses[place] else words.words[place]


def _in_digits(word: str) -> Decimal | None:
    if len(word) <= MAX_DIGITS and (_PLAIN.fullmatch(word) or _GROUPED.fullmatch(word)):
        return Decimal(word.replace(",", ""))
    return None


def _room(value: Decimal) -> Decimal:
    return Decimal(10 ** (len(str(value)) - 1) if value >= 20 and value % 10 == 0 else 0)


def _is_pair(words: Words, first: Number, second: Number) -> bool:
    in_words = words.words[first.start].isalpha() and words.words[second.start].isalpha()
    adjacent = second.start == first.end and not words.pauses[first.end]
    return in_words and adjacent and not second.ordinal and 1 <= first.value <= 20 and len(second.digits) == 2

"""A side's pronunciation.toml. docs/voices.md describes each key."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from device_app.errors import PackError

PUNCTUATION = ".,?!:;"
_FORMAT = 1
_NEVER = "(?!)"


class Source(StrEnum):
    """What the voice is given."""

    SOUNDS = "sounds"
    SPOKEN = "spoken"
    TEXT = "text"


class Rewrites:
    """Regular-expression replacements, applied in order."""

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._pairs = [(re.compile(pattern), replacement) for pattern, replacement in pairs]

    def __call__(self, text: str) -> str:
        for pattern, replacement in self._pairs:
            text = pattern.sub(replacement, text)
        return text


def longest_first(keys: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, sorted(keys, key=len, reverse=True))) or _NEVER)


@dataclass(frozen=True)
class Stress:
    where: tuple[re.Pattern[str], ...]
    """The first pattern that is found in a word marks the stressed sound with its group."""
    espeak: str
    ipa: str
    """Each holds `{}` for the sound."""


@dataclass(frozen=True)
class Affixes:
    on: frozenset[str]
    gives: str | None
    """The kind of the new word; None keeps the stem's."""
    prefixes: Mapping[str, str]
    suffixes: Mapping[str, str]
    stem: re.Pattern[str]
    """Must be found in the stem's romanization."""
    drops_start: str
    drops_end: str
    """Letters of the known word that give way to the prefix and to the suffix."""
    rewrites: Rewrites
    """What happens to the stem's romanization."""


@dataclass(frozen=True)
class SpellingToSound:
    letters: Mapping[str, tuple[str, ...]]
    """Each letter's sounds, the usual one first."""
    unwritten: tuple[str, ...]
    """The vowels that may follow a letter with no letter of their own."""
    pattern_letters: str
    """Those that say something about a word's vowels. All others count as one."""
    prefixes: Mapping[str, str]


class Pronunciation:
    def __init__(self, data: Mapping[str, Any]) -> None:
        self.voice_reads = Source(data.get("voice_reads", Source.SPOKEN))
        self.espeak_options: Mapping[str, Any] = data.get("espeak", {})

        written = data.get("written", {})
        self._letters = str.maketrans(written.get("letters", {}))
        self._written_rewrites = Rewrites(written.get("rewrites", ()))
        self.spaces = bool(written.get("spaces", True))
        self.joiner = str(written.get("joiner", ""))
        self.alike = str.maketrans(written.get("alike", {}))

        spoken = data.get("spoken", {})
        self.tidy = Rewrites(spoken.get("rewrites", ()))
        self.alone = Rewrites(spoken.get("alone", ()))
        self.falling_question = re.compile(spoken.get("falling_question", _NEVER))
        self.before_sounds = Rewrites(spoken.get("for_the_voice", ()))
        self.for_espeak = Rewrites(spoken.get("for_espeak", ()))
        self.skeleton = Rewrites(spoken.get("skeleton", [(".", "")]))
        self.sounds: Mapping[str, tuple[str, str]] = {key: (a, b) for key, (a, b) in data.get("sounds", {}).items()}
        self.stresses = tuple(
            Stress(tuple(map(re.compile, rule["where"])), rule["espeak"], rule["ipa"])
            for rule in data.get("stress", ())
        )

        self.affixes = tuple(
            Affixes(
                frozenset(rule["on"]),
                rule.get("gives"),
                rule.get("prefixes", {"": ""}),
                rule.get("suffixes", {"": ""}),
                re.compile(rule.get("stem", "")),
                rule.get("drops_start", ""),
                rule.get("drops_end", ""),
                Rewrites(rule.get("rewrites", ())),
            )
            for rule in data.get("affixes", ())
        )
        link = data.get("link", {})
        self.link = str(link.get("add", ""))
        self.linked = re.compile(link.get("heard", _NEVER))
        self.link_is_spelled = re.compile(link.get("spelled", _NEVER))

        guess = data.get("guess", {})
        self.guess_voice: str | None = guess.get("voice")
        self.from_ipa: Mapping[str, str] = guess.get("ipa", {})
        self.after_guess = Rewrites(guess.get("rewrites", ()))
        self.spelling_to_sound = SpellingToSound(
            {letter: (first, *others) for letter, (first, *others) in guess.get("letters", {}).items()},
            tuple(guess.get("unwritten", ())),
            str(guess.get("pattern_letters", "")),
            dict(guess.get("prefixes", {})),
        )

        latin = data.get("latin", {})
        self.latin_letters: Mapping[str, str] = latin.get("letters", {})
        self.latin_slots: tuple[str, ...] = tuple(latin.get("slots", ()))
        self.latin_key = Rewrites(latin.get("key", ()))
        self.native_name = re.compile(latin.get("native", _NEVER))

    @classmethod
    def load(cls, folder: Path) -> "Pronunciation":
        """A side without the file is read by espeak-ng's own rules."""
        path = folder / "pronunciation.toml"
        if not path.exists():
            return cls({})
        try:
            data = tomllib.loads(path.read_text(encoding="utf-8-sig"))
            if data.get("format") != _FORMAT:
                raise ValueError(f"its format is not {_FORMAT}")
            return cls(data)
        except (ValueError, KeyError, TypeError, AttributeError, re.error) as error:
            raise PackError(f"{path} cannot be used ({error}): correct it and run `dragoman setup` again.") from error

    def spelling(self, text: str) -> str:
        """One form of each letter, and ASCII digits."""
        text = unicodedata.normalize("NFKC", text).translate(self._letters)
        return re.sub(r"\d", lambda digit: str(int(digit[0])), text)

    def written_out(self, text: str) -> str:
        """With clock times, units and signs in words."""
        return " ".join(self._written_rewrites(self.spelling(text)).split())

    def key(self, word: str) -> str:
        """A word, after `spelling`, as the lexicon files it."""
        return word.replace(self.joiner, "").lower()

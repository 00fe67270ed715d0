"""Reads `language.toml`, and compiles its patterns."""

import tomllib
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import regex

from device_app.errors import PackError
from device_app.language.tables import listed
from device_app.text_files import read_text

FILE_NAME = "language.toml"
FORMAT = 1
SLOT = "\ue000"
NUMBER_SLOT = "\ue001"
"""These two stand, as words, for the slots of a wording."""

Pattern: TypeAlias = regex.Pattern[str]
_WHOLE_WORDS = r"(?:(?<!\S)(?:{})(?!\S))"
_NEVER = "(?!)"
_LIST_NAME = regex.compile(r"([@%])([a-z_]+)")


class Rules:
    """A pattern sees words and the marks `,` `.` `?` with one space between them.

    In it, `@name` is a named pattern as whole words, and `%name` is the same as it stands.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / FILE_NAME
        try:
            self._data = tomllib.loads(read_text(self.path, fault=PackError))
        except tomllib.TOMLDecodeError as error:
            raise PackError(f"{self.path}: {error}.") from error
        if self._data.get("format") != FORMAT:
            raise PackError(f"{self.path} is not in format {FORMAT}: run 'dragoman setup' again.")
        self.alike = str.maketrans(self.get("spelling.alike", {}))
        numerals = [word for kind in ("words", "scales") for word in self.lists(f"numbers.{kind}").values()]
        self._named: dict[str, str] = {
            "number": "|".join([r"\d[\d.]*", NUMBER_SLOT, *(word for words in numerals for word in words)]),
            "slot": SLOT,
            "start": "(?<=^|[,.?] )",
            "end": "(?=$| [,.?])",
            **self.get("patterns", {}),
        }

    def get(self, key: str, default: Any = None) -> Any:
        """The value under a dotted key. With no default, it must be there."""
        value: Any = self._data
        for name in key.split("."):
            if not isinstance(value, Mapping) or name not in value:
                if default is None:
                    raise PackError(f"{self.path} lacks '{key}': see docs/language-rules.md.")
                return default
            value = value[name]
        if default is not None and not isinstance(value, type(default)):
            raise PackError(f"{self.path}: '{key}' has the wrong type: see docs/language-rules.md.")
        return value

    def plain(self, text: str) -> str:
        """Spells the file's own words as `Spelling` does, so that they can be written in the usual way."""
        return unicodedata.normalize("NFC", text).replace("\u200c", "").translate(self.alike)

    def words(self, key: str) -> list[str]:
        return listed(self.plain(self.get(key, "")))

    def lists(self, key: str) -> dict[str, list[str]]:
        return {self.plain(name): listed(self.plain(items)) for name, items in self.get(key, {}).items()}

    def pattern(self, key: str) -> Pattern:
        """Matches whole words by any of the patterns under `key`, the first that fits."""
        sources = self.get(key, [])
        return self.compile("|".join(f"(?:{source})" for source in sources) or _NEVER)

    def rewrites(self, key: str, whole_words: bool = True) -> list[tuple[Pattern, str]]:
        return [(self.compile(source, whole_words), self.plain(new)) for source, new in self.get(key, [])]

    def exact_rewrites(self, key: str, pairs: Iterable[Any] | None = None) -> list[tuple[Pattern, str]]:
        """Those under `key`, or `pairs` from there, with no letter respelt: they make text to be written out."""
        try:
            return [(regex.compile(old), new) for old, new in (self.get(key, []) if pairs is None else pairs)]
        except (regex.error, TypeError, ValueError) as error:
            raise PackError(f"{self.path}: '{key}' must hold [pattern, replacement] pairs ({error}).") from error

    def compile(self, source: str, whole_words: bool = True) -> Pattern:
        expanded = self.plain(self._expand(source, ()))
        try:
            return regex.compile(_WHOLE_WORDS.format(expanded) if whole_words else expanded)
        except regex.error as error:
            raise PackError(f"{self.path}: {error.msg} in the pattern '{source}'.") from error

    def _expand(self, source: str, within: Sequence[str]) -> str:
        def named(found: regex.Match[str]) -> str:
            sigil, name = found.groups()
            if name not in self._named or name in within:
                raise PackError(f"{self.path}: '{found[0]}' is not under [patterns], or holds itself.")
            inner = self._expand(self._named[name], (*within, name))
            return _WHOLE_WORDS.format(inner) if sigil == "@" else f"(?:{inner})"

        return str(_LIST_NAME.sub(named, source.replace("\n", "")))


def rewrite(text: str, rewrites: Iterable[tuple[Pattern, str]]) -> str:
    for pattern, new in rewrites:
        text, changes = pattern.subn(new, text)
        if changes:
            text = " ".join(text.split())
    return text

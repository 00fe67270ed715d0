"""Finds a listed word under the clitics and endings that a language joins to it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from device_app.language.rules import Rules

_SHORTEST_AFTER_PREFIX = 2


class Split(NamedTuple):
    prefix: str
    stem: str
    ending: str


class Affixes:
    def __init__(self, rules: Rules, endings: Sequence[str]) -> None:
        self._prefixes = rules.words("meaning.prefixes")
        self._endings = endings
        self._restored = ("", *rules.words("meaning.dropped_letters"))

    def splits(self, text: str) -> Iterator[Split]:
        """Every reading: as it stands, then by each ending in order, then the same under each prefix."""
        for prefix in ("", *self._prefixes):
            rest = text[len(prefix) :]
            if not text.startswith(prefix) or (prefix and len(rest) < _SHORTEST_AFTER_PREFIX):
                continue
            yield Split(prefix, rest, "")
            for ending in filter(rest.endswith, self._endings):
                yield from (Split(prefix, rest[: -len(ending)] + letter, ending) for letter in self._restored)

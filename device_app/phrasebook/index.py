"""Every wording of one language, as a sorted list of keys that can be walked like a trie.

A key is a root, then the wording's symbols with no spaces, so a compound matches however it is spaced. Words that may
move are set aside at the end. A flat list of strings is far smaller than a tree, and loads from a file at once.
"""

import hashlib
import itertools
import os
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from device_app.language import Language
from device_app.language.rules import NUMBER_SLOT, SLOT
from device_app.language.words import COMMA, QUESTION, Words
from device_app.phrasebook.wording import NUMBER, Agreement, Slot, Text, Wording

PHRASE_ROOT = ":"
ASIDE = "|"
_VOCABULARY_ROOT = "="
_DANGER_ROOT = "!"
_AFTER_ALL = "\U0010ffff"


class Source(NamedTuple):
    root: str
    owner: str
    text: Text
    danger: bool = False


@dataclass(frozen=True, slots=True)
class Entry:
    owner: str
    """The id of a phrase or of a slot value."""
    slots: tuple[str, ...]
    """Their names, in the order of the key."""
    changed: frozenset[str]
    """The words that the key drops or replaces, and any marks from `telling_marks`."""


class Index:
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines

    @classmethod
    def build(cls, language: Language, texts: Iterable[Source]) -> "Index":
        lines: set[str] = set()
        for root, owner, text, danger in texts:
            for wording in text.wordings():
                for words in wording_words(language, wording):
                    lines.add(_line(language, root, owner, words, wording.slots))
                    if danger and not wording.slots:
                        said = "".join(part for part in wording.parts if isinstance(part, str))
                        sounds = {language.sound_key(said), language.sound_key(words.text)}
                        lines.update(f"{_DANGER_ROOT}{sound}\t{owner}\t{words.text}" for sound in sounds)
                    if not root.startswith(slot_root("name")):
                        lines.update(f"{_VOCABULARY_ROOT}{word}\t" for word in words.words)
        return cls(sorted(lines))

    def continues(self, prefix: str) -> bool:
        place = bisect_left(self.lines, prefix)
        return place < len(self.lines) and self.lines[place].startswith(prefix)

    def knows(self, word: str) -> bool:
        """Whether it is used anywhere but as a name."""
        return self.continues(f"{_VOCABULARY_ROOT}{word}\t")

    @cached_property
    def dangers(self) -> tuple[list[str], list[list[str]]]:
        """The sound key of each danger wording with no slots; and beside each, its phrase's id and its words."""
        first, last = (bisect_left(self.lines, _DANGER_ROOT + tail) for tail in ("", _AFTER_ALL))
        rows = [line[1:].split("\t") for line in self.lines[first:last]]
        return [row[0] for row in rows], [row[1:] for row in rows]

    def slots_after(self, prefix: str) -> Iterator[str]:
        """The tokens, such as `{body:my}`, that can come next."""
        place = bisect_left(self.lines, prefix + "{")
        while place < len(self.lines) and (line := self.lines[place]).startswith(prefix + "{"):
            token = line[len(prefix) : line.index("}", len(prefix)) + 1]
            yield token
            place = bisect_left(self.lines, prefix + token + _AFTER_ALL, place)

    def entries(self, key: str) -> Iterator[Entry]:
        place = bisect_left(self.lines, key + "\t")
        while place < len(self.lines) and (line := self.lines[place]).startswith(key + "\t"):
            _, owner, slots, changed = line.split("\t")
            yield Entry(owner, tuple(slots.split()), frozenset(changed.split()))
            place += 1


def slot_root(kind: str, form: str = "") -> str:
    """Both the token for such a slot in a key, and the root of its values' keys."""
    return f"{{{kind}:{form}}}"


def telling_marks(language: Language, words: Words, start: int, end: int) -> set[str]:
    """The pauses inside a stretch that change its meaning: a question mark, and the comma in "no, pain"."""
    marks = set()
    for place in range(start + 1, end):
        if words.pauses[place] == QUESTION:
            marks.add(QUESTION)
        if words.pauses[place] and words.words[place - 1] in language.clauses.negators:
            marks.add(COMMA)
    return marks


def wording_words(language: Language, wording: Wording) -> Iterator[Words]:
    """One row for each form of a word that agrees with a slot."""
    options = []
    for part in wording.parts:
        if isinstance(part, Slot):
            options.append([NUMBER_SLOT if part.type == NUMBER else SLOT])
        else:
            texts = part.beside_slots(language.agreement) if isinstance(part, Agreement) else (part,)
            options.append([language.spelling.prepare(text) for text in texts])
    for chosen in itertools.product(*options):
        yield language.paraphrase.reword(language.spelling.standard_words("".join(chosen)))


def _line(language: Language, root: str, owner: str, words: Words, slots: tuple[Slot, ...]) -> str:
    paraphrase, is_phrase = language.paraphrase, root == PHRASE_ROOT
    row = paraphrase.row(words, whole_clause=is_phrase)
    waiting = iter(slots)
    units: list[tuple[str, Slot | None]] = []
    for step in row:
        slot = next(waiting) if step.symbol in (SLOT, NUMBER_SLOT) else None
        units += [(slot_root(slot.type, slot.form) if slot else step.symbol, slot)] if step.symbol else []
    if is_phrase and not paraphrase.keeps_order(words):
        units = _set_aside(language, units)
    changed = {word for step in row for word in step.changed} | telling_marks(language, words, 0, len(words))
    key, names = "".join(symbol for symbol, _ in units), " ".join(slot.name for _, slot in units if slot)
    return f"{root}{key}\t{owner}\t{names}\t{' '.join(sorted(changed))}"


def _set_aside(language: Language, units: list[tuple[str, Slot | None]]) -> list[tuple[str, Slot | None]]:
    """Moves each movable word or slot, with a preposition before it, to the end, unless two of a kind could swap."""
    paraphrase = language.paraphrase
    kept: list[tuple[str, Slot | None]] = []
    aside: list[tuple[str, Slot | None]] = []
    for symbol, slot in units:
        if slot.type in paraphrase.movable_slots if slot else symbol in paraphrase.movable:
            lead = kept.pop()[0] if kept and kept[-1][0] in paraphrase.leads else ""
            aside.append((ASIDE + lead + symbol, slot))
        else:
            kept.append((symbol, slot))
    kinds = [slot and slot.type for _, slot in aside]
    if not kept or len(set(kinds)) < len(kinds):
        return units
    return kept + sorted(aside, key=lambda unit: unit[0])


def cached_lines(
    path: Path | None, sources: Iterable[Path], build: Callable[[], list[str]], own_text: str = ""
) -> list[str]:
    """Read from `path` if the same code built that from the same files and text; otherwise built, and perhaps saved."""
    if path is None:
        return build()
    code = [
        *Path(__file__).parents[1].glob("language/*.py"),
        *Path(__file__).parent.glob("*index.py"),
        Path(__file__).with_name("wording.py"),
    ]
    digest = hashlib.sha256(own_text.encode())
    for source in (*sorted(code), *sources):
        digest.update(source.name.encode() + source.read_bytes())
    try:
        stamp, _, body = path.read_bytes().partition(b"\n")
        if stamp == _stamp(digest.digest(), body):
            return body.decode().split("\n")
    except OSError:
        pass
    lines = build()
    body, partial = "\n".join(lines).encode(), path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(exist_ok=True)
        partial.write_bytes(_stamp(digest.digest(), body) + b"\n" + body)
        partial.replace(path)
    except OSError:
        # A system pack is read-only, and the index is only a way to start sooner.
        if partial.exists():
            partial.unlink()
    return lines


def _stamp(sources_digest: bytes, body: bytes) -> bytes:
    return hashlib.sha256(sources_digest + body).hexdigest().encode()

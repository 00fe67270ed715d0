"""What there is to record, most important first."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum, auto

from device_app.errors import InputError
from device_app.language.language import Language
from device_app.packs.pack import Pack, Side
from device_app.phrasebook.entries import CRITICAL, DANGER, PLAN, URGENT
from device_app.speak.recordings import part_words
from device_app.speak.script import Script
from device_app.speak.shipped_text import rows
from device_app.turn import ENGLISH, Clause
from device_app.user_phrases.catalogue import Entry

# Instructions for medicines are what must be understood, and their slots have few values.
_PART_SLOTS = ("dose", "frequency", "duration")
_AMOUNTS = (*range(1, 21), 24, 25, 30, 40, 45, 48, 50, 60, 72, 100, 125, 150, 200, 250, 300, 400, 500, 750, 1000)
_HALVES = (0.5, 1.5, 2.5, 7.5)
_SLOT = re.compile(r"\{([a-z]+)[^}]*\}")


class _Rank(IntEnum):
    URGENT = auto()
    CRITICAL = auto()
    PROMPT = auto()
    PLAN = auto()
    USERS = auto()
    REST = auto()
    OWN_SIDE = auto()
    """What this language's own speaker says, which the device seldom has to speak."""


_RANK_BY_TAG = {URGENT: _Rank.URGENT, CRITICAL: _Rank.CRITICAL, DANGER: _Rank.CRITICAL, PLAN: _Rank.PLAN}


@dataclass(frozen=True)
class Take:
    id: str
    clause: Clause
    english: str = ""
    part: bool = False

    @property
    def key(self) -> str:
        """What `Recordings` files it under."""
        return self.clause.spoken or "" if self.part else self.clause.text


def whole_takes(pack: Pack, side: Side, entries: Iterable[Entry]) -> list[Take]:
    listener = "respondent" if side.language == ENGLISH else "operator"
    ranked: list[tuple[_Rank, Take]] = []
    for entry in entries:
        clause = entry.clause(side.language)
        if clause.text and not entry.own.disabled and not entry.has_slots(side.language):
            is_own_side = entry.shipped.get(ENGLISH, {}).get("speaker", "both") not in (listener, "both")
            rank = _Rank.OWN_SIDE if is_own_side else _importance(entry)
            english, female = entry.clause(ENGLISH).text, entry.feminine(side.language)
            ranked.append((rank, Take(entry.id, clause, english)))
            if female.text:
                ranked.append((rank, Take(f"{entry.id}-f", female, f"{english} (to a woman)")))
    english_prompts = {row["id"]: row["text"] for row in rows(pack.english.folder, "prompts.tsv")}
    for row in rows(side.folder, "prompts.tsv"):
        if "{" not in row["text"]:
            clause = Clause(row["text"], row.get("spoken") or None)
            ranked.append((_Rank.PROMPT, Take(f"prompts/{row['id']}", clause, english_prompts.get(row["id"], ""))))
    return [take for _, take in sorted(ranked, key=lambda pair: pair[0])]


def _importance(entry: Entry) -> _Rank:
    by_tag = min((rank for tag, rank in _RANK_BY_TAG.items() if tag in entry.tags), default=_Rank.REST)
    return by_tag if entry.shipped else _Rank.USERS


def part_takes(side: Side, entries: Iterable[Entry]) -> list[Take]:
    """Numbers, and the words around the slots of the critical phrases about doses."""
    script, language = Script(side.folder), Language.load(side.folder)
    clauses = [Clause(language.number_words(amount), str(amount)) for amount in (*_AMOUNTS, *_HALVES)]
    for entry in entries:
        clause = entry.clause(side.language)
        slots = set(_SLOT.findall(clause.text))
        if CRITICAL in entry.tags and not entry.own.disabled and slots and slots <= {"number", *_PART_SLOTS}:
            clauses += _between_slots(clause)
    for row in (row for slot in _PART_SLOTS for row in rows(side.folder, f"slots/{slot}.tsv")):
        clauses += _between_slots(Clause(row["text"], row.get("spoken")))
    said = {" ".join(part_words(script.romanize(clause))): clause.text for clause in clauses}
    if not any(said):
        raise InputError(f"'{side.language}' has no romanization, so only whole phrases can be recorded: drop --parts.")
    return [
        Take(f"parts/{spoken.replace(' ', '_')}", Clause(text, spoken), part=True)
        for spoken, text in said.items()
        if spoken.strip("?")
    ]


def _between_slots(clause: Clause) -> Iterator[Clause]:
    texts, spokens = (_SLOT.split(wording)[::2] for wording in (clause.text, clause.spoken or ""))
    # An ending that is attached to a slot changes the value's own sound, so that sentence cannot be joined.
    if len(texts) == len(spokens) and not any(spoken.startswith("-") for spoken in spokens):
        yield from (Clause(text.strip(), spoken) for text, spoken in zip(texts, spokens, strict=True) if spoken.strip())

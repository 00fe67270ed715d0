"""What there is to record, most important first."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum, auto

from device_app.conversation.prompts import FILE as PROMPTS_FILE
from device_app.conversation.prompts import RESPONDENT_PROMPTS
from device_app.errors import InputError
from device_app.language.language import Language
from device_app.packs.pack import Side
from device_app.phrasebook.entries import CRITICAL, DANGER, PLAN, URGENT
from device_app.speak.recordings import TO_A_WOMAN, part_words
from device_app.speak.script import Script
from device_app.speak.shipped_text import clause_of, rows
from device_app.turn import ENGLISH, Clause
from device_app.user_phrases.catalogue import Entry, each_agreeing_form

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


def whole_takes(side: Side, entries: Iterable[Entry]) -> list[Take]:
    listener = "respondent" if side.language == ENGLISH else "operator"
    ranked: list[tuple[_Rank, Take]] = []

    def add(rank: _Rank, id_: str, clause: Clause, feminine: Clause, english: str) -> None:
        ranked.append((rank, Take(id_, clause, english)))
        if feminine.text:
            ranked.append((rank, Take(id_ + TO_A_WOMAN, feminine, f"{english} (to a woman)")))

    for entry in entries:
        clause = entry.clause(side.language)
        if clause.text and not entry.own.disabled and not entry.has_slots(side.language):
            is_own_side = entry.shipped.get(ENGLISH, {}).get("speaker", "both") not in (listener, "both")
            rank = _Rank.OWN_SIDE if is_own_side else _importance(entry)
            add(rank, entry.id, clause, entry.feminine(side.language), entry.clause(ENGLISH).text)
    meanings, name = {} if side.language == ENGLISH else RESPONDENT_PROMPTS, Language.load(side.folder).name
    for row in rows(side.folder, PROMPTS_FILE):
        english = meanings.get(row["id"], "").format(language=name)
        add(_Rank.PROMPT, f"prompts/{row['id']}", clause_of(row), clause_of(row, female=True), english)
    return [take for _, take in sorted(ranked, key=lambda pair: pair[0])]


def _importance(entry: Entry) -> _Rank:
    by_tag = min((rank for tag, rank in _RANK_BY_TAG.items() if tag in entry.tags), default=_Rank.REST)
    return by_tag if entry.shipped else _Rank.USERS


def part_takes(side: Side, entries: Iterable[Entry]) -> list[Take]:
    """Numbers, and the words around the slots of the critical phrases about doses."""
    script, language = Script(side.folder), Language.load(side.folder)
    wordings = []
    for entry in entries:
        slots = set(_SLOT.findall(entry.clause(side.language).text))
        if CRITICAL in entry.tags and not entry.own.disabled and slots and slots <= {"number", *_PART_SLOTS}:
            wordings += [entry.clause(side.language), entry.feminine(side.language)]
    for row in (row for slot in _PART_SLOTS for row in rows(side.folder, f"slots/{slot}.tsv")):
        wordings += [clause_of(row), clause_of(row, female=True)]
    between = [part for wording in wordings for form in each_agreeing_form(wording) for part in _between_slots(form)]
    clauses = [*_numbers(language, script, between), *between]
    said = {" ".join(part_words(script.romanize(clause))): clause.text for clause in clauses}
    if not any(said):
        raise InputError(f"'{side.language}' has no romanization, so only whole phrases can be recorded: drop --parts.")
    return [
        Take(f"parts/{spoken.replace(' ', '_')}", Clause(text, spoken), part=True)
        for spoken, text in said.items()
        if spoken.strip("?")
    ]


def _numbers(language: Language, script: Script, following: Iterable[Clause]) -> Iterator[Clause]:
    """Each amount by itself, and in any other way that it is said before a counted word."""
    words = dict.fromkeys(word for clause in following for word in part_words(clause.spoken or "")[:1])
    for amount in (*_AMOUNTS, *_HALVES):
        text = language.number_words(amount)
        yield Clause(text, str(amount))
        counted = (script.romanize(Clause("", f"{amount} {word}")).rpartition(" ") for word in words)
        yield from dict.fromkeys(Clause(text, number) for number, _, word in counted if word in words)


def _between_slots(clause: Clause) -> Iterator[Clause]:
    texts, spokens = (_SLOT.split(wording)[::2] for wording in (clause.text, clause.spoken or ""))
    # An ending that is attached to a slot changes the value's own sound, so that sentence cannot be joined.
    if len(texts) == len(spokens) and not any(spoken.startswith("-") for spoken in spokens):
        yield from (Clause(text.strip(), spoken) for text, spoken in zip(texts, spokens, strict=True) if spoken.strip())

"""What a language's rules say about a stretch of words as a clause."""

from enum import StrEnum

from device_app.language.rules import Rules
from device_app.language.spelling import Spelling
from device_app.language.words import Words
from device_app.turn import Clause

_VERB_MARK = "§"


class Cue(StrEnum):
    """Each is a list of patterns under `[clauses]`."""

    ASKS = "asks"
    """As good as a question mark."""
    QUESTION = "question"
    """A question by its words, whatever the intonation."""
    REQUEST = "request"
    """Put as a question, but meant as a command."""
    COMMAND = "command"
    COMPLETE = "complete"
    """Can stand as a sentence."""
    CLOSED = "closed"
    """Can end where it does with no pause after it."""
    INTERJECTION = "interjection"
    GOVERNS = "governs"
    """May take what follows as its object: "I don't think"."""
    DANGLING = "dangling"
    """Ends in a word that negates whatever comes next."""
    BINDING = "binding"
    """Makes the rest of its sentence conditional, reported or one of two."""
    CORRECTION = "correction"
    NAMING = "naming"
    """Introduces a name, so that an unknown word may be one."""
    OWN = "own"
    """About the speaker even after a question about someone else, with no word for "I": "don't know"."""
    AMBIGUOUS = "ambiguous"
    """By itself it often means something that the phrasebook lacks: "right"."""


class Clauses:
    def __init__(self, rules: Rules, spelling: Spelling) -> None:
        self._spelling = spelling
        self.patterns = {cue: rules.pattern(f"clauses.{cue}") for cue in Cue}
        self.negators = frozenset(rules.words("clauses.negators"))
        links = rules.get("clauses.links", {})
        self._link_patterns = {name: rules.compile(link["heard"]) for name, link in links.items()}
        self.link_wordings = {
            name: Clause(link["text"], link.get("spoken")) for name, link in links.items() if "text" in link
        }

    def has(self, cue: Cue, spaced: str) -> bool:
        """`spaced` comes from `Words`. The two cues about completeness see a `§` before each verb."""
        if cue in (Cue.COMPLETE, Cue.CLOSED):
            spaced = " ".join(f"{_VERB_MARK} {word}" if self._spelling.verb(word) else word for word in spaced.split())
        return bool(self.patterns[cue].search(spaced))

    def links(self, words: Words) -> dict[int, tuple[int, str]]:
        """The words that can join two clauses: by where each starts, its end and its name."""
        found = [(start, end, name) for name, link in self._link_patterns.items() for start, end, _ in words.find(link)]
        return {start: (end, name) for start, end, name in sorted(found)}

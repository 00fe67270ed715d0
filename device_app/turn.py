"""The values that flow through one turn, from what was heard to what may be said."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Protocol

ENGLISH = "en"
DEFAULT_THRESHOLD = 0.5


class Decision(StrEnum):
    SPEAK = "speak"
    CONFIRM = "confirm"
    REPHRASE = "rephrase"
    SILENCE = "silence"
    ERROR = "error"


class Route(StrEnum):
    PHRASE = "phrase"
    NEURAL = "neural"


class Doubt(StrEnum):
    """Why a turn is not spoken unasked."""

    NO_SPEECH = "no-speech"
    WRONG_LANGUAGE = "wrong-language"
    OTHER_LANGUAGE = "other-language"
    OTHER_VARIETY = "other-variety"
    NOT_IN_PHRASEBOOK = "not-in-phrasebook"
    UNCLEAR = "unclear"
    AMBIGUOUS = "ambiguous"
    UNSCORED = "unscored"
    UNKNOWN_WORD = "unknown-word"
    FAILED_CHECK = "failed-check"
    GAPS = "gaps"
    FAULT = "fault"


@dataclass(frozen=True)
class Reason:
    doubt: Doubt
    detail: str
    """A short English explanation for the operator. It may quote the conversation, so it is never logged."""

    def __str__(self) -> str:
        return f"{self.doubt}: {self.detail}"


@dataclass(frozen=True)
class Hypothesis:
    text: str
    log_prob: float | None = None
    """Summed over its tokens; None from a back end with no scores."""
    tokens: int = 0
    worst: float = 0.0
    """The log-probability of its least likely token."""
    prior: float = 0.0
    """Its log-probability as text, by the pack's word model if there is one."""


class Scorer(Protocol):
    def __call__(self, texts: Sequence[str], floor: float = ..., most: int | None = ...) -> Sequence[Hypothesis]:
        """Scores each text against the same audio. A score below `floor` may be only an upper bound.

        With `most`, only that many are given: those whose starts fit the audio best.
        """


@dataclass(frozen=True)
class Hearing:
    """What a recognizer made of one stretch of speech."""

    best: Hypothesis
    speech_s: float = 0.0
    confidence: float | None = None
    """Chance that `best` is right, from 0 to 1; None where the back end has no calibrated score."""
    languages: Mapping[str, float] = field(default_factory=dict)
    """Chance of each spoken language; empty where the back end cannot tell."""
    alternatives: Callable[[int], Sequence[Hypothesis]] | None = None
    """Gives the n best, best first. Deferred, because most turns never need them."""
    force: Scorer | None = None
    evidence: Mapping[str, float] = field(default_factory=dict)
    """What `confidence` is worked out from."""
    near_misses: tuple[str, ...] = ()
    """Other texts that the search came close to choosing."""
    is_word: Callable[[str], bool] | None = None
    """Whether a word of `best` is an ordinary one, and so may well be what was said rather than a slip."""
    doubts: tuple[Reason, ...] = ()
    """What the audio says against `best`."""
    english: Callable[[], Hypothesis] | None = None
    """The recognizer's own translation of the same audio. Its text is empty if it gave up."""

    def with_english(self, english: Hypothesis | None) -> "Hearing":
        """Already worked out, so that it holds no audio."""
        return replace(self, english=(lambda: english) if english else None)


@dataclass(frozen=True)
class Clause:
    """A piece of speech output."""

    text: str
    spoken: str | None = None
    """Romanization with vowels, where it is known. Numbers stay as digits; a digit string has spaces between them."""


@dataclass(frozen=True)
class Utterance:
    language: str
    clauses: tuple[Clause, ...]

    @property
    def text(self) -> str:
        return " ".join(clause.text for clause in self.clauses)


@dataclass(frozen=True)
class Act:
    """What one phrasebook clause does in the interview. Slots in `fact` and `value` are filled in, in English."""

    phrase_id: str
    tags: frozenset[str] = frozenset()
    expects: str | None = None
    """For a question: `yesno`, `open` or a slot type."""
    fact: str | None = None
    value: str | None = None
    """For a statement: the value it gives to `fact`."""
    slots: tuple[tuple[str, str], ...] = ()
    """Each slot's type and its value in English."""


@dataclass(frozen=True)
class Candidate:
    """One way to understand and translate the turn."""

    translation: Utterance
    meaning: Utterance
    """What the translation says, in the speaker's language: the read-back."""
    route: Route
    confidence: float
    """From 0 to 1, compared with `Context.threshold`."""
    reasons: tuple[Reason, ...] = ()
    """Any reason forbids speaking it unasked, in every mode and at every threshold."""
    acts: tuple[Act, ...] = ()


@dataclass(frozen=True)
class Context:
    """What the conversation knows before a turn. It may break a tie, and never overrules clear audio."""

    question: Act | None = None
    female_addressee: bool = False
    threshold: float = DEFAULT_THRESHOLD
    confirmed: tuple[str, ...] = ()
    """What has been said and passed on so far, in either language. Its names and words are likely to come again."""


@dataclass(frozen=True)
class TurnResult:
    turn_id: int
    language: str
    """The speaker's."""
    transcript: str
    decision: Decision
    candidates: tuple[Candidate, ...] = ()
    """Best first. With a GAPS reason, the first holds only the clauses that can be trusted."""
    reasons: tuple[Reason, ...] = ()
    danger: Candidate | None = None
    """A danger phrase that may have been said, when the decision is not to speak: passed on as unsure."""
    ms: Mapping[str, float] = field(default_factory=dict)

    @property
    def best(self) -> Candidate | None:
        return self.candidates[0] if self.candidates else None

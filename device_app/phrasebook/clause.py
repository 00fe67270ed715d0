"""Decides what one stretch of words means, when several wordings fit it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

from device_app.language.clauses import Cue
from device_app.language.meaning import OTHER_AS_SUBJECT, SPEAKER, SPEAKER_AS_SUBJECT
from device_app.language.words import COMMA, QUESTION, STOP, Words
from device_app.phrasebook.book import Phrasebook
from device_app.phrasebook.entries import DANGER, UNLISTED, Phrase, Reading, Speaker, Value
from device_app.phrasebook.walk import Found
from device_app.phrasebook.wording import DIGITS, NAME
from device_app.turn import ENGLISH, Context, Doubt, Reason

_SHORTEST_BARE_DIGITS = 5
_LONGEST_BARE_NUMBER = 6
_MOST_RIVALS = 3
_RELATIVE = "relative"


class Kind(Enum):
    QUESTION = auto()
    COMMAND = auto()
    STATEMENT = auto()
    INTERJECTION = auto()
    FRAGMENT = auto()


@dataclass(frozen=True)
class Understood:
    start: int
    end: int
    reading: Reading
    cost: int
    reasons: tuple[Reason, ...] = ()
    rivals: tuple[Reading, ...] = ()
    """Other meanings that fit as well."""


class ClauseReader:
    def __init__(self, book: Phrasebook, language: str, words: Words, context: Context) -> None:
        self._book = book
        self._language = book.languages[language]
        self._words = words
        self._question = context.question
        self._expects = context.question.expects if context.question else None

    def understand(self, options: list[Found]) -> Understood | None:
        """`options` all cover the same words."""
        judged = {found: reasons for found in options if (reasons := self._judge(found)) is not None}
        if not judged:
            return None
        pool = list(judged)
        for preferred in (
            lambda found: not found.marks,
            lambda found: not found.guessed,
            lambda found: found.reading.phrase.from_user,
        ):
            pool = _narrow(pool, preferred)
        pool = self._nearest(pool)
        for preferred in (self._answers_question, self._fits_speaker, lambda found: not found.rare, self._fits_length):
            pool = _narrow(pool, preferred)
        best, *rivals = self._meanings(pool)
        reasons = judged[best]
        if self._may_be_about_another(best):
            reasons += (Reason(Doubt.AMBIGUOUS, "it does not say whom it is about"),)
        if rivals:
            meanings = [self._book.clause(found.reading, ENGLISH).text for found in (best, *rivals[:_MOST_RIVALS])]
            reasons += (Reason(Doubt.AMBIGUOUS, "it could mean " + " or ".join(f"'{text}'" for text in meanings)),)
        others = tuple(found.reading for found in rivals[:_MOST_RIVALS])
        return Understood(best.start, best.end, best.reading, best.cost, reasons, others)

    def kind(self, reading: Reading, start: int, end: int) -> Kind:
        """By the words that were said, and by the phrase's English, which every pack shares."""
        english, said = self._book.languages[ENGLISH], self._words.between(start, end)
        if self._language.clauses.has(Cue.INTERJECTION, said):
            return Kind.INTERJECTION
        text = english.words(self._book.clause(reading, ENGLISH).text).text.rstrip(" .?")
        if not (english.clauses.has(Cue.COMPLETE, text) and self._language.clauses.has(Cue.COMPLETE, said)):
            return Kind.FRAGMENT
        if self._is_question(reading.phrase):
            return Kind.QUESTION
        return Kind.COMMAND if english.clauses.has(Cue.COMMAND, text) else Kind.STATEMENT

    def _judge(self, found: Found) -> tuple[Reason, ...] | None:
        """None where the wording does not fit after all."""
        said = self._words.between(found.start, found.end)
        mood, lone = self._mood_reasons(found, said), self._lone_value(found)
        if mood is None or QUESTION in found.marks or self._is_bare_digits(lone):
            return None
        reasons = list(mood)
        if COMMA in found.marks:
            reasons.append(Reason(Doubt.AMBIGUOUS, "a pause after the negation may change the meaning"))
        asked_for = any(value.type == self._expects for _, value in found.reading.values)
        if not asked_for and not found.reading.phrase.from_user and self._language.clauses.has(Cue.AMBIGUOUS, said):
            reasons.append(Reason(Doubt.AMBIGUOUS, f"'{said}' has more than one meaning"))
        # A garbled word sounds like one of hundreds of names sooner than like anything else.
        if lone and lone.type == NAME and self._expects not in (None, NAME, "open"):
            reasons.append(Reason(Doubt.AMBIGUOUS, "a name is no answer to the question"))
        if names := [word for _, value in found.reading.values for word in _unlisted(value)]:
            if self._expects != NAME and not self._language.clauses.has(Cue.NAMING, said):
                return None
            reasons.append(Reason(Doubt.UNKNOWN_WORD, f"the name '{' '.join(names)}' is spelled by its sound"))
        elif found.guessed:
            reasons.append(Reason(Doubt.AMBIGUOUS, "the number could be meant another way"))
        return tuple(reasons)

    def _may_be_about_another(self, found: Found) -> bool:
        """Where a sentence may leave its subject out, "has diabetes" is "I have" unless the question was of another."""
        book, question, english = self._book, self._question, self._book.languages[ENGLISH]
        if not question or question.phrase_id not in book.phrases or found.reading.phrase.from_user:
            return False
        said = self._words.between(found.start, found.end)
        asked = english.words(book.phrases[question.phrase_id].texts[ENGLISH].text)
        return (
            (_RELATIVE in dict(question.slots) or english.meaning.surely_has(asked, OTHER_AS_SUBJECT))
            and english.meaning.surely_has(english.words(book.clause(found.reading, ENGLISH).text), SPEAKER_AS_SUBJECT)
            and not self._language.meaning.surely_has(self._language.words(said), SPEAKER)
            and not self._language.clauses.has(Cue.OWN, said)
        )

    def _mood_reasons(self, found: Found, said: str) -> tuple[Reason, ...] | None:
        phrase, clauses, mark = found.reading.phrase, self._language.clauses, self._words.pauses[found.end]
        if phrase.from_user and self._is_unpunctuated(phrase):
            return ()
        asked = mark == QUESTION or clauses.has(Cue.ASKS, said)
        if not self._is_question(phrase):
            return None if asked and not clauses.has(Cue.REQUEST, said) else ()
        if asked or clauses.has(Cue.QUESTION, said):
            return ()
        if not found.cost and ((phrase.from_user and not mark) or not clauses.has(Cue.COMPLETE, said)):
            return ()
        return None if mark == STOP else (Reason(Doubt.AMBIGUOUS, "it may be a statement, not a question"),)

    def _is_question(self, phrase: Phrase) -> bool:
        codes = phrase.texts if phrase.from_user else (ENGLISH,)
        return any(self._last_mark(phrase, code) == QUESTION for code in codes)

    def _is_unpunctuated(self, phrase: Phrase) -> bool:
        return not any(self._last_mark(phrase, code) for code in phrase.texts)

    def _last_mark(self, phrase: Phrase, code: str) -> str:
        mark = self._book.languages[code].spelling.characters(phrase.texts[code].text[-3:]).rstrip(" ',")[-2:]
        return QUESTION if QUESTION in mark else STOP if mark.endswith(STOP) else ""

    def _is_bare_digits(self, lone: Value | None) -> bool:
        """A few small numbers in a row are a rough count, a time or a slip, unless digits were asked for."""
        short = lone is not None and lone.type == DIGITS and len(lone.id) < _SHORTEST_BARE_DIGITS
        return short and self._expects != DIGITS

    def _nearest(self, pool: list[Found]) -> list[Found]:
        """The nearest wordings. A question and a statement in the same words stay tied, however they are spelled."""
        lowest = min(found.cost for found in pool)
        nearest = [found for found in pool if found.cost == lowest]
        moods = {self._is_question(found.reading.phrase) for found in nearest}
        said = self._words.between(pool[0].start, pool[0].end)
        if self._words.ends_sentence(pool[0].end) or any(
            self._language.clauses.has(cue, said) for cue in (Cue.QUESTION, Cue.REQUEST)
        ):
            return nearest
        if not self._language.clauses.has(Cue.COMPLETE, said):
            return nearest
        return nearest + [found for found in pool if self._is_question(found.reading.phrase) not in moods]

    def _answers_question(self, found: Found) -> bool:
        if self._expects is None:
            return False
        if self._expects in ("yesno", "open"):
            return not self._is_question(found.reading.phrase) and not found.rare
        return any(value.type == self._expects for _, value in found.reading.values)

    def _fits_speaker(self, found: Found) -> bool:
        other_party = Speaker.RESPONDENT if self._language.code == ENGLISH else Speaker.OPERATOR
        return found.reading.phrase.speaker is not other_party

    def _fits_length(self, found: Found) -> bool:
        """By itself, a long run of figures is an identifier and a short one is a quantity."""
        value = self._lone_value(found)
        if value is None or not value.id.isdigit():
            return True
        is_long = len(value.id) > _LONGEST_BARE_NUMBER and not value.id.endswith("000")
        return is_long == (value.type == DIGITS)

    def _lone_value(self, found: Found) -> Value | None:
        if len(found.reading.values) != 1:
            return None
        parts = found.reading.phrase.texts[ENGLISH].shown().parts
        return None if any(isinstance(part, str) and part.strip(" .") for part in parts) else found.reading.values[0][1]

    def _meanings(self, pool: list[Found]) -> list[Found]:
        """One for each meaning, best first."""
        if len(pool) == 1:
            return pool
        pool = sorted(
            pool,
            key=lambda found: (
                found.cost,
                DANGER not in found.reading.phrase.tags,
                _depth(found.reading.values),
                found.reading.phrase.id,
            ),
        )
        keys = {
            found: {
                code: language.key(self._book.clause(found.reading, code).text)
                for code, language in self._book.languages.items()
            }
            for found in pool
        }
        if not any(self._lone_value(found) for found in pool):
            # A variant means exactly what its phrase does, so the phrase whose own text was said speaks for both.
            # And a row written for these very words knows them better than one that a slot's value happens to fit.
            said = self._language.key(self._words.between(pool[0].start, pool[0].end))
            rank = {found: (keys[found][self._language.code] != said, len(found.reading.values)) for found in pool}
            mood = {found: self._is_question(found.reading.phrase) for found in pool}
            pool = [
                found
                for found in pool
                if not any(rank[other] < rank[found] and mood[other] == mood[found] for other in pool)
            ]
        meanings: list[Found] = []
        for found in pool:
            if not any(self._same_meaning(found, keys[found], other, keys[other]) for other in meanings):
                meanings.append(found)
        return meanings

    def _same_meaning(self, one: Found, keys: dict[str, str], other: Found, other_keys: dict[str, str]) -> bool:
        if self._is_question(one.reading.phrase) != self._is_question(other.reading.phrase):
            return False
        target = self._book.other_language(self._language.code)
        if keys[target] == other_keys[target]:
            return True
        # One word in two slots, or twice in a user's list, has two meanings. In two domains, two translations.
        ambiguous = one.reading.phrase.from_user or (
            len(_leaves(one)) == len(_leaves(other)) and _leaves(one) != _leaves(other)
        )
        return keys[self._language.code] == other_keys[self._language.code] and not ambiguous


def _narrow(pool: list[Found], preferred: Callable[[Found], bool]) -> list[Found]:
    return pool if len(pool) == 1 else [found for found in pool if preferred(found)] or pool


def _unlisted(value: Value) -> list[str]:
    own = [value.heard[1]] if value.id == UNLISTED and value.heard else []
    return own + [word for _, part in value.values for word in _unlisted(part)]


def _depth(values: tuple[tuple[str, Value], ...]) -> int:
    return sum(1 + _depth(value.values) for _, value in values)


def _leaves(found: Found) -> list[Value]:
    """Its listed values that hold no number."""
    return [value for _, value in found.reading.values if not value.values and not value.id[0].isdigit()]

"""Reads a transcript as a series of known clauses, and only where that cannot change its meaning."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import pairwise

from device_app.language.clauses import Cue
from device_app.language.words import Words
from device_app.phrasebook.book import Phrasebook
from device_app.phrasebook.clause import ClauseReader, Kind, Understood
from device_app.phrasebook.entries import URGENT, Reading
from device_app.phrasebook.walk import Found, Walker
from device_app.turn import Context, Doubt, Reason

_BEAM = 3
_LONGEST_SCRAP = 3
_SHORT_TEXT = 40
_WHOLE = (Kind.QUESTION, Kind.COMMAND, Kind.STATEMENT)
_UNSURE_SPLIT = (Reason(Doubt.AMBIGUOUS, "it is unclear where one clause ends and the next begins"),)


@dataclass(frozen=True)
class Match:
    """One way to read a turn as phrases."""

    readings: tuple[Reading, ...]
    reasons: tuple[Reason, ...] = ()
    confidence: float = 1.0
    links: Mapping[int, str] = field(default_factory=dict)
    """The name of a word such as "but", by the reading that it comes before."""


@dataclass(frozen=True)
class _Parse:
    clauses: tuple[Understood, ...] = ()
    links: tuple[str | None, ...] = ()
    reasons: tuple[Reason, ...] = ()

    @property
    def rank(self) -> tuple[int, int]:
        return len(self.clauses), sum(clause.cost for clause in self.clauses)

    @property
    def readings(self) -> tuple[Reading, ...]:
        return tuple(clause.reading for clause in self.clauses)


class Matcher:
    """For one transcript."""

    def __init__(self, book: Phrasebook, text: str, language: str, context: Context | None = None) -> None:
        self._book = book
        self._language = book.languages[language]
        self.words: Words = self._language.paraphrase.reword(self._language.words(text))
        self._walker = Walker(book, language, self._language.paraphrase.lattice(self.words))
        self._reader = ClauseReader(book, language, self.words, context or Context())
        self._links = self._language.clauses.links(self.words)
        self._corrections = {start for start, _, _ in self.words.find(self._language.clauses.patterns[Cue.CORRECTION])}
        self._found = cache(self._walker.phrases)
        self.understood = cache(self._understood)
        self.kind = cache(lambda clause: self._reader.kind(clause.reading, clause.start, clause.end))

    def whole(self) -> tuple[Match, ...]:
        """Best first; empty unless every meaningful word is accounted for. More than one means that they tie."""
        parses = self._parses(0, len(self.words))
        if not parses or self._walker.exhausted:
            return ()
        best, *others = parses
        others = [other for other in others if other.readings != best.readings]
        rivals = [other for other in others if self._contradicts(best, other)]
        reasons = best.reasons + (_UNSURE_SPLIT if rivals else ())
        variations = [
            replace(best, clauses=(*best.clauses[:place], replace(clause, reading=rival), *best.clauses[place + 1 :]))
            for place, clause in enumerate(best.clauses)
            for rival in clause.rivals
        ]
        return tuple(_match(parse, reasons) for parse in (best, *variations, *rivals))

    def trusted(self) -> Match | None:
        """The known clauses of a longer text that none of its unknown words can bear on."""
        clauses: list[Understood] = []
        sentences = [
            place
            for place in range(len(self.words) + 1)
            if place in (0, len(self.words)) or self.words.ends_sentence(place)
        ]
        for start, end in pairwise(sentences):
            if self._corrects(end):
                continue
            parses = self._parses(start, end)
            clauses += parses[0].clauses if parses and not parses[0].reasons else self._islands(start, end)
        kept = [
            clause
            for clause in clauses
            if self.kind(clause) in _WHOLE and not clause.reasons and self._is_set_off(clause)
        ]
        return Match(tuple(clause.reading for clause in kept)) if kept and not self._walker.exhausted else None

    def stands_alone(self) -> bool:
        """Whether its best parse is made of whole sentences, which no neighbouring sentence is needed to complete."""
        return all(
            self.kind(clause) is not Kind.FRAGMENT
            for parse in self._parses(0, len(self.words))[:1]
            for clause in parse.clauses
        )

    def has_correction(self) -> bool:
        """Whether the speaker may have taken something back: "two, no, three"."""
        words = self.words
        numbered = {number.end for number in self._language.numbers.find(words)}
        return any(
            words.breaks(place) or place in numbered for place in self._corrections if not self._opens_turn(place)
        )

    def everywhere(self) -> Iterator[Found]:
        """Every wording in the text, whatever lies around it. In a long text, only those that start a clause."""
        words = self.words
        starts = (
            place
            for place in range(len(words))
            if len(words) <= _SHORT_TEXT or words.breaks(place) or self._beside_link(place)
        )
        return (found for start in starts for options in self._found(start).values() for found in options)

    def _clauses_from(self, start: int) -> Iterator[Understood]:
        return filter(None, (self.understood(start, end) for end in sorted(self._found(start), reverse=True)))

    def _opens_turn(self, place: int) -> bool:
        """ "No, no" and "Hello, sorry" take nothing back, but "Yes, no" does."""
        before = self.words.between(0, place)
        mentions = self._language.meaning.mentions(Words.of(before))
        agreed = any(mention.kind == "answer" and mention.sure and "yes" in mention.values for mention in mentions)
        return not agreed and all(
            self._language.clauses.has(Cue.INTERJECTION, word.strip())
            for word in before.replace(".", ",").split(",")
            if word.strip()
        )

    def _corrects(self, place: int) -> bool:
        return place in self._corrections and not self._opens_turn(place)

    def _understood(self, start: int, end: int) -> Understood | None:
        # A wording may run across a pause only to the next one, or "I fell. Yesterday I ..." could be misread.
        for crosses in (self.words.ends_sentence, self.words.breaks):
            bounded = all(
                place in (0, len(self.words)) or crosses(place) or self._beside_link(place) for place in (start, end)
            )
            if not bounded and any(map(crosses, range(start + 1, end))):
                return None
        return self._reader.understand(self._found(start)[end])

    def _beside_link(self, place: int) -> bool:
        return place in self._links or any(end == place for end, _ in self._links.values())

    def _parses(self, start: int, end: int) -> list[_Parse]:
        reached: dict[int, list[_Parse]] = {start: [_Parse()]}
        for place in range(start, end):
            for parse in sorted(reached.pop(place, ()), key=lambda parse: parse.rank)[:_BEAM]:
                if parse.clauses and not self._may_end(parse.clauses[-1]):
                    continue
                for first, link in ((place, None), *([self._links[place]] if place in self._links else [])):
                    for clause in self._clauses_from(first) if first < end else ():
                        join = self._join(parse.clauses[-1], clause, link) if parse.clauses else ()
                        if join is not None and clause.end <= end:
                            reasons = parse.reasons + clause.reasons + join
                            reached.setdefault(clause.end, []).append(
                                _Parse((*parse.clauses, clause), (*parse.links, link), reasons)
                            )
        return sorted(reached.get(end, ()), key=lambda parse: parse.rank)[:_BEAM] if start < end else []

    def _may_end(self, clause: Understood) -> bool:
        """Whether another clause can follow without being part of this one."""
        words, end = self.words, clause.end
        if self._has(Cue.DANGLING, clause) or self._corrects(end):
            return False
        if words.ends_sentence(end) or self.kind(clause) is Kind.INTERJECTION:
            return True
        if self.kind(clause) is Kind.FRAGMENT:
            return False
        return end in self._links or (
            not self._has(Cue.GOVERNS, clause) and (words.breaks(end) or self._has(Cue.CLOSED, clause))
        )

    def _join(self, left: Understood, right: Understood, link: str | None) -> tuple[Reason, ...] | None:
        """The doubts about reading these as two sentences, or None if that could change the meaning."""
        first, second = self.kind(left), self.kind(right)
        paused, new_sentence = self.words.breaks(left.end), self.words.ends_sentence(left.end)
        if left.reading == right.reading and first is not Kind.FRAGMENT:
            return ()
        negative = self._is_negative(left)
        if first is Kind.INTERJECTION:
            if self.words.words[left.end - 1] not in self._language.clauses.negators or second is Kind.INTERJECTION:
                return () if paused or second is not Kind.FRAGMENT else _UNSURE_SPLIT
            if second is Kind.FRAGMENT:
                return _UNSURE_SPLIT if paused else None
            if paused or (second is Kind.STATEMENT and self._is_negative(right)):
                return ()
            return _UNSURE_SPLIT if second is Kind.STATEMENT else None
        if second is Kind.FRAGMENT:
            # It may finish the sentence before it: "Don't take it. With food."
            return (
                _UNSURE_SPLIT if new_sentence and not negative and left.reading.phrase != right.reading.phrase else None
            )
        if new_sentence or second is Kind.INTERJECTION:
            return ()
        if second is Kind.COMMAND and not self._is_negative(right):
            # The first clause's negation or subject may reach the second verb: "Don't drink and drive."
            shares_verb = link == "and" or not paused or right.end == right.start + 1
            if shares_verb and (negative or first is Kind.QUESTION or (link and first is Kind.STATEMENT)):
                return None
        if first is not second and link == "and" and first is Kind.COMMAND:
            return None  # "Move and I will shoot."
        if paused or link:
            return ()
        return () if first is second and not self._walker.movable_beside(left.end) else _UNSURE_SPLIT

    def _contradicts(self, best: _Parse, other: _Parse) -> bool:
        if len(best.clauses) == len(other.clauses):
            cuts = [[clause.end for clause in parse.clauses] for parse in (best, other)]
            return other.rank == best.rank and cuts[0] != cuts[1]
        return (
            any(reason.doubt is Doubt.AMBIGUOUS for reason in best.reasons)
            and len(other.clauses) == len(best.clauses) + 1
        )

    def _islands(self, start: int, end: int) -> list[Understood]:
        """Known clauses between pauses or links, in a sentence that has no condition, report or correction in it."""
        words, clauses = self.words, self._language.clauses
        cuts = [place for place in range(start, end + 1) if words.breaks(place) or self._beside_link(place)]
        islands: list[Understood] = []
        for place in cuts[:-1]:
            if islands and place < islands[-1].end:
                continue
            for stop in reversed([cut for cut in cuts if place < cut]):
                if stop in self._found(place) and (clause := self.understood(place, stop)):
                    islands.append(clause)
                    break
        known = {
            place
            for clause in islands
            if self.kind(clause) is not Kind.FRAGMENT
            for place in range(clause.start, clause.end)
        }
        rest = " ".join(words.words[place] for place in range(start, end) if place not in known)
        if clauses.has(Cue.BINDING, rest) or any(self._corrects(place) for place in cuts[1:-1]):
            return []
        before = {clause: words.between(start, clause.start) for clause in islands}
        return [
            clause
            for clause in islands
            if not clauses.has(Cue.GOVERNS, before[clause])
            and (self.kind(clause) is not Kind.COMMAND or clause.start == start)
            and (clause.end == end or self._may_end(clause))
        ]

    def _is_set_off(self, clause: Understood) -> bool:
        """Not after a bare "Don't", nor before a scrap such as "with food" that may belong to it."""
        words, clauses = self.words, self._language.clauses
        before = max((place for place in range(clause.start) if words.breaks(place)), default=0)
        after = next((place for place in range(clause.end + 1, len(words) + 1) if words.breaks(place)), clause.end)
        following = words.between(clause.end, after)
        stands = any(clauses.has(cue, following) for cue in (Cue.COMPLETE, Cue.INTERJECTION))
        stands |= words.ends_sentence(clause.end) and after - clause.end > _LONGEST_SCRAP
        return not clauses.has(Cue.DANGLING, words.between(before, clause.start)) and (
            not following or stands or clause.end in self._links
        )

    def _has(self, cue: Cue, clause: Understood) -> bool:
        return self._language.clauses.has(cue, self.words.between(clause.start, clause.end))

    def _is_negative(self, clause: Understood) -> bool:
        return self._language.is_negative(Words.of(self.words.between(clause.start, clause.end)))


def _match(parse: _Parse, reasons: tuple[Reason, ...]) -> Match:
    """An urgent phrase that is shouted several times is said once."""
    kept = [
        (reading, link)
        for before, reading, link in zip((None, *parse.readings), parse.readings, parse.links, strict=False)
        if reading != before or URGENT not in reading.phrase.tags
    ]
    links = {place: link for place, (_, link) in enumerate(kept) if link}
    return Match(tuple(reading for reading, _ in kept), tuple(dict.fromkeys(reasons)), links=links)

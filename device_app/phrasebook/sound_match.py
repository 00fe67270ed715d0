"""Finds the phrase that was said when the transcript does not spell it, and tests every match against the audio."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from device_app.check.by_ear import CLOSING_MARKS, MARGIN, contrary_doubts, in_style, rival_doubts
from device_app.confidence import chance
from device_app.language import Language
from device_app.language.meaning import NUMBER
from device_app.phrasebook.book import Phrasebook
from device_app.phrasebook.entries import URGENT
from device_app.phrasebook.match import Match, Matcher
from device_app.phrasebook.sound_index import SoundAlike
from device_app.turn import DEFAULT_THRESHOLD, Context, Doubt, Hearing, Hypothesis, Reason

_SHORTLIST = 8
_LEAST_ALIKE = 55
_VERY_ALIKE = 80
_BEAMS, _EACH_BEAM = 4, 2
_ALIKE_SPREAD = 15
_HOPELESS_GAP = 45.0
_CLEAR_LEAD = 5.0
_CLIPPED_SHARE = 0.01
_SHORT_WORD = 4
_FEW_SYLLABLES = 6
_SHORT_CHARACTERS = 10
_SHORT_SHORTLIST = 24
_SHORT_GAP = 16.0
_FAR_SHORTLIST, _FAR_CHARACTERS, _FAR_GAP = 200, 48, 14.0
_LONGEST_CHARACTERS = 160
_SURFACES_TRIED = 12
_ALTERNATIVES = 3
_WORTH_OFFERING = 0.01
# Of 100. Spelling is evidence of its own: the search that produced the transcript weighed every other word.
_SOUND_WEIGHT = 0.15
_OTHER_TUNE = Reason(Doubt.AMBIGUOUS, "it may have been a question, or not one")
_ONLY_AN_ALTERNATIVE = Reason(Doubt.AMBIGUOUS, "another phrase sounded more alike")


@dataclass(frozen=True)
class Proposal:
    matches: Sequence[Match]
    """More than one where the same words have two meanings."""
    said: Hypothesis
    evidence: Mapping[str, float]
    lead: float
    """Over the best phrase with another meaning."""


@dataclass(frozen=True)
class SoundReview:
    book: Phrasebook
    calibrations: Mapping[str, Mapping[str, float]]
    """By language."""

    def __call__(
        self, matches: Sequence[Match], hearings: Sequence[Hearing], language: str, context: Context
    ) -> Sequence[Match]:
        weights, hearing = self.calibrations.get(language), hearings[0]
        if len(hearings) > 1 or not hearing.force or not weights:
            return matches
        # What the transcript's own doubts say is weighed again here, against the phrase.
        spelt = [
            replace(match, reasons=tuple(r for r in match.reasons if r not in hearing.doubts)) for match in matches
        ]
        reviewed: list[Match] = []
        for proposal in itertools.islice(self.proposals(spelt, hearing, language, context), _ALTERNATIVES):
            confidence = chance(weights, proposal.evidence)
            if _is_nearly_urgent(proposal, hearing):
                confidence = max(confidence, DEFAULT_THRESHOLD)
            # Similar is not the same: a doubtful phrase must not take the place of a transcript that can be trusted.
            outweighed = confidence < min((hearing.confidence or 0) / 2, DEFAULT_THRESHOLD) and not reviewed
            if (confidence < _WORTH_OFFERING or outweighed) and (reviewed or not matches):
                break
            doubts: tuple[Reason, ...] = (_ONLY_AN_ALTERNATIVE,)
            if not reviewed:
                doubts = (*self._doubts(proposal, hearing, language), *self._homophones(proposal, language, context))
            reviewed += [
                replace(match, confidence=confidence, reasons=match.reasons + doubts) for match in proposal.matches
            ]
        return reviewed

    def proposals(
        self, spelt: Sequence[Match], hearing: Hearing, language: str, context: Context
    ) -> Iterator[Proposal]:
        """Best first, one for each meaning. The first is what the transcript spells, if it spells a phrase."""
        rules, heard = self.book.languages[language], hearing.best
        heard_sound = rules.sound_key(heard.text)

        def rank(said: Hypothesis) -> float:
            return _score(said) + _SOUND_WEIGHT * fuzz.ratio(heard_sound, rules.sound_key(said.text))

        ranked = [(heard, spelt)] if spelt else []
        for said in sorted(self._scored_shortlist(hearing, language, bool(spelt)), key=rank, reverse=True):
            if len(ranked) > _ALTERNATIVES or (ranked and _score(said) < _score(ranked[0][0]) - _CLEAR_LEAD):
                continue
            matches = self._matches(said, hearing, language, context)
            if matches and all(
                self._meaning(matches, language) != self._meaning(other, language) for _, other in ranked
            ):
                ranked.append((said, matches))
        sounds = [rules.sound_key(said.text, exact=True) for said, _ in ranked]
        for (said, found), sound in zip(ranked, sounds, strict=True):
            rivals = [
                _score(other) for (other, _), other_sound in zip(ranked, sounds, strict=True) if other_sound != sound
            ]
            distance = Levenshtein.distance(heard_sound, rules.sound_key(said.text))
            evidence = _evidence(hearing, said, distance, len(heard_sound))
            yield Proposal(found, said, evidence, _score(said) - max(rivals, default=-math.inf))

    def _matches(self, said: Hypothesis, hearing: Hearing, language: str, context: Context) -> Sequence[Match]:
        """`said` has the transcript's closing mark, which in a poor transcript is no better than its words."""
        matches = Matcher(self.book, said.text, language, context).whole()
        if matches or (hearing.confidence or 0) >= DEFAULT_THRESHOLD:
            return matches
        unmarked = Matcher(self.book, CLOSING_MARKS.sub("", said.text, count=1), language, context).whole()
        return [replace(match, reasons=(*match.reasons, _OTHER_TUNE)) for match in unmarked]

    def _scored_shortlist(self, hearing: Hearing, language: str, spelt: bool) -> Sequence[Hypothesis]:
        heard, rules = hearing.best, self.book.languages[language]
        if not hearing.force or len(heard.text) > _LONGEST_CHARACTERS:
            return []
        index = self.book.sound_index(language)
        if len(heard.text) * rules.letter_weight <= _SHORT_CHARACTERS:
            # A word or two has too few letters to shortlist by, and its rivals cost little to score.
            alike, gap = index.shortlist(heard.text, _SHORT_SHORTLIST), _SHORT_GAP
        else:
            alike, gap = index.shortlist(heard.text, _SHORTLIST), _HOPELESS_GAP
            if hearing.is_word and hearing.alternatives and not (spelt or (alike and alike[0].likeness >= _VERY_ALIKE)):
                # A word model can lead the best transcript away from the sound, and its other beams cost nothing.
                others = hearing.alternatives(_BEAMS)[1:]
                alike += [found for other in others for found in index.shortlist(other.text, _EACH_BEAM)]
                alike.sort(key=lambda found: -found.likeness)
            least = max(_LEAST_ALIKE, alike[0].likeness - (2 if spelt else 1) * _ALIKE_SPREAD) if alike else 0
            alike = [found for found in alike if found.likeness >= least]
        scored = _scoring_above(_score(heard) - (_CLEAR_LEAD if spelt else gap), alike, hearing, rules)
        # Two words are very like many a phrase by chance.
        if spelt or (scored and alike[0].likeness >= _VERY_ALIKE and len(heard.text) > 2 * _SHORT_CHARACTERS):
            return scored
        return [*scored, *self._far_fetched(hearing, language, scored)]

    def _far_fetched(self, hearing: Hearing, language: str, near: Sequence[Hypothesis]) -> Sequence[Hypothesis]:
        """A word model can make a short, unclear sentence into other words, by which no shortlist will find it."""
        heard = hearing.best
        floor = max([_score(heard) - _FAR_GAP, *map(_score, near)])
        unsure = (hearing.confidence or 0) < DEFAULT_THRESHOLD and floor < _score(heard) - MARGIN
        if not (hearing.is_word and unsure and len(heard.text) <= _FAR_CHARACTERS):
            return []
        alike = self.book.sound_index(language).shortlist(heard.text, _FAR_SHORTLIST)
        return _scoring_above(floor, alike, hearing, self.book.languages[language], _SHORTLIST)

    def _meaning(self, matches: Sequence[Match], language: str) -> list[str]:
        other = self.book.other_language(language)
        return [
            self.book.languages[other].fold(self.book.clause(reading, other).text) for reading in matches[0].readings
        ]

    def _doubts(self, proposal: Proposal, hearing: Hearing, language: str) -> tuple[Reason, ...]:
        rules, said = self.book.languages[language], proposal.said
        doubts = hearing.doubts
        # One short word has no context to lean on, and "no" is heard as "now" with some confidence.
        if proposal.lead < (MARGIN if len(rules.fold(said.text)) > _SHORT_WORD else _CLEAR_LEAD):
            doubts += (Reason(Doubt.UNCLEAR, "another phrase sounds much the same"),)
        others = list(self._other_values(proposal, language))
        syllables = rules.spelling.unspaced_letters(said.text)
        if 0 < syllables <= _FEW_SYLLABLES and not hearing.is_word:
            doubts += tuple(itertools.islice(_likelier_sounds(hearing, said, rules), 1))
        if said is not hearing.best:
            doubts = tuple(doubt for doubt in doubts if doubt.doubt is not Doubt.AMBIGUOUS)
            others += rules.opposite_texts(said.text)
            has_number = any(
                found.sure and found.kind == NUMBER for found in rules.meaning.mentions(rules.words(said.text))
            )
            # Where each letter is a word, a short one can make a question or a past, and costs little to skip.
            if syllables != rules.spelling.unspaced_letters(hearing.best.text):
                doubts += (Reason(Doubt.AMBIGUOUS, "it had more or fewer syllables than this phrase"),)
            # One of a few syllables is often the whole meaning, and nothing around it says which word it was.
            # Where one was misheard, so may a number's have been, and a last "point five" is the first to go.
            elif syllables and proposal.evidence["log_distance"] and (syllables <= _FEW_SYLLABLES or has_number):
                doubts += (Reason(Doubt.AMBIGUOUS, f"it sounded more like '{hearing.best.text}'"),)
            if not _is_nearly_urgent(proposal, hearing):
                doubts += contrary_doubts(hearing, said, rules, partial(self._in_domain, language))
        return tuple(dict.fromkeys(doubts + rival_doubts(hearing, said, others, rules)))

    def _homophones(self, proposal: Proposal, language: str, context: Context) -> Iterator[Reason]:
        """Where two phrases sound exactly alike, a recognizer's spelling is only its guess."""
        rules, said = self.book.languages[language], proposal.said.text
        if not rules.readings.homophones_ask:
            return
        sound, meaning = rules.sound_key(said, exact=True), self._meaning(proposal.matches, language)
        for alike in self.book.sound_index(language).shortlist(said, _SHORTLIST):
            if rules.sound_key(alike.text, exact=True) == sound and rules.key(alike.text) != rules.key(said):
                matches = Matcher(self.book, alike.text, language, context).whole()
                if matches and self._meaning(matches, language) != meaning:
                    yield Reason(Doubt.AMBIGUOUS, f"'{alike.text}' sounds the same")

    def _in_domain(self, language: str, word: str) -> bool:
        shipped, _ = self.book.indexes(language)
        return all(map(shipped.knows, self.book.languages[language].words(word).words))

    def _other_values(self, proposal: Proposal, language: str) -> Iterator[str]:
        """What was said, with one slot's value changed. Each clause is changed in the words that are nearest to it."""
        readings = proposal.matches[0].readings
        if not any(reading.values for reading in readings):
            return

        def nearest(texts: Iterator[str]) -> str:
            return max(
                itertools.islice(texts, _SURFACES_TRIED),
                key=lambda text: fuzz.ratio(text.lower(), proposal.said.text.lower()),
            )

        clauses = [nearest(self.book.surfaces(reading, language)) for reading in readings]
        for place, reading in enumerate(readings):
            for opposite in self.book.opposites(reading, language):
                yield " ".join(
                    [*clauses[:place], nearest(self.book.surfaces(opposite, language)), *clauses[place + 1 :]]
                )


def _scoring_above(
    floor: float, alike: Sequence[SoundAlike], hearing: Hearing, rules: Language, most: int | None = None
) -> list[Hypothesis]:
    texts = [*dict.fromkeys(in_style(found.text, hearing.best.text, rules) for found in alike)]
    return [said for said in hearing.force(texts, floor, most) if _score(said) > floor] if hearing.force else []


def _likelier_sounds(hearing: Hearing, said: Hypothesis, rules: Language) -> Iterator[Reason]:
    """A greedy search that takes one wrong syllable completes a common saying from it, which is likely a phrase."""
    for other in hearing.alternatives(_BEAMS) if hearing.alternatives else ():
        if _score(other) > _score(said) and rules.sound_key(other.text) != rules.sound_key(said.text):
            yield Reason(Doubt.AMBIGUOUS, f"it sounded more like '{other.text}'")


def _is_nearly_urgent(proposal: Proposal, hearing: Hearing) -> bool:
    """Shouting and clipping turn "stop" into "step", and a warning that waits for a read-back comes too late."""
    urgent = all(URGENT in reading.phrase.tags for reading in proposal.matches[0].readings)
    one_letter_off = proposal.evidence["log_distance"] <= math.log1p(1)
    clipped = hearing.evidence["clipped"] > _CLIPPED_SHARE
    return urgent and clipped and one_letter_off and 0 < _score(hearing.best) - _score(proposal.said) < _CLEAR_LEAD


def _score(said: Hypothesis) -> float:
    return said.log_prob or 0.0


def _evidence(hearing: Hearing, said: Hypothesis, distance: int, letters: int) -> dict[str, float]:
    heard = hearing.best
    gap = max(_score(heard) - _score(said), 0)
    return {
        "log_gap": math.log1p(gap),
        "worst": said.worst,
        "log_distance": math.log1p(distance),
        "distance_a_letter": distance / max(letters, 1),
        # Where the transcript is the likelier text, it is more likely what was said than a slip.
        "likelier_text": math.asinh((said.prior - heard.prior) / 5),
        "log_doubt": hearing.evidence["log_doubt"],
        "no_speech": hearing.evidence["no_speech"],
        "log_doubt_if_unlike": hearing.evidence["log_doubt"] * (distance > 0),
    }

"""From what was heard to a decision: known phrases first, then free translation, and otherwise ask again."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from device_app.check import check_translation, in_wrong_script, meanings_differ
from device_app.decide import decide, transcript_trust
from device_app.phrasebook import Phrasebook
from device_app.phrasebook.danger import find_danger
from device_app.phrasebook.match import Match, Matcher
from device_app.translate.free import Checked, recognizers_translation, translate_freely
from device_app.translate.sentences import sentences, transcript_of, with_pauses
from device_app.translate.translator import Translator
from device_app.turn import (
    Candidate,
    Clause,
    Context,
    Decision,
    Doubt,
    Hearing,
    Hypothesis,
    Reason,
    Route,
    TurnResult,
    Utterance,
)

MAX_CHARACTERS = 4000
"""About four minutes of speech."""

Translators = Callable[[str], Sequence[Translator]]
"""Gives those out of a language, best first. It is called only when the phrasebook is not enough."""
Review = Callable[[Sequence[Match], Sequence[Hearing], str, Context], Sequence[Match]]
"""Takes the matches that the transcript spells out, and gives those to use, best first, perhaps judged by sound."""

_GAPS = Reason(Doubt.GAPS, "only part of what was said could be translated")
_POSSIBLE_DANGER = Reason(Doubt.UNCLEAR, "this may have been said")


class Router:
    def __init__(
        self, phrasebook: Phrasebook, translators: Translators = lambda _: (), review: Review | None = None
    ) -> None:
        self._book = phrasebook
        self._translators = translators
        self._review = review
        # The steps of one turn read the same text.
        self._matcher = lru_cache(2)(partial(Matcher, phrasebook))

    def warm_up(self) -> None:
        """Reads the indexes and compiles the rules, so that the first turn does not."""
        for code, language in self._book.languages.items():
            self._danger([Hearing(Hypothesis("1"))], code, Context())
            meanings_differ("1", "1", language)

    def route(
        self, hearings: Sequence[Hearing], language: str, context: Context | None = None, turn_id: int = 0
    ) -> TurnResult:
        """One hearing for each stretch of speech. Typed text is `Hearing(Hypothesis(text), confidence=1.0)`."""
        context = context or Context()
        target = self._book.languages[self._book.other_language(language)]
        source = self._book.languages[language]
        result = TurnResult(turn_id, language, transcript_of(hearings), Decision.REPHRASE)
        if len(result.transcript) > MAX_CHARACTERS:
            return replace(
                result, reasons=(Reason(Doubt.FAULT, f"over {MAX_CHARACTERS} characters: give it in shorter turns"),)
            )
        hearings = [hearing for hearing in hearings if len(source.words(hearing.best.text))]
        if not hearings:
            return replace(result, decision=Decision.SILENCE, reasons=(Reason(Doubt.NO_SPEECH, "no words were heard"),))
        started = time.perf_counter()
        candidates = [
            self.candidate(match, language, context) for match in self.find_phrases(hearings, language, context)
        ]
        matched = time.perf_counter()
        if not candidates and in_wrong_script(result.transcript, source, target):
            return replace(result, reasons=(Reason(Doubt.WRONG_LANGUAGE, f"this is {target.name}, not {source.name}"),))
        if not candidates or decide(candidates[0], context)[0] is Decision.REPHRASE:
            others = self._without_phrases(hearings, language, context)
            # Where neither is fit to be spoken, the likelier is still the best translation.
            usable = others and decide(others[0], context)[0] is not Decision.REPHRASE
            if others and (usable or not candidates or others[0].confidence > candidates[0].confidence):
                candidates = others
        twins = [
            Reason(Doubt.AMBIGUOUS, f"'{word}' may mean {senses}")
            for word, senses in source.meaning.twins(result.transcript)
        ]
        candidates = [replace(candidate, reasons=(*candidate.reasons, *twins)) for candidate in candidates]
        unknown = (*(doubt for hearing in hearings for doubt in hearing.doubts), _not_known(source.name))
        decision, reasons = decide(candidates[0], context) if candidates else (Decision.REPHRASE, unknown)
        danger = None if decision is Decision.SPEAK else self._danger(hearings, language, context)
        ms = {"match": (matched - started) * 1000, "translate": (time.perf_counter() - matched) * 1000}
        return replace(result, decision=decision, candidates=tuple(candidates), reasons=reasons, danger=danger, ms=ms)

    def find_phrases(self, hearings: Sequence[Hearing], language: str, context: Context) -> Sequence[Match]:
        """The ways to read the whole turn as phrases, best first, each as sure as the transcript is."""
        matches = self._matcher(with_pauses(hearings, self._book.languages[language]), language, context).whole()
        if matches:
            confidence, reasons = transcript_trust(hearings, partial(self._is_rival, language, context))
            matches = tuple(replace(match, confidence=confidence, reasons=match.reasons + reasons) for match in matches)
        return self._review(matches, hearings, language, context) if self._review else matches

    def candidate(self, match: Match, language: str, context: Context) -> Candidate:
        """Renders a match in both languages, and checks it. A user's own pair is taken as written."""
        book, other = self._book, self._book.other_language(language)
        clauses: dict[str, list[Clause]] = {language: [], other: []}
        reasons = match.reasons
        for place, reading in enumerate(match.readings):
            for code, said in clauses.items():
                link = book.languages[code].clauses.link_wordings.get(match.links.get(place, ""))
                said += [
                    *([link] if link else []),
                    book.clause(reading, code, context.female_addressee and code == other),
                ]
            if not reading.phrase.from_user:
                reasons += check_translation(
                    clauses[language][-1].text, clauses[other][-1].text, book.languages[language], book.languages[other]
                )
        translation, meaning = (Utterance(code, tuple(clauses[code])) for code in (other, language))
        return Candidate(
            translation, meaning, Route.PHRASE, match.confidence, reasons, tuple(map(book.act, match.readings))
        )

    def _is_rival(self, language: str, context: Context, best: str, other: str) -> bool:
        ours, theirs = (self._matcher(text, language, context).whole() for text in (best, other))
        if ours and theirs:
            return ours[0].readings != theirs[0].readings
        return meanings_differ(best, other, self._book.languages[language])

    def _without_phrases(self, hearings: Sequence[Hearing], language: str, context: Context) -> list[Candidate]:
        """The free translation, or failing that the parts that can be trusted."""
        rules = self._book.languages[language]
        text = with_pauses(hearings, rules)
        matcher = self._matcher(text, language, context)
        confidence, reasons = transcript_trust(hearings, lambda best, other: rules.key(best) != rules.key(other))
        whole: list[Candidate] = []
        if translators := self._translators(language):
            parts = [self._sentence(*piece, translators, language, context) for piece in sentences(text, rules)]
            corrected = matcher.has_correction()
            doubts = (Reason(Doubt.AMBIGUOUS, "the speaker may have taken something back"),) if corrected else ()
            whole = [_joined(parts, confidence, reasons + doubts)]
            if decide(whole[0], context)[0] is not Decision.REPHRASE:
                return whole
            sure = [part for part in parts if decide(part, context)[0] is Decision.SPEAK]
            if sure and len(sure) < len(parts) and not corrected:
                return _usable([_joined(sure, confidence, (*reasons, _GAPS))], context) + whole
        elif own := recognizers_translation(hearings, rules, self._book.languages[self._book.other_language(language)]):
            whole = [_joined([self._free_candidate(transcript_of(hearings), own, language)], confidence, reasons)]
            if _usable(whole, context):
                return whole
        if trusted := matcher.trusted():
            part = self.candidate(replace(trusted, confidence=confidence, reasons=(*reasons, _GAPS)), language, context)
            return _usable([part], context) + whole
        return whole

    def _sentence(
        self, text: str, cut: bool, translators: Sequence[Translator], language: str, context: Context
    ) -> Candidate:
        book, other = self._book, self._book.other_language(language)
        doubts = (Reason(Doubt.AMBIGUOUS, "a long sentence had to be cut"),) if cut else ()
        matcher = self._matcher(text, language, context)
        if (matches := matcher.whole()) and not matches[0].reasons and matcher.stands_alone():
            known = self.candidate(replace(matches[0], reasons=doubts), language, context)
            if known.reasons == doubts:
                return known
        free = translate_freely(text, translators, book.languages[language], book.languages[other])
        return self._free_candidate(text, replace(free, reasons=free.reasons + doubts), language)

    def _free_candidate(self, text: str, free: Checked, language: str) -> Candidate:
        translation = Utterance(self._book.other_language(language), (Clause(free.text),))
        return Candidate(translation, Utterance(language, (Clause(text),)), Route.NEURAL, free.confidence, free.reasons)

    def _danger(self, hearings: Sequence[Hearing], language: str, context: Context) -> Candidate | None:
        matcher = self._matcher(with_pauses(hearings, self._book.languages[language]), language, context)
        reading = find_danger(self._book, matcher, language)
        return self.candidate(Match((reading,), (_POSSIBLE_DANGER,), 0.0), language, context) if reading else None


def _not_known(language_name: str) -> Reason:
    return Reason(
        Doubt.NOT_IN_PHRASEBOOK, f"the phrasebook lacks this, and no free translator from {language_name} is installed"
    )


def _usable(candidates: list[Candidate], context: Context) -> list[Candidate]:
    return [candidate for candidate in candidates if decide(candidate, context)[0] is not Decision.REPHRASE]


def _joined(parts: Sequence[Candidate], heard: float, reasons: tuple[Reason, ...]) -> Candidate:
    """As sure as the transcript and the least sure part together."""
    translation, meaning = (
        Utterance(utterances[0].language, tuple(clause for utterance in utterances for clause in utterance.clauses))
        for utterances in ([part.translation for part in parts], [part.meaning for part in parts])
    )
    route = Route.NEURAL if any(part.route is Route.NEURAL for part in parts) else Route.PHRASE
    reasons = tuple(dict.fromkeys((*reasons, *(reason for part in parts for reason in part.reasons))))
    acts = tuple(act for part in parts for act in part.acts)
    return Candidate(translation, meaning, route, heard * min(part.confidence for part in parts), reasons, acts)

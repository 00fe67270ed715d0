"""From the blocks of a recording to translated sentences, holding only a few stretches at a time."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import regex

from device_app.audio import HEARING_RATE_HZ, Samples
from device_app.errors import InputError
from device_app.hear.word_model import load_word_model
from device_app.packs.pack import Pack
from device_app.phrasebook.match import Matcher
from device_app.pipeline import Pipeline
from device_app.transcribe.boundaries import Boundaries
from device_app.transcribe.bursts import find_bursts
from device_app.transcribe.listeners import hear_apart, in_order
from device_app.transcribe.parts import Part, cut_into_parts, reworded
from device_app.transcribe.sentence import Position, Sentence, Trust
from device_app.transcribe.speakers import label_speakers
from device_app.transcribe.stretches import Stretch, find_stretches
from device_app.translate.sentences import transcript_of
from device_app.turn import ENGLISH, Context, Decision, Doubt, Hearing, Reason, Route, TurnResult

OWN_TRANSLATION = "translates_recordings"
"""A recognizer's option: for a long recording its own English is better than the pack's translators."""

_LONGEST_SENTENCE_S = 20.0
_LONGEST_HESITATION_S = 2.5
_CUT_OFF_S = 1.0
_TRUST = {Decision.SPEAK: Trust.SURE, Decision.CONFIRM: Trust.UNSURE}
_TOO_LONG = Reason(Doubt.AMBIGUOUS, "a long sentence had to be cut")
_CUT_OFF = Reason(Doubt.UNCLEAR, "the recording breaks off here")
_FULL_STOP = regex.compile(r"[.。]+$")


class OtherRecordingError(InputError):
    """The speech is not what the position to carry on from was taken in."""


@dataclass(frozen=True)
class _Due:
    stretch: Stretch
    speaker: int
    position: Position | None
    after: Position | None
    """Where an earlier run stopped, if it was in this stretch."""


@dataclass(frozen=True)
class _Placed:
    part: Part
    speaker: int
    position: Position | None


class Transcriber:
    def __init__(self, pack: Pack, language: str, most_speakers: int | None = None, listeners: int = 1) -> None:
        side = pack.side(language)
        options = side.recognizer.options if side.recognizer else {}
        if side is pack.other and options.get("translates") and options.get(OWN_TRANSLATION):
            pack = replace(pack, other=replace(side, translators=()))
        self._pipeline, self._language, self._most_speakers = Pipeline(pack), language, most_speakers
        self._recognizer = self._pipeline.recognizer(language)
        # Copies of a pair of recognizers would share the two, and with them the stretch that is being heard.
        self._listeners = 1 if side.second_recognizer else listeners
        self._book = self._pipeline.phrasebook
        # Not `Pipeline.route`, which also asks whether a voice can say the translation.
        self._router = self._pipeline.router_for(self._book)
        word_model = getattr(self._recognizer, "word_model", None) or load_word_model(side.folder)
        self._boundaries = Boundaries(self._book.languages[language], word_model)

    def sentences(
        self,
        blocks: Iterable[Samples],
        after: Position | None = None,
        reached: Callable[[float], None] = lambda _: None,
    ) -> Iterator[Sentence]:
        """`reached` is told the time of each stretch. If `blocks` breaks off, its error follows the last sentence."""
        sound = _Sound(blocks)
        held: list[_Placed] = []
        for placed in self._parts(sound, after, reached):
            if held and self._ends_before(held, placed):
                yield self._translated(held)
                held = []
            elif held and placed.part.end_s - held[0].part.start_s > _LONGEST_SENTENCE_S:
                # No place to carry on from: the rest would be taken for a whole sentence.
                yield replace(self._translated([*held[:-1], _doubted(held[-1], _TOO_LONG)]), position=None)
                held, placed = [], _doubted(placed, _TOO_LONG)
            elif held:
                held[-1], placed = self._run_together(held[-1], placed)
            held.append(placed)
        if held:
            cut_off = sound.damage and sound.read_s - held[-1].part.end_s < _CUT_OFF_S
            yield self._translated([*held[:-1], _doubted(held[-1], _CUT_OFF) if cut_off else held[-1]])
        if sound.damage:
            raise sound.damage

    def _parts(self, sound: "_Sound", after: Position | None, reached: Callable[[float], None]) -> Iterator[_Placed]:
        due = self._due(sound, after, reached)
        for each, hearing in in_order(self._hear, due, self._listeners, lambda each: each.stretch.seconds):
            for place, part in enumerate(self._cut(hearing, each.stretch)):
                if not each.after or place > each.after.part:
                    yield _Placed(part, each.speaker, each.position and replace(each.position, part=place))

    def _due(self, sound: "_Sound", after: Position | None, reached: Callable[[float], None]) -> Iterator[_Due]:
        """To carry on, the speech and the speakers are found again from the start, which costs little. So the result
        is that of an unbroken run, and no voiceprint is ever stored."""
        checksum, number = 0, -1
        stretches = label_speakers(find_stretches(find_bursts(sound)), self._most_speakers)
        for number, (stretch, speaker) in enumerate(stretches):
            reached(stretch.start_s)
            checksum = zlib.crc32(stretch.samples.tobytes(), checksum)
            begun = after if after and number == after.stretch else None
            if begun and checksum != begun.checksum:
                raise OtherRecordingError
            if not after or number >= after.stretch:
                yield _Due(stretch, speaker, None if sound.damage else Position(number, 0, checksum), begun)
        if after and number < after.stretch:
            raise sound.damage or OtherRecordingError

    def _hear(self, due: _Due) -> Hearing:
        """The only part that runs on the listeners' threads."""
        hearing = hear_apart(self._recognizer, due.stretch.samples)
        hearing = self._pipeline.without_needless_english(hearing, self._language)
        return hearing.with_english(hearing.english()) if hearing.english else hearing

    def _cut(self, hearing: Hearing, stretch: Stretch) -> list[Part]:
        # Scoring its opposites against the audio can only make a sure sentence unsure, so that waits until one is.
        hearing = replace(self._judged(replace(hearing, force=None)), force=hearing.force)
        parts = cut_into_parts(hearing, stretch.bursts, self._boundaries, self._book.languages[ENGLISH])
        doubts = self._judged(hearing).doubts if len(parts) > 1 else hearing.doubts
        return [replace(part, hearing=replace(part.hearing, doubts=doubts)) for part in parts]

    def _judged(self, hearing: Hearing) -> Hearing:
        judged = self._pipeline.judge(hearing, self._language)
        return replace(judged, doubts=tuple(dict.fromkeys(judged.doubts)))

    def _ends_before(self, held: Sequence[_Placed], following: _Placed) -> bool:
        pause_s = following.part.start_s - held[-1].part.end_s
        if not following.part.opens_stretch or following.speaker != held[-1].speaker or pause_s > _LONGEST_HESITATION_S:
            return True
        if _may_be_noise(held[-1]) or _may_be_noise(following):
            return True
        before = transcript_of([placed.part.hearing for placed in held])
        if self._boundaries.is_dangling(before):
            return False
        return self._boundaries.chance(before, following.part.text, pause_s) > 0.5

    def _run_together(self, before: _Placed, after: _Placed) -> tuple[_Placed, _Placed]:
        """Whisper gives every stretch a capital and a full stop, wherever it was cut."""
        first = after.part.text.split()[0]
        shipped, _ = self._book.indexes(self._language)
        common = len(first) > 1 and first.istitle() and shipped.knows(self._boundaries.language.fold(first))
        text = first.lower() + after.part.text.removeprefix(first) if common else after.part.text
        return self._with_text(before, _FULL_STOP.sub("", before.part.text)), self._with_text(after, text)

    def _with_text(self, placed: _Placed, text: str) -> _Placed:
        hearing = self._judged(placed.part.hearing)
        return _with_hearing(placed, reworded(hearing, text, hearing.english() if hearing.english else None))

    def _translated(self, held: Sequence[_Placed]) -> Sentence:
        times_s = round(held[0].part.start_s, 3), round(held[-1].part.end_s, 3)
        blank = Sentence(*times_s, held[0].speaker, "", None, Trust.UNRELIABLE, position=held[-1].position)
        if _may_be_noise(held[0]):
            # Whisper makes fluent words of music and of a crowd, so they are given only as a reason.
            reason = Reason(Doubt.NO_SPEECH, f"it may be only noise, which sounded like '{held[0].part.text}'")
            return replace(blank, reasons=(str(reason),))
        result = self._route([placed.part.hearing for placed in held])
        # Whisper changes between a language's scripts from one sentence to the next.
        transcript = self._boundaries.language.spelling.in_standard_letters(result.transcript)
        return _with_result(replace(blank, transcript=transcript), result)

    def _route(self, hearings: list[Hearing]) -> TurnResult:
        result = self._router.route(hearings, self._language)
        if result.decision is Decision.SPEAK and (judged := [*map(self._judged, hearings)]) != hearings:
            result = self._router.route(judged, self._language)
        if result.decision is Decision.SPEAK or not hearings[0].force or not (best := result.best):
            return result
        if best.route is Route.NEURAL or Matcher(self._book, result.transcript, self._language, Context()).whole():
            return result
        # A phrase that only sounds alike is fluent and may be about anything, and nobody is there to reject it.
        doubts = (*hearings[0].doubts, Reason(Doubt.AMBIGUOUS, f"it sounded a little like '{best.meaning.text}'"))
        return self._router.route([replace(hearings[0], force=None, doubts=doubts), *hearings[1:]], self._language)


def _with_result(sentence: Sentence, result: TurnResult) -> Sentence:
    # A reader cannot ask for the rest, so a whole translation, marked, serves better than its trusted half.
    whole = (each for each in result.candidates if all(reason.doubt is not Doubt.GAPS for reason in each.reasons))
    best, reasons, trust = result.best, result.reasons, _TRUST.get(result.decision, Trust.UNRELIABLE)
    if any(reason.doubt is Doubt.GAPS for reason in reasons):
        best, trust = next(whole, best), Trust.UNRELIABLE
        reasons = best.reasons if best and best.reasons else reasons
    sentence = replace(sentence, trust=trust, reasons=tuple(map(str, reasons)))
    if not best or any(reason.doubt is Doubt.WRONG_LANGUAGE for reason in reasons):
        return sentence
    return replace(sentence, translation=best.translation.text or None, meaning=best.meaning.text, route=best.route)


def _may_be_noise(placed: _Placed) -> bool:
    return any(reason.doubt is Doubt.NO_SPEECH for reason in placed.part.hearing.doubts)


class _Sound:
    """Ends quietly at damage, so that the speech before it still comes out of every stage."""

    def __init__(self, blocks: Iterable[Samples]) -> None:
        self._blocks = blocks
        self.read_s = 0.0
        self.damage: InputError | None = None

    def __iter__(self) -> Iterator[Samples]:
        try:
            for block in self._blocks:
                self.read_s += len(block) / HEARING_RATE_HZ
                yield block
        except InputError as error:
            self.damage = error


def _with_hearing(placed: _Placed, hearing: Hearing) -> _Placed:
    return replace(placed, part=replace(placed.part, hearing=hearing))


def _doubted(placed: _Placed, reason: Reason) -> _Placed:
    hearing = placed.part.hearing
    return _with_hearing(placed, replace(hearing, doubts=(*hearing.doubts, reason)))

"""A language that has no voice: the device says only what a person has recorded."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from device_app.audio import Audio
from device_app.errors import InputError
from device_app.speak.sentence import Sentence
from device_app.turn import Candidate, Decision, Doubt, Reason, TurnResult, Utterance

RECORDINGS = "recordings"
"""Its back end's name."""

_UNRECORDED = Reason(Doubt.NOT_IN_PHRASEBOOK, "the language has no voice, and nobody has recorded this sentence")


class NoVoice:
    def stream(self, sentence: Sentence, speed: float = 1.0) -> Iterator[Audio]:
        raise InputError("The language has no voice, and a sentence is not recorded: see `dragoman phrases record`.")


def only_recorded(result: TurnResult, can_say: Callable[[Utterance], bool]) -> TurnResult:
    """Asks for other words where the translation, or the read-back that it needs, could not be sounded."""

    def can_offer(candidate: Candidate) -> bool:
        return can_say(candidate.translation) and can_say(candidate.meaning)

    if result.danger and not can_say(result.danger.translation):
        result = replace(result, danger=None)
    if not (best := result.best) or result.decision not in (Decision.SPEAK, Decision.CONFIRM):
        return result
    if can_say(best.translation) if result.decision is Decision.SPEAK else can_offer(best):
        return replace(result, candidates=(best, *filter(can_offer, result.candidates[1:])))
    return replace(result, decision=Decision.REPHRASE, reasons=(_UNRECORDED, *result.reasons))

"""What becomes of a recording that is over, and of the result that comes back for it."""

from dataclasses import replace

from device_app.conversation import buttons, confirmation, faults, respondent, trust, turns
from device_app.conversation.actions import Heard
from device_app.conversation.events import Translated
from device_app.conversation.phases import Listening, Rest, Silent, Turn, Working
from device_app.conversation.state import State
from device_app.conversation.values import Party
from device_app.turn import ENGLISH, Decision, Doubt, Reason, TurnResult
from hw.levels import InputProblem
from hw.tones import Tone


def close_if_over(state: State, listening: Listening) -> bool:
    if not turns.is_over(listening, hurried=listening.silent is Silent.WARNING):
        return False
    if listening.released_s is None and listening.turn.held:
        # Whatever the button does from here on is too late to mean anything.
        state.press = None
    if listening.voice.started:
        turns.finish(state, listening)
        return True
    turns.abandon(state)
    if listening.voice.muted:
        _close_muted(state, listening)
    elif listening.turn.speaker is Party.RESPONDENT:
        respondent.silence(state, listening.turn)
    elif listening.silent is Silent.NOTHING:
        state.say(Tone.FAILED, "nothing-heard")
    else:
        buttons.obey_silence(state, listening)
    return True


def _close_muted(state: State, listening: Listening) -> None:
    """The speaker may have been talking all along, so nothing is said to the other party on the strength of this.

    The harmless commands still work, because some headsets send no signal at all between words.
    """
    if listening.silent is Silent.BACK and not isinstance(listening.before, Rest):
        buttons.obey_silence(state, listening)
    state.say(Tone.FAILED, "input-muted")
    if listening.silent is Silent.MENU:
        buttons.obey_silence(state, listening)
    elif listening.turn.check:
        respondent.give_up(state, "not-confirmed")


def take_arrived(state: State) -> bool:
    """A result waits while a button is down, because the press may be about to cancel it."""
    for event in state.arrived:
        phase, result = state.phase, event.result
        current = isinstance(phase, Working) and phase.turn.id == result.turn_id
        if current and state.press:
            continue
        state.arrived.remove(event)
        if isinstance(phase, Working) and current:
            _take(state, phase.turn, event)
        elif result.language != ENGLISH and result.turn_id >= state.session.first_turn_id:
            respondent.keep_danger(state, result)
        return True
    return False


def _take(state: State, turn: Turn, event: Translated) -> None:
    result = event.result
    if turn.truncated:
        result = _with_gap(result, "the turn reached its time limit")
    elif turn.overlapped and not (result.best and trust.is_urgent(result.best)):
        result = _with_gap(result, "it began while the device was speaking")
    state.enter(Rest())
    state.emit(Heard(turn.speaker, result))
    if result.decision is Decision.ERROR:
        faults.fail(state)
        return
    if not turn.check:
        state.session.last_result = result
    if turn.speaker is Party.OPERATOR:
        confirmation.judge(state, result)
    else:
        respondent.judge(state, turn, result)
    if turn.truncated:
        state.notify(state.line("too-long"))
    if event.problem and event.problem is not InputProblem.MUTED:
        if result.decision is not Decision.SPEAK:
            state.session.told.discard(f"input-{event.problem}")
        state.notify_once(f"input-{event.problem}")


def _with_gap(result: TurnResult, why: str) -> TurnResult:
    """What was lost may have held the "not"."""
    decision = Decision.CONFIRM if result.decision is Decision.SPEAK else result.decision
    return replace(result, decision=decision, reasons=(*result.reasons, Reason(Doubt.GAPS, why)))

"""The operator's sentence: spoken, read back for approval, or asked for again."""

from device_app.config import Confirmation
from device_app.conversation import delivery, trust, turns
from device_app.conversation.phases import Choice, Confirming
from device_app.conversation.state import State
from device_app.conversation.values import Line, Party, Purpose, Standing
from device_app.turn import Decision, Doubt, TurnResult
from hw.tones import Tone

_STOP_WINDOW_S = 1.0
_ANSWER_S = 15.0
_SCREEN_ANSWER_S = 60.0
_CLICK_ANSWER_S = 4.0
_EXPLANATIONS = {
    Doubt.WRONG_LANGUAGE: "wrong-language",
    Doubt.FAILED_CHECK: "failed-check",
    Doubt.UNKNOWN_WORD: "unknown-word",
    Doubt.NOT_IN_PHRASEBOOK: "not-in-phrasebook",
}


def judge(state: State, result: TurnResult) -> None:
    mode = state.settings.confirmation
    sure = trust.sure(result)
    if sure and (mode in (Confirmation.FLOW, Confirmation.WHEN_UNSURE) or trust.is_urgent(sure)):
        delivery.deliver(state, Party.OPERATOR, result, sure, Standing.SURE)
    elif candidates := trust.offerable(result) or ((result.danger,) if result.danger else ()):
        read_back(state, Choice(result, candidates, automatic=bool(sure) and mode is Confirmation.READ_BACK))
    else:
        state.say(Tone.FAILED, _explanation(result))


def read_back(state: State, choice: Choice) -> None:
    choice.heard = False
    state.enter(Confirming(choice))
    if choice.candidate is not trust.sure(choice.result):
        state.say(Tone.UNSURE)
        if trust.has_gaps(choice.result):
            state.say("confirm-part")
    if Doubt.OTHER_VARIETY in trust.doubts(*choice.candidate.reasons):
        state.say("confirm-standard")
    if trust.once_approved(choice.result, choice.candidate) is Standing.UNSURE:
        state.say("confirm-rough")
    elif not choice.automatic and not trust.has_gaps(choice.result):
        state.say("confirm")
    state.floor.add(Line(Party.OPERATOR, choice.candidate.meaning, purpose=Purpose.READ_BACK))
    if not choice.automatic and not state.screen and "tap-to-accept" not in state.session.told:
        state.session.told.add("tap-to-accept")
        state.say("tap-to-accept")


def accept(state: State, choice: Choice) -> None:
    standing = trust.once_approved(choice.result, choice.candidate)
    delivery.deliver(state, Party.OPERATOR, choice.result, choice.candidate, standing)


def tap(state: State, choice: Choice) -> None:
    """A tap that cut the read-back short, or came in the pause for stopping it, means "no"."""
    if choice.heard and not choice.automatic:
        accept(state, choice)
    else:
        cancel(state)


def cancel(state: State) -> None:
    state.hush()
    turns.abandon(state)
    state.say("cancelled")


def step(state: State, choice: Choice, by: int = 1) -> None:
    state.hush()
    choice.automatic = False
    if len(choice.candidates) == 1:
        state.say("no-alternative")
    choice.index = (choice.index + by) % len(choice.candidates)
    read_back(state, choice)


def patience_s(state: State, choice: Choice) -> float:
    if choice.automatic and choice.heard:
        return _STOP_WINDOW_S
    return _SCREEN_ANSWER_S if state.screen else _CLICK_ANSWER_S if state.clicks else _ANSWER_S


def time_out(state: State, choice: Choice) -> None:
    if choice.automatic and choice.heard:
        accept(state, choice)
    elif state.clicks and not state.screen and choice.index + 1 < len(choice.candidates):
        # A button that only clicks has no single gesture left for the next alternative.
        step(state, choice)
    else:
        cancel(state)


def _explanation(result: TurnResult) -> str:
    if result.decision is Decision.SILENCE:
        return "nothing-heard"
    doubts = trust.doubts(*result.reasons, *(result.best.reasons if result.best else ()))
    return next((prompt_id for doubt, prompt_id in _EXPLANATIONS.items() if doubt in doubts), "rephrase")

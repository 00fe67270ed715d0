"""The beginning and the end of a conversation, and the change of language."""

from collections.abc import Callable

from device_app.conversation import delivery, faults
from device_app.conversation.actions import Forget, Ready, SwitchPack
from device_app.conversation.events import Loaded
from device_app.conversation.phases import Loading, Rest
from device_app.conversation.state import Session, State
from hw.tones import Tone


def begin(state: State, loaded: Loaded) -> None:
    """The first pack, or another, is ready for use."""
    then = state.phase.then if isinstance(state.phase, Loading) else None
    forget(state)
    state.script = loaded.script
    state.emit(Ready(loaded.script))
    if loaded.damaged:
        state.notify(state.line(Tone.FAILED), state.line("model-damaged", requested=False))
    if not loaded.script.warnings:
        state.notify(state.line("bad-warning", requested=False))
    if then:
        then()
    else:
        _start_up(state)


def forget(state: State) -> None:
    faults.drop_everything(state)
    state.enter(Rest())
    while state.floor.ended:
        delivery.line_ended(state, *state.floor.ended.popleft())
    state.arrived.clear()
    state.session = Session(first_turn_id=state.turn_id + 1)
    state.emit(Forget())


def start_over(state: State) -> None:
    forget(state)
    state.say("new-conversation")


def switch(state: State, pair: str, then: Callable[[], None]) -> None:
    if pair == state.script.pair:
        then()
        return
    state.enter(Loading(then))
    state.emit(SwitchPack(pair))


def switch_failed(state: State) -> None:
    state.enter(Rest())
    state.say(Tone.FAILED, "switch-failed")


def _start_up(state: State) -> None:
    state.floor.add(state.line("ready", requested=False))
    for device, works in state.devices.items():
        if not works:
            faults.report_lost(state, device)
    for button in sorted(state.lost_buttons):
        faults.button_failed(state, button, "button-lost")
    # Someone who starts the program at a terminal has a respondent there; a kiosk that boots has nobody.
    if state.screen:
        delivery.introduce(state)
        state.session.active_s = state.now_s

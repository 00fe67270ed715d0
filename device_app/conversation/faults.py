"""Faults: say so, lose at most the turn, and go on."""

from device_app.conversation import turns
from device_app.conversation.events import Failed
from device_app.conversation.phases import Listening, Loading, Rest, Working
from device_app.conversation.state import State
from device_app.conversation.values import HEADSET, LOUDSPEAKER, Party
from hw.events import Outcome
from hw.interfaces import Charge
from hw.tones import Tone

CRITICAL_PERCENT = 5
_WARN_EVERY_PERCENT = 5


def drop_everything(state: State, outcome: Outcome = Outcome.STOPPED) -> None:
    state.press = None
    state.floor.hush(state.now_s, outcome)
    turns.abandon(state)


def fail(state: State, prompt_id: str = "fault") -> None:
    drop_everything(state, Outcome.LOST)
    state.say(Tone.FAILED, prompt_id)


def stage_failed(state: State, event: Failed) -> None:
    phase = state.phase
    turn_id = phase.turn.id if isinstance(phase, Listening | Working) else None
    if event.turn_id in (None, turn_id) and event.tag in (None, state.floor.current_tag):
        fail(state, "model-damaged" if event.damaged else "fault")


def device_lost(state: State, device: str) -> None:
    worked, state.devices[device] = state.devices[device], False
    if worked is False:
        return
    recording = isinstance(state.phase, Listening) and state.phase.microphone == device
    if recording or device in (HEADSET, LOUDSPEAKER):
        drop_everything(state, Outcome.LOST)
    report_lost(state, device)


def report_lost(state: State, device: str) -> None:
    if device == HEADSET:
        state.say(Tone.HEADSET_LOST, to=Party.RESPONDENT)
    else:
        _alert(state, f"{device}-lost")


def device_ready(state: State, device: str) -> None:
    worked, state.devices[device] = state.devices[device], True
    if worked is not False:
        return
    if device == HEADSET and state.settings.sharing:
        state.settings.sharing = False
    elif device != HEADSET:
        _withdraw(state, f"{device}-lost")
    state.notify(state.line(f"{device}-back", requested=False))


def button_failed(state: State, button: str, prompt_id: str) -> None:
    state.lost_buttons.add(button)
    if state.press and state.press.button == button:
        drop_everything(state)
    _alert(state, prompt_id)


def button_back(state: State, button: str) -> None:
    state.lost_buttons.discard(button)
    state.notify(state.line("button-back", requested=False))


def battery_read(state: State, charge: Charge | None) -> None:
    state.charge = charge
    if charge is None:
        return
    if charge.plugged_in or charge.percent > state.config.low_battery_percent + _WARN_EVERY_PERCENT:
        state.battery_warned_at = None
    elif charge.percent <= state.config.low_battery_percent:
        warned_at = state.battery_warned_at
        critical = charge.percent <= CRITICAL_PERCENT
        if (
            warned_at is None
            or charge.percent <= warned_at - _WARN_EVERY_PERCENT
            or charge.percent <= CRITICAL_PERCENT < warned_at
        ):
            state.battery_warned_at = charge.percent
            _alert(state, "battery-critical" if critical else "battery-low")


def resumed(state: State, asleep_s: float) -> None:
    pending = state.floor.busy or not isinstance(state.phase, Rest | Loading)
    drop_everything(state, Outcome.LOST)
    if pending:
        _alert(state, "resumed")
    if state.session.active_s is not None:
        state.session.active_s -= asleep_s


def _alert(state: State, prompt_id: str) -> None:
    state.notify(state.line(Tone.FAILED), state.line(prompt_id, requested=False))


def _withdraw(state: State, prompt_id: str) -> None:
    for notice in [notice for notice in state.session.notices if notice[-1].prompt_id == prompt_id]:
        state.session.notices.remove(notice)

"""The conversation as a pure state machine: events in, actions out, and the time handed in."""

from collections.abc import Collection

from device_app.config import Config
from device_app.conversation import (
    buttons,
    confirmation,
    delivery,
    faults,
    keys,
    menu,
    respondent,
    results,
    sessions,
)
from device_app.conversation import events as told
from device_app.conversation.actions import Action, Activity, LetGo, Status
from device_app.conversation.menu_items import not_asked
from device_app.conversation.phases import Confirming, Cueing, Listening, Loading, Menu, Rest, Working
from device_app.conversation.state import State
from device_app.conversation.values import Party
from device_app.turn import Utterance
from hw.events import DeviceLost, DeviceReady, PlaybackEnded
from hw.gestures import Gesture, Kind
from hw.tones import Tone

LONGEST_WORK_S = 30.0
_FIRST_WORKING_TONE_S = 0.8
_WORKING_TONE_EVERY_S = 1.5
_NO_AUDIO_S = 5.0


class Conversation:
    def __init__(self, config: Config, devices: Collection[str], screen: bool = False) -> None:
        """`devices` names the microphones and outputs. It is ready once each has reported and a pack has loaded."""
        self._state = State(config, devices, screen)
        self._started = False
        self._loaded: told.Loaded | None = None
        self._status: Status | None = None

    @property
    def deadline_s(self) -> float | None:
        """When it next needs a `Tick`."""
        state = self._state
        return min(
            (at_s for at_s in (state.deadline_s, state.floor.deadline_s, self._idle_s) if at_s is not None),
            default=None,
        )

    def handle(self, event: told.Event, now_s: float) -> list[Action]:
        state = self._state
        state.now_s = now_s
        if not self._started:
            self._before_start(event)
        elif isinstance(event, told.Control):
            self._control(event)
        elif isinstance(event, told.Work):
            self._work(event)
        else:
            self._surroundings(event)
        while self._started and self._settle():
            pass
        if (status := self._describe()) != self._status:
            self._status = status
            state.emit(status)
        actions, state.actions = state.actions, []
        return actions

    def _before_start(self, event: told.Event) -> None:
        state = self._state
        if isinstance(event, DeviceLost | DeviceReady):
            state.devices[event.device] = isinstance(event, DeviceReady)
        elif isinstance(event, Gesture) and event.kind in (Kind.GONE, Kind.STUCK):
            state.lost_buttons.add(event.button)
        elif isinstance(event, Gesture) and event.kind is Kind.BACK:
            state.lost_buttons.discard(event.button)
        elif isinstance(event, told.TalkKey) and event.down:
            state.emit(LetGo())
        elif isinstance(event, told.Loaded):
            self._loaded = event
        if self._loaded and None not in state.devices.values():
            self._started = True
            sessions.begin(state, self._loaded)
            self._loaded = None

    def _control(self, event: told.Control) -> None:
        state = self._state
        if isinstance(event, Gesture):
            buttons.handle(state, event)
            if event.kind in (Kind.GONE, Kind.BACK):
                return
        elif isinstance(event, told.TalkKey):
            keys.talk_key(state, event)
        elif isinstance(event, told.Sentence):
            keys.sentence(state, event)
        else:
            keys.command(state, event)
        state.session.active_s = state.now_s

    def _work(self, event: told.Work) -> None:
        state, phase = self._state, self._state.phase
        if isinstance(event, told.Voice):
            if isinstance(phase, Listening) and phase.turn.id == event.turn_id:
                phase.voice, state.deadline_s = event, None
        elif isinstance(event, told.Translated):
            state.arrived.append(event)
        elif isinstance(event, told.Failed):
            faults.stage_failed(state, event)
        elif isinstance(event, told.Stalled):
            faults.fail(state, "restarting")
        elif isinstance(event, told.Loaded):
            sessions.begin(state, event)
        elif isinstance(event, told.Revised):
            state.script = event.script
        else:
            sessions.switch_failed(state)

    def _surroundings(self, event: told.Surroundings) -> None:
        state = self._state
        if isinstance(event, PlaybackEnded):
            state.floor.playback_ended(event)
        elif isinstance(event, DeviceLost):
            faults.device_lost(state, event.device)
        elif isinstance(event, DeviceReady):
            faults.device_ready(state, event.device)
        elif isinstance(event, told.BatteryRead):
            faults.battery_read(state, event.charge)
        elif isinstance(event, told.Resumed):
            faults.resumed(state, event.asleep_s)
        elif isinstance(event, told.Notice):
            state.notify(state.line(event.prompt_id, event.to, event.requested))
        elif self._due(state.floor.deadline_s):
            faults.fail(state)
        elif self._due(state.deadline_s):
            self._time_out()

    def _settle(self) -> bool:
        """Draws one consequence of what has happened; False when there are none left."""
        state, phase = self._state, self._state.phase
        if state.floor.ended:
            delivery.line_ended(state, *state.floor.ended.popleft())
        elif self._due(self._idle_s):
            sessions.forget(state)
        elif isinstance(phase, Listening):
            if state.deadline_s is None:
                state.deadline_s = state.now_s + _NO_AUDIO_S
            return results.take_arrived(state) or results.close_if_over(state, phase)
        elif results.take_arrived(state):
            pass
        elif state.press:
            return False
        elif state.floor.busy:
            return state.floor.advance(state.now_s, state.route)
        elif isinstance(phase, Cueing):
            respondent.listen_after_cue(state, phase)
        elif isinstance(phase, Rest) and state.session.notices and (state.screen or state.works(state.operator_output)):
            state.floor.add(*state.session.notices.popleft())
        else:
            if state.deadline_s is None and (patience_s := self._patience_s()) is not None:
                state.deadline_s = state.now_s + patience_s
            return False
        return True

    def _patience_s(self) -> float | None:
        """How long the phase waits, once the device has stopped speaking."""
        state, phase = self._state, self._state.phase
        if isinstance(phase, Confirming):
            return confirmation.patience_s(state, phase.choice)
        if isinstance(phase, Menu):
            return menu.patience_s(state, phase)
        return _FIRST_WORKING_TONE_S if isinstance(phase, Working) else None

    def _time_out(self) -> None:
        state, phase = self._state, self._state.phase
        state.deadline_s = None
        if isinstance(phase, Confirming):
            confirmation.time_out(state, phase.choice)
        elif isinstance(phase, Menu):
            menu.time_out(state, phase)
        elif isinstance(phase, Working) and state.now_s < phase.since_s + LONGEST_WORK_S:
            state.signal(Tone.WORKING)
            state.deadline_s = state.now_s + _WORKING_TONE_EVERY_S
        else:
            faults.fail(state)

    @property
    def _idle_s(self) -> float | None:
        state = self._state
        at_rest = isinstance(state.phase, Rest) and not state.press and not state.floor.busy
        return state.session.active_s + state.config.idle_s if at_rest and state.session.active_s is not None else None

    def _due(self, deadline_s: float | None) -> bool:
        return deadline_s is not None and deadline_s <= self._state.now_s

    def _describe(self) -> Status:
        state, phase, settings = self._state, self._state.phase, self._state.settings
        if not self._started or isinstance(phase, Loading):
            return Status()
        turn = phase.turn if isinstance(phase, Listening | Working) else None
        check = phase.check if isinstance(phase, Cueing) else turn.check if turn else None
        choice = phase.choice if isinstance(phase, Confirming) else check
        labels = [item.label.sound for item in phase.items] if isinstance(phase, Menu) else []
        questions = not_asked(state) if state.screen else None
        return Status(
            _activity(state, checking=check is not None),
            turn.speaker if turn else Party.RESPONDENT if check else None,
            choice.candidates if choice else (),
            tuple(label.text for label in labels if isinstance(label, Utterance)),
            phase.index if isinstance(phase, Menu) else choice.index if choice else 0,
            settings.confirmation,
            settings.threshold,
            state.session.female_addressee,
            settings.quiet,
            (*(name for name, works in state.devices.items() if not works), *sorted(state.lost_buttons)),
            questions[0].english.text if questions else "",
        )


def _activity(state: State, checking: bool) -> Activity:
    own = {
        Listening: Activity.LISTENING,
        Working: Activity.WORKING,
        Confirming: Activity.CONFIRMING,
        Menu: Activity.MENU,
    }
    if activity := own.get(type(state.phase)):
        return activity
    return Activity.CHECKING if checking else Activity.SPEAKING if state.floor.busy else Activity.READY

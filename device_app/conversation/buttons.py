"""What each gesture means; docs/operator-card.md has the table.

A hold is *silent* if no speech was heard during it. Speech makes it a turn however long it lasts, so a sentence is
never a command, and no command needs recognition.
"""

from device_app.conversation import confirmation, delivery, faults, menu, turns
from device_app.conversation.menu_items import MainMenu, offer_languages
from device_app.conversation.phases import (
    Choice,
    Confirming,
    Cueing,
    Listening,
    Loading,
    Menu,
    Phase,
    Press,
    Rest,
    Silent,
    Working,
)
from device_app.conversation.state import State
from device_app.conversation.values import WARNING_BUTTON, Party
from hw.gestures import Gesture, Kind
from hw.tones import Tone

# A button that is held much longer than the warning needs is being sat on.
_WARNING_WINDOW_S = 3.0
_FAULTS = {Kind.STUCK: "button-stuck", Kind.GONE: "button-lost"}


def handle(state: State, gesture: Gesture) -> None:
    kind, press = gesture.kind, state.press
    if kind in _FAULTS:
        faults.button_failed(state, gesture.button, _FAULTS[kind])
    elif kind is Kind.BACK:
        faults.button_back(state, gesture.button)
    elif gesture.button == WARNING_BUTTON:
        if kind is Kind.DOWN:
            delivery.warn(state)
    elif kind is Kind.TRIPLE_TAP and gesture.button == Party.OPERATOR and not state.config.unattended:
        delivery.warn(state)
    elif kind is Kind.DOWN:
        _down(state, gesture)
    elif press and press.button == gesture.button:
        if kind in (Kind.HOLD, Kind.LONG_HOLD, Kind.VERY_LONG_HOLD):
            _holding(state, press, gesture)
        else:
            state.press = None
            _ended(state, press, gesture)


def obey_silence(state: State, listening: Listening) -> None:
    """The operator held the button and said nothing."""
    before = listening.before
    if listening.silent is Silent.WARNING:
        delivery.warn(state)
    elif isinstance(before, Menu):
        menu.close(state)
    elif listening.silent is Silent.MENU:
        MainMenu(state, _pending(before)).open()
    elif not isinstance(before, Rest):
        confirmation.cancel(state)
    elif not listening.interrupted:
        delivery.repeat(state)


def _down(state: State, gesture: Gesture) -> None:
    phase = state.phase
    if isinstance(phase, Loading):
        state.signal(Tone.WORKING)
    elif state.config.unattended and not state.session.language_chosen and not isinstance(phase, Menu):
        state.hush()
        offer_languages(state)
    elif not state.press:
        state.press = Press(gesture.button, phase, interrupted=state.hush())
        state.deadline_s = None if isinstance(phase, Confirming | Menu | Cueing) else state.deadline_s
        if not isinstance(phase, Listening):
            state.signal(Tone.START, Party(gesture.button))


def _holding(state: State, press: Press, gesture: Gesture) -> None:
    phase = state.phase
    if _choosing_language(state):
        return
    if gesture.kind is Kind.HOLD:
        # Only now is it a turn. The microphone remembers what was said since the button went down.
        state.hush()
        if listening := turns.listen(state, Party(gesture.button), gesture.down_s, held=True):
            listening.interrupted = press.interrupted
        else:
            state.press = None
    elif isinstance(phase, Listening) and not phase.voice.started and gesture.button == Party.OPERATOR:
        if gesture.kind is Kind.LONG_HOLD:
            state.signal(Tone.TICK)
        elif not state.config.unattended:
            state.signal(Tone.WORKING)


def _ended(state: State, press: Press, gesture: Gesture) -> None:
    phase, kind = state.phase, gesture.kind
    if _choosing_language(state) and isinstance(phase, Menu) and kind not in (Kind.BOTH, Kind.FUMBLE):
        menu.choose(state, phase)
    elif kind is Kind.BOTH:
        confirmation.cancel(state)
    elif kind is Kind.RELEASE:
        if isinstance(phase, Listening):
            if gesture.button == Party.OPERATOR:
                phase.silent = _silent_meaning(state, gesture.at_s - gesture.down_s)
            turns.release(phase, gesture.at_s)
    elif phase is not press.phase:
        return
    elif kind is Kind.FUMBLE:
        _resume(state)
    elif isinstance(phase, Listening) and kind is Kind.TAP:
        turns.release(phase, gesture.down_s)
    elif gesture.button == Party.RESPONDENT:
        if not isinstance(phase, Working | Listening):
            delivery.cue(state)
    elif kind is Kind.TAP:
        _tap(state, press, gesture)
    else:
        _double_tap(state)


def _tap(state: State, press: Press, gesture: Gesture) -> None:
    phase = state.phase
    if isinstance(phase, Menu):
        menu.choose(state, phase)
    elif isinstance(phase, Confirming):
        confirmation.tap(state, phase.choice)
    elif isinstance(phase, Cueing) and press.interrupted:
        confirmation.cancel(state)
    elif isinstance(phase, Rest) and not press.interrupted:
        if not state.clicks:
            delivery.cue(state)
        elif listening := turns.listen(state, Party.OPERATOR, gesture.down_s):
            listening.silent = Silent.MENU


def _double_tap(state: State) -> None:
    phase = state.phase
    if isinstance(phase, Menu):
        menu.move(state, phase, 1)
    elif not state.clicks:
        MainMenu(state, _pending(phase)).open()
    elif isinstance(phase, Rest):
        delivery.cue(state)
    else:
        confirmation.cancel(state)


def _resume(state: State) -> None:
    """After a fumble, which stopped the speech but meant nothing."""
    phase = state.phase
    if isinstance(phase, Menu):
        menu.read(state, phase)
    elif isinstance(phase, Confirming) and (phase.choice.automatic or not phase.choice.heard):
        phase.choice.automatic = False
        confirmation.read_back(state, phase.choice)


def _silent_meaning(state: State, held_s: float) -> Silent:
    """The warning waits for the release, so neither a long hesitation nor a stuck button shouts at anyone."""
    timings = state.config.timings
    if held_s < timings.long_hold_s:
        return Silent.BACK
    if held_s < timings.very_long_hold_s:
        return Silent.MENU
    in_window = held_s < timings.very_long_hold_s + _WARNING_WINDOW_S
    return Silent.WARNING if in_window and not state.config.unattended else Silent.NOTHING


def _choosing_language(state: State) -> bool:
    """A stranger's press chooses, however long it lasts."""
    return state.config.unattended and not state.session.language_chosen


def _pending(phase: Phase) -> Choice | None:
    return phase.choice if isinstance(phase, Confirming) else None

"""What the terminal's keys mean."""

from device_app.config import Layout
from device_app.conversation import confirmation, delivery, menu, turns
from device_app.conversation.actions import LetGo
from device_app.conversation.events import Command, Sentence, TalkKey
from device_app.conversation.menu_items import MainMenu
from device_app.conversation.phases import Confirming, Listening, Loading, Menu, Rest
from device_app.conversation.state import State
from hw.tones import Tone


def talk_key(state: State, key: TalkKey) -> None:
    phase = state.phase
    own = phase if isinstance(phase, Listening) and phase.turn.speaker is key.speaker else None
    if not key.down:
        if own and own.by_key:
            _key_up(state, own, key.at_s)
    elif isinstance(phase, Loading):
        state.emit(LetGo())
    elif own and not own.turn.held and not own.by_key and own.voice.started:
        turns.release(own, key.at_s)
        state.emit(LetGo())
    else:
        _key_down(state, key)


def sentence(state: State, typed: Sentence) -> None:
    if not isinstance(state.phase, Loading):
        state.press = None
        state.hush()
        turns.translate_text(state, typed.speaker, typed.text)


def command(state: State, order: Command) -> None:
    phase = state.phase
    state.press = None
    if order is Command.WARNING:
        delivery.warn(state)
    elif isinstance(phase, Menu):
        _in_menu(state, phase, order)
    elif isinstance(phase, Loading):
        return
    elif order is Command.MENU:
        state.hush()
        MainMenu(state, phase.choice if isinstance(phase, Confirming) else None, by_key=True).open()
    elif order is Command.CANCEL and isinstance(phase, Rest):
        state.hush()
    elif order is Command.CANCEL:
        confirmation.cancel(state)
    elif isinstance(phase, Confirming) and order is Command.ACCEPT:
        confirmation.accept(state, phase.choice)
    elif isinstance(phase, Confirming):
        confirmation.step(state, phase.choice, 1 if order is Command.NEXT else -1)
    elif isinstance(phase, Listening) and order is Command.ACCEPT:
        if phase.by_key:
            state.emit(LetGo())
        turns.release(phase, state.now_s)
    elif isinstance(phase, Rest) and order is Command.REPEAT:
        delivery.repeat(state)


def _key_down(state: State, key: TalkKey) -> None:
    state.press = None
    if isinstance(state.phase, Listening):
        # The keyboard has let the earlier key up already; doing so again would release this one.
        state.phase.by_key = False
    state.hush()
    if listening := turns.listen(state, key.speaker, key.at_s, held=state.config.layout is not Layout.TOGGLE):
        listening.by_key = True
        state.signal(Tone.START, key.speaker)
    else:
        state.emit(LetGo())


def _key_up(state: State, listening: Listening, at_s: float) -> None:
    if at_s - listening.opened_s < state.config.timings.hold_s and not listening.voice.started:
        # A strike where a hold would do: the turn stays open until silence or the next strike.
        listening.turn.held = listening.by_key = False
    else:
        turns.release(listening, at_s)


def _in_menu(state: State, phase: Menu, order: Command) -> None:
    if order is Command.ACCEPT:
        menu.choose(state, phase)
    elif order in (Command.NEXT, Command.REPEAT):
        menu.move(state, phase, 1 if order is Command.NEXT else -1)
    else:
        menu.close(state)

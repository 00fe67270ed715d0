"""How a menu works: it reads its items out in turn, and a tap chooses the one just read."""

from collections.abc import Sequence
from dataclasses import replace

from device_app.conversation import turns
from device_app.conversation.phases import Item, Menu, Rest
from device_app.conversation.state import State
from device_app.conversation.values import Purpose

_PAUSE_S = 1.2
_STRANGER_PAUSE_S = 2.5
_SCREEN_PAUSE_S = 60.0


def show(state: State, items: Sequence[Item], by_key: bool, index: int = 0) -> None:
    turns.abandon(state)
    read(state, Menu(tuple(items), by_key, index))


def read(state: State, menu: Menu) -> None:
    state.enter(menu)
    state.floor.add(replace(menu.items[menu.index].label, purpose=Purpose.LABEL))


def move(state: State, menu: Menu, by: int) -> None:
    state.hush()
    menu.index = (menu.index + by) % len(menu.items)
    read(state, menu)


def choose(state: State, menu: Menu) -> None:
    state.hush()
    state.enter(Rest())
    menu.items[menu.index].choose()


def close(state: State) -> None:
    state.hush()
    state.enter(Rest())
    if state.session.language_chosen or not state.config.unattended:
        state.say("menu-closed")


def patience_s(state: State, menu: Menu) -> float:
    return _SCREEN_PAUSE_S if menu.by_key else _STRANGER_PAUSE_S if state.config.unattended else _PAUSE_S


def time_out(state: State, menu: Menu) -> None:
    if menu.by_key or menu.index + 1 == len(menu.items):
        close(state)
    else:
        move(state, menu, 1)

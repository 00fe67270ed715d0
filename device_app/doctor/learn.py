"""Learns buttons by listening to every candidate at once, and asking for a press."""

import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import msgspec

from device_app.config import AnyButton, Config, EvdevButton, KeyboardButton, Layout, SerialButton
from device_app.devices import open_buttons
from device_app.doctor.hardware import Inbox
from device_app.errors import InputError
from hw.buttons.evdev import InputDevice, input_devices
from hw.buttons.global_keyboard import KEYS
from hw.events import ButtonEdge, Edge

PATIENCE_S = 30.0
_TRIES = 3
# Enter, power and sleep, a mouse's left button, and the touches of a pad or screen.
_NEVER = frozenset({28, 116, 142, 0x110, *range(0x140, 0x150)})
_TYPING_KEYS = {key for key in KEYS if len(key) == 1} | {"space"}


def learn_buttons(config: Config, roles: Sequence[str], port: str | None, ask: Callable[[str], None]) -> dict[str, Any]:
    """Gives changes for `update_config`. With no `roles`, it learns those that the layout needs."""
    candidates = _serial_candidates(port) if port else _evdev_candidates() + _keyboard_candidates()
    by_name = {str(index): button for index, button in enumerate(candidates)}
    inbox = Inbox()
    learnt: dict[str, AnyButton] = {}
    changes: dict[str, Any] = {}
    with ExitStack() as stack:
        # Grabbing every device would take the keyboard from the user.
        watched = {name: _ungrabbed(button) for name, button in by_name.items()}
        for driver in open_buttons(watched, inbox.report):
            stack.enter_context(closing(driver))
        inbox.settle(list(by_name), second_chance_s=0)
        if all(map(inbox.fault, by_name)):
            cause = inbox.fault("0") if by_name else "there is no input device"
            raise InputError(f"No button can be read ({cause}). Plug one in, or name a serial port with --port.")
        for role in roles or config.needed_buttons:
            optional = role == "respondent" and not roles
            hint = " With only one button, use the same one again." if optional else ""
            name, clicks = _await_hold(inbox, config, ask, f"Hold the {role} button for two seconds.{hint}")
            if optional and by_name[name].place == learnt["operator"].place:
                changes |= {"layout": Layout.ONE_BUTTON.value, "buttons.respondent": None}
            else:
                learnt[role] = msgspec.structs.replace(by_name[name], clicks=clicks)
    cannot_hold = any(button.clicks for role, button in learnt.items() if role != "warning")
    if cannot_hold and config.layout is not Layout.HANDS_FREE:
        changes["layout"] = Layout.TOGGLE.value
    return changes | {f"buttons.{role}": msgspec.to_builtins(button) for role, button in learnt.items()}


def _await_hold(inbox: Inbox, config: Config, ask: Callable[[str], None], request: str) -> tuple[str, bool]:
    """The button, and whether it only clicks: a short press might be the user's doing, but not time after time."""
    ask(request)
    for tries_left in reversed(range(_TRIES)):
        name, held_s = _await_press(inbox, config.timings.debounce_s)
        if held_s >= config.timings.hold_s:
            return name, False
        if tries_left:
            ask("That was only a click. Hold it again; a button that can only click will toggle.")
    return name, True


def _await_press(inbox: Inbox, debounce_s: float) -> tuple[str, float]:
    down: ButtonEdge | None = None
    for event in inbox.events(PATIENCE_S):
        if not isinstance(event, ButtonEdge):
            continue
        if down is None and event.edge is Edge.DOWN:
            down = event
        elif down and event.button == down.button and event.edge is Edge.GONE:
            down = None
        elif down and event.button == down.button and event.edge is Edge.UP and _stays_up(inbox, event, debounce_s):
            return down.button, event.at_s - down.at_s
    raise InputError("No button was pressed and let go, so nothing was changed. For a serial switch, add --port.")


def _stays_up(inbox: Inbox, release: ButtonEdge, debounce_s: float) -> bool:
    later = (event for event in inbox.events(debounce_s + 0.05) if isinstance(event, ButtonEdge))
    return not any(event.button == release.button and event.edge is Edge.DOWN for event in later)


def _ungrabbed(button: AnyButton) -> AnyButton:
    return msgspec.structs.replace(button, grab=False) if isinstance(button, EvdevButton) else button


def _evdev_candidates() -> list[AnyButton]:
    devices = input_devices()
    return [
        EvdevButton(address, code, grab=not any(d.could_be_keyboard for d in devices if d.name == device.name))
        for device in devices
        for address in [_address(device, devices)]
        for code in sorted(device.codes - _NEVER)
    ]


def _address(device: InputDevice, devices: list[InputDevice]) -> str:
    """Its name, which outlasts a change of socket; for one of two alike, its socket."""
    twins = [other for other in devices if other.name == device.name and other.codes == device.codes]
    if device.name and len(twins) == 1:
        return device.name
    links = sorted(link for link in Path("/dev/input/by-path").glob("*") if link.resolve() == device.path)
    return str(links[0] if links else device.path)


def _keyboard_candidates() -> list[AnyButton]:
    """On Linux, only for a user who may not read the input devices; otherwise each key would be seen twice."""
    if sys.platform == "linux" and any(device.readable for device in input_devices()):
        return []
    return [KeyboardButton(key) for key in KEYS if key not in _TYPING_KEYS]


def _serial_candidates(port: str) -> list[AnyButton]:
    """A line is tried both ways round. The wrong way looks pressed from the start, so it is not listened to."""
    lines = [SerialButton(port, line, invert) for line in ("cts", "dsr", "cd", "ri") for invert in (False, True)]
    return [SerialButton(port, "data"), *lines]

import os
import pty
import select
import signal
import struct
import subprocess
import termios
import time
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hw.buttons.consoles import windows_keystrokes
from hw.buttons.global_keyboard import GlobalKeyboard
from hw.buttons.key_router import KeyRouter
from hw.buttons.keystrokes import ENTER_MODES, LEAVE_MODES, Keystroke, Motion, TerminalDecoder
from hw.buttons.serial_line import SerialButtons, Wire
from hw.buttons.terminal import TerminalKeyboard
from hw.errors import HardwareError
from hw.events import ButtonEdge, Edge, Typed
from hw.simulators import SimulatedButton
from tests.rigs.button_contract import check_button
from tests.rigs.screen import Screen
from tests.rigs.serial_port import SerialPort
from tests.rigs.waiting import Events, wait_until

KITTY = b"\x1b[?31u"
KEYS = {" ": "talk", "r": "other"}


def test_the_simulator():
    events = Events()
    button = SimulatedButton("talk", events)
    button.unplug()
    check_button(events, button.press, button.release, button.plug_in, button.unplug)


def test_a_serial_board(tmp_path):
    events, port = Events(), SerialPort(tmp_path / "port")
    with closing(SerialButtons(str(port.path), {"talk": Wire("data", down="ON", up="OFF")}, events)):
        press, release = lambda: port.send(b"\xff\0O", b"N\r\nON\r\n"), lambda: port.send(b"OFF\r\n")
        check_button(events, press, release, port.plug_in, port.unplug)
    port.unplug()


def test_a_global_key_on_x11(monkeypatch):
    events, screen = Events(), Screen()
    monkeypatch.setenv("DISPLAY", screen.name)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    screen.stop()

    def hold_until_it_repeats():
        subprocess.run(["xdotool", "keydown", "F9", "sleep", "0.2"], check=True)

    with closing(screen), closing(GlobalKeyboard({"f9": "talk"}, events)):
        check_button(
            events, hold_until_it_repeats, lambda: subprocess.run(["xdotool", "keyup", "F9"]), screen.start, screen.stop
        )
        with closing(GlobalKeyboard({"f9": "rival"}, events)):
            assert "another program" in events.next(ButtonEdge, button="rival").reason


def test_a_global_key_from_the_states_that_windows_gives(monkeypatch):
    events, states = Events(), {}
    monkeypatch.setattr(GlobalKeyboard, "_watch", lambda self: self._poll(lambda key: states.get(key, 0)))
    with closing(GlobalKeyboard({"f9": "talk"}, events)):
        check_button(events, lambda: states.update({0x78: -32767}), lambda: states.update({0x78: 1}))


@pytest.fixture
def terminal():
    outside, inside = pty.openpty()
    yield outside, inside
    os.close(inside)


def read_until(file, wanted):
    seen = b""
    while wanted not in seen:
        assert select.select([file], [], [], 30)[0]
        seen += os.read(file, 100)


def test_a_terminal_that_reports_releases_is_held_and_then_restored(terminal):
    (outside, inside), events = terminal, Events()
    before = termios.tcgetattr(inside)
    with closing(TerminalKeyboard(KEYS, events, inside)) as keyboard:
        read_until(outside, ENTER_MODES)
        os.write(outside, KITTY + b"\x1b[32;;32u\x1b[32;1:2;32u")
        assert events.next(ButtonEdge).edge is Edge.DOWN
        assert keyboard.reports_release
        os.write(outside, b"\x1b[32;1:3u")
        assert events.next(ButtonEdge).edge is Edge.UP
        with pytest.raises(KeyboardInterrupt):
            signal.signal(signal.SIGINT, signal.default_int_handler)
            os.write(outside, b"\x1b[99;5u")
            wait_until(lambda: False)
    read_until(outside, LEAVE_MODES)
    assert termios.tcgetattr(inside) == before


def test_any_other_terminal_toggles_types_and_can_hang_up(terminal):
    (outside, inside), events = terminal, Events()
    with closing(TerminalKeyboard(KEYS, events, inside)) as keyboard:
        for act, edge in [(None, Edge.DOWN), (None, Edge.UP), (None, Edge.DOWN), (keyboard.unlatch, Edge.UP)]:
            act() if act else os.write(outside, b" ")
            assert events.next(ButtonEdge).edge is edge
        os.write(outside, "Qمی\u200c\x7f\r\x1b[A\x1b".encode())
        events.next(Typed, key="escape")
        assert [event.key for event in events.of(Typed)] == [*"Qمی\u200c", "backspace", "enter", "up", "escape"]
        os.close(outside)
        events.next(ButtonEdge, edge=Edge.GONE)


def test_input_that_is_no_terminal_is_refused():
    with open(os.devnull) as file, pytest.raises(HardwareError, match="needs a terminal"):  # noqa: PTH123
        TerminalKeyboard(KEYS, Events(), file.fileno())


def routed(strokes):
    """What a list of times and keystrokes comes to."""
    events = Events()
    router = KeyRouter(KEYS, events)
    for at_s, stroke in strokes:
        router.tick(at_s)
        router.feed(stroke, at_s)
    router.tick(100)
    return [event.key if isinstance(event, Typed) else f"{event.button} {event.edge}" for event in events.all]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (KITTY + b"\x1b[57441;2u\x1b[104:72;2;72u\x1b[104:72;2:3u", ["H"]),
        (KITTY + b"\x1b[1602::114;;1602u\x1b[1602::114;1:3u", ["other down", "other up"]),
        (KITTY + b"\x1b[32;129;32u\x1b[O", ["talk down", "talk up"]),
        (KITTY + b"\x1b[32;1:2;32u\x1b[114;5u\x1b[13u\x1b[13;1:3u\x1b[1;1:1B", ["enter", "down"]),
        (b"\x1b[200~r \n\x03x\x1b[201~", ["r", " ", " ", "x"]),
        (b" r\x1b[O\x1b[15~", ["talk down", "talk up", "other down"]),
    ],
    ids=["shift", "persian layout", "focus lost", "no buttons", "paste", "toggles"],
)
def test_what_terminals_send(data, expected):
    decoder = TerminalDecoder()
    assert routed([(0, stroke) for byte in data for stroke in decoder.feed(bytes([byte]))]) == expected


def test_holding_a_toggling_key_is_one_press():
    times = [0, *(0.5 + repeat / 30 for repeat in range(60))]
    assert routed([(at_s, Keystroke(Motion.STRIKE, " ", " ")) for at_s in times]) == ["talk down", "talk up"]


def test_windows_console_records():
    def key(down, virtual_key, character):
        return struct.pack("<HxxiHHHHI", 1, down, 1, virtual_key, 0, ord(character), 0)

    records = key(1, 0x52, "ق") * 3 + key(0, 0x52, "ق") + key(1, 0x10, "\0") + key(1, 0x48, "H") + key(1, 0x20, " ")
    strokes = windows_keystrokes(records + struct.pack("<Hxxi12x", 0x10, 0))
    assert routed([(time.monotonic(), s) for s in strokes]) == ["other down", "other up", "H", "talk down", "talk up"]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([b"\x1b[", b"\x1b", b"u", b";", b":", b"?", b"9999999", b"55296", b"3"]) | st.binary()))
def test_no_bytes_break_the_decoder_or_type_a_control_character(pieces):
    decoder = TerminalDecoder()
    for stroke in (stroke for piece in [*pieces, b""] for stroke in decoder.feed(piece)):
        assert stroke.typed.strip("\u200c\u200d").isprintable()

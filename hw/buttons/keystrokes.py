"""Reads keystrokes out of what a terminal sends: plain bytes, the kitty keyboard protocol, or Windows records."""

import codecs
import re
from dataclasses import dataclass
from enum import Enum, auto

# Report every key as an escape code, with its releases, its place on a US keyboard and its text; report focus; mark
# pasted text; and ask whether the first was understood.
ENTER_MODES = b"\x1b[>31u\x1b[?1004h\x1b[?2004h\x1b[?u"
LEAVE_MODES = b"\x1b[?2004l\x1b[?1004l\x1b[<u"

_SEQUENCE = re.compile(r"\x1b[\[O]([0-?]*)[ -/]*([@-~])")
_UNFINISHED = re.compile(r"\x1b([\[O][0-?]{0,64})?\Z")
_KITTY_KEY = re.compile(r"(\d*)(?::\d*)?(?::(\d*))?(?:;(\d*)(?::(\d*))?)?(?:;([\d:]*))?")
_NAMES = {"\r": "enter", "\n": "enter", "\t": "tab", "\x7f": "backspace", "\x08": "backspace", "\x1b": "escape"}
_ARROWS = {"A": "up", "B": "down", "C": "right", "D": "left"}
_WINDOWS_ARROWS = {0x25: "left", 0x26: "up", 0x27: "right", 0x28: "down"}
_KEYPAD_ENTER = 57414
_ALT, _CTRL, _SUPER = 2, 4, 8
# The protocol numbers keys that type nothing, such as Shift, from Unicode's private use area.
_FUNCTION_KEYS = range(0xE000, 0xF900)


class Motion(Enum):
    PRESS = auto()
    REPEAT = auto()
    RELEASE = auto()
    STRIKE = auto()
    """A press or a repeat, from a terminal that will report no release."""
    BLUR = auto()
    """The window lost the keyboard, so releases will go elsewhere."""
    INTERRUPT = auto()


@dataclass(frozen=True)
class Keystroke:
    motion: Motion
    key: str = ""
    """Which key it was, whatever the Shift key and the layout. Empty for pasted text."""
    typed: str = ""


class TerminalDecoder:
    def __init__(self) -> None:
        self.reports_release = False
        self._characters = codecs.getincrementaldecoder("utf-8")("ignore")
        self._pending = ""
        self._pasting = False

    @property
    def waiting(self) -> bool:
        """An escape has come, and only a pause will show that it was the Escape key."""
        return bool(self._pending)

    def feed(self, data: bytes) -> list[Keystroke]:
        """No data stands for that pause."""
        text, self._pending = self._pending + self._characters.decode(data), ""
        strokes, position = [], 0
        while position < len(text):
            if sequence := _SEQUENCE.match(text, position):
                strokes += self._sequence(*sequence.groups())
                position = sequence.end()
            elif data and _UNFINISHED.match(text, position):
                self._pending = text[position:]
                break
            else:
                strokes += self._plain(text[position])
                position += 1
        return strokes

    def _plain(self, character: str) -> list[Keystroke]:
        if self._pasting:
            # A pasted line break must not send the sentence.
            return [Keystroke(Motion.STRIKE, typed=_typed(" " if character.isspace() else character, named=False))]
        typed = _typed(character)
        return [Keystroke(Motion.STRIKE, typed.lower(), typed)] if typed else []

    def _sequence(self, parameters: str, final: str) -> list[Keystroke]:
        if final == "u" and parameters.startswith("?"):
            self.reports_release = parameters[1:].isdecimal() and int(parameters[1:20]) & 0b1010 == 0b1010
        elif final == "~" and parameters in ("200", "201"):
            self._pasting = parameters == "200"
        elif final == "O":
            return [Keystroke(Motion.BLUR)]
        elif final in ("u", *_ARROWS) and len(parameters) < 100 and (fields := _KITTY_KEY.fullmatch(parameters)):
            return self._kitty(final, *fields.groups(""))
        return []

    def _kitty(self, final: str, code: str, us_code: str, modifiers: str, event: str, text: str) -> list[Keystroke]:
        key = _ARROWS.get(final) or _typed(_character(us_code or code))
        held = max(int(modifiers or 1) - 1, 0)
        motion = {"2": Motion.REPEAT, "3": Motion.RELEASE}.get(event, Motion.PRESS)
        if motion is Motion.RELEASE:
            return [Keystroke(motion, key)]
        if held & _CTRL and key == "c":
            return [Keystroke(Motion.INTERRUPT)]
        if held & (_ALT | _CTRL | _SUPER) and not text:
            return []
        typed = [_typed(_character(point)) for point in text.split(":") if point] or [key]
        first = Keystroke(motion if self.reports_release else Motion.STRIKE, key, typed[0])
        return [first, *(Keystroke(Motion.STRIKE, typed=more) for more in typed[1:])]


def windows_keystroke(down: bool, virtual_key: int, character: str) -> Keystroke:
    """From the fields of a console's KEY_EVENT_RECORD, which does not mark repeats."""
    typed = _WINDOWS_ARROWS.get(virtual_key) or _typed(character)
    is_letter_or_digit = 0x30 <= virtual_key <= 0x5A
    key = chr(virtual_key).lower() if is_letter_or_digit else typed
    return Keystroke(Motion.PRESS, key, typed) if down else Keystroke(Motion.RELEASE, key)


def _character(number: str) -> str:
    code = int(number or 0)
    if code == _KEYPAD_ENTER:
        return "\r"
    return chr(code) if code <= 0x10FFFF and code not in _FUNCTION_KEYS else "\0"


def _typed(character: str, named: bool = True) -> str:
    if named and character in _NAMES:
        return _NAMES[character]
    # Persian's half-space is not "printable".
    return character if character.isprintable() or character in "\u200c\u200d" else ""

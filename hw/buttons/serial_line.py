"""A switch on a serial port's control line, or a small board that sends a word for down and a word for up."""

import errno
import os
from collections.abc import Mapping
from dataclasses import dataclass

import serial

from hw.buttons.driver import POLL_S, WAKE_S, ButtonDriver
from hw.errors import HardwareError
from hw.events import Report

_HINTS = {
    errno.ENOENT: "it is not connected",
    errno.EACCES: "it may not be read; add this user to the group 'dialout'",
}


@dataclass(frozen=True)
class Wire:
    line: str = "cts"
    """One of cts, dsr, cd, ri and data."""
    invert: bool = False
    down: str = "1"
    up: str = "0"


class SerialButtons(ButtonDriver):
    def __init__(self, device: str, wires: Mapping[str, Wire], report: Report, baud: int = 9600) -> None:
        self._device = device
        self._baud = baud
        self._lines = {button: wire for button, wire in wires.items() if wire.line != "data"}
        self._words = [
            (word.encode(), button, pressed != wire.invert)
            for button, wire in wires.items()
            if wire.line == "data"
            for word, pressed in ((wire.down, True), (wire.up, False))
        ]
        super().__init__(device, wires, report)

    def _watch(self) -> None:
        try:
            # Opening raises RTS and DTR, which is the voltage that a switch passes on.
            with serial.Serial(self._device, self._baud, timeout=POLL_S if self._lines else WAKE_S) as port:
                self._follow(port)
        except (OSError, ValueError) as error:
            number = getattr(error, "errno", None)
            raise HardwareError(_HINTS.get(number, os.strerror(number)) if number else str(error)) from None

    def _follow(self, port: serial.Serial) -> None:
        for _, button, _ in self._words:
            self._set(button, False)
        longest = max((len(word) for word, _, _ in self._words), default=1)
        recent = b""
        while not self._closed.is_set():
            for button, wire in self._lines.items():
                self._read_line(port, button, wire)
            for byte in port.read(port.in_waiting or 1):
                recent = (recent + bytes([byte]))[-longest:]
                for word, button, pressed in self._words:
                    if recent.endswith(word):
                        self._set(button, pressed)

    def _read_line(self, port: serial.Serial, button: str, wire: Wire) -> None:
        try:
            self._set(button, getattr(port, wire.line) != wire.invert)
        except OSError as error:
            if error.errno not in (errno.ENOTTY, errno.EINVAL):
                raise
            self._lose(button, "it has no control lines")

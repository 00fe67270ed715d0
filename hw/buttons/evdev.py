"""Linux input devices: handsets, headset keys, pedals, programmable keys and GPIO pins.

It reads the kernel's records itself, because the evdev package needs a compiler to install.
"""

import os
import select
import struct
import sys
import time
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from hw.buttons.driver import WAKE_S, ButtonDriver
from hw.errors import HardwareError
from hw.events import Report

if sys.platform != "win32":
    import fcntl

_RECORD = struct.Struct("llHHi")
_EV_SYN, _EV_KEY = 0, 1
_SYN_DROPPED = 3
_KEY_BYTES = 96
_EVIOCGKEY = 0x80004518 | _KEY_BYTES << 16
_EVIOCGRAB = 0x40044590
_EVIOCSCLOCKID = 0x400445A0
_LETTER_ROW = frozenset(range(16, 26))


@dataclass(frozen=True)
class InputDevice:
    path: Path
    name: str
    codes: frozenset[int]

    @property
    def could_be_keyboard(self) -> bool:
        return self.codes >= _LETTER_ROW

    @property
    def readable(self) -> bool:
        return os.access(self.path, os.R_OK)


def input_devices() -> list[InputDevice]:
    """Those with keys. Listing them needs no permission."""
    devices = []
    for entry in sorted(Path("/sys/class/input").glob("event*")):
        try:
            name = (entry / "device/name").read_text(errors="replace").strip()
            words = (entry / "device/capabilities/key").read_text().split()
        except OSError:
            continue
        bits = int("".join(word.zfill(2 * struct.calcsize("l")) for word in words), 16)
        if codes := frozenset(code for code in range(bits.bit_length()) if bits >> code & 1):
            devices.append(InputDevice(Path("/dev/input", entry.name), name, codes))
    return devices


class EvdevButtons(ButtonDriver):
    def __init__(self, device: str, buttons: Mapping[int, str], report: Report, grab: bool = False) -> None:
        """`device` is a name or a path; `buttons` gives the button for each key code."""
        self._device = device
        self._buttons = buttons
        self._grab = grab
        super().__init__(device, buttons.values(), report)

    def _watch(self) -> None:
        # One plug can bring several devices of the same name, each with some of the keys.
        path = Path(os.path.realpath(self._device))
        found = [d for d in input_devices() if self._device == d.name or path == d.path]
        if not found:
            raise HardwareError("it is not connected")
        with ExitStack() as stack:
            files = [self._open(device.path, stack) for device in found if not device.codes.isdisjoint(self._buttons)]
            known = frozenset().union(*(device.codes for device in found))
            for code in self._buttons.keys() - known:
                self._lose(self._buttons[code], f"it has no key with code {code}")
            self._read_state(files, known)
            while files and not self._closed.is_set():
                for file in select.select(files, [], [], WAKE_S)[0]:
                    if not self._read_records(file):
                        self._read_state(files, known)

    def _open(self, path: Path, stack: ExitStack) -> int:
        try:
            file = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        except PermissionError:
            raise HardwareError(f"{path} may not be read; add this user to the group 'input'") from None
        stack.callback(os.close, file)
        # The kernel's own times keep a tap a tap, however late this thread comes to read it.
        fcntl.ioctl(file, _EVIOCSCLOCKID, struct.pack("i", time.CLOCK_MONOTONIC))
        if self._grab:
            fcntl.ioctl(file, _EVIOCGRAB, 1)
        return file

    def _read_state(self, files: list[int], known: frozenset[int]) -> None:
        """This discards the key records that are waiting, so it is only for the start and after an overflow."""
        states = [int.from_bytes(fcntl.ioctl(file, _EVIOCGKEY, bytes(_KEY_BYTES)), "little") for file in files]
        for code in self._buttons.keys() & known:
            self._set(self._buttons[code], any(state >> code & 1 for state in states))

    def _read_records(self, file: int) -> bool:
        """False if the kernel had to drop some."""
        try:
            records = os.read(file, 64 * _RECORD.size)
        except BlockingIOError:
            return True
        for seconds, microseconds, kind, code, value in _RECORD.iter_unpack(records):
            if (kind, code) == (_EV_SYN, _SYN_DROPPED):
                return False
            if kind == _EV_KEY and code in self._buttons:
                self._set(self._buttons[code], bool(value), seconds + microseconds / 1e6)
        return True

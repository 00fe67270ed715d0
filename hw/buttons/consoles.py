"""The terminal as a source of keystrokes, on POSIX and on Windows. `read` raises OSError once it has gone."""

import ctypes
import os
import struct
import sys

from hw.buttons.keystrokes import ENTER_MODES, LEAVE_MODES, Keystroke, Motion, TerminalDecoder, windows_keystroke
from hw.errors import HardwareError

_ESCAPE_PAUSE_S = 0.05
# An INPUT_RECORD, read as its KEY_EVENT_RECORD. A FOCUS_EVENT_RECORD has its one flag where `down` is.
_WINDOWS_RECORD = struct.Struct("<HxxiHHHHI")
_KEY_EVENT, _FOCUS_EVENT = 0x1, 0x10


def windows_keystrokes(records: bytes) -> list[Keystroke]:
    strokes = []
    for kind, down, _, virtual_key, _, character, _ in _WINDOWS_RECORD.iter_unpack(records):
        if kind == _KEY_EVENT:
            strokes.append(windows_keystroke(bool(down), virtual_key, chr(character)))
        elif kind == _FOCUS_EVENT and not down:
            strokes.append(Keystroke(Motion.BLUR))
    return strokes


if sys.platform == "win32":
    import msvcrt

    class Console:
        reports_release = True

        def __init__(self, file: int) -> None:
            self._kernel = ctypes.WinDLL("kernel32")
            self._handle = ctypes.c_void_p(msvcrt.get_osfhandle(file))

        def read(self, timeout_s: float) -> list[Keystroke]:
            if self._kernel.WaitForSingleObject(self._handle, round(timeout_s * 1000)) > 0:
                return []
            records, count = ctypes.create_string_buffer(64 * _WINDOWS_RECORD.size), ctypes.c_uint32()
            if not self._kernel.ReadConsoleInputW(self._handle, records, 64, ctypes.byref(count)):
                raise HardwareError("the console was closed")
            return windows_keystrokes(records.raw[: count.value * _WINDOWS_RECORD.size])

        def close(self) -> None:
            pass

else:
    import contextlib
    import select
    import termios
    import tty

    class Console:
        def __init__(self, file: int) -> None:
            self._file = file
            self._decoder = TerminalDecoder()
            self._settings = termios.tcgetattr(file)
            tty.setcbreak(file)
            self._tell(ENTER_MODES)

        @property
        def reports_release(self) -> bool:
            return self._decoder.reports_release

        def read(self, timeout_s: float) -> list[Keystroke]:
            if not select.select([self._file], [], [], _ESCAPE_PAUSE_S if self._decoder.waiting else timeout_s)[0]:
                return self._decoder.feed(b"")
            if not (data := os.read(self._file, 4096)):
                raise HardwareError("the terminal was closed")
            return self._decoder.feed(data)

        def close(self) -> None:
            self._tell(LEAVE_MODES)
            with contextlib.suppress(termios.error):
                # Flushing keeps the last key's release from reaching the shell.
                termios.tcsetattr(self._file, termios.TCSAFLUSH, self._settings)

        def _tell(self, modes: bytes) -> None:
            # The input is the terminal for certain, while the output may be a file.
            with contextlib.suppress(OSError):
                os.write(self._file, modes)

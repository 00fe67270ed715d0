"""Keys that work whichever window is in front, on X11 and on Windows. Elsewhere on Linux, a keyboard is an evdev."""

import ctypes
import os
import select
import sys
from collections.abc import Callable, Mapping
from typing import Any

from hw.buttons.driver import POLL_S, WAKE_S, ButtonDriver
from hw.errors import HardwareError
from hw.events import Report

# Each key's X11 keysym and Windows virtual-key code.
KEYS = {
    **{f"f{number}": (0xFFBD + number, 0x6F + number) for number in range(1, 25)},
    "pause": (0xFF13, 0x13),
    "scroll-lock": (0xFF14, 0x91),
    "insert": (0xFF63, 0x2D),
    "menu": (0xFF67, 0x5D),
    "page-up": (0xFF55, 0x21),
    "page-down": (0xFF56, 0x22),
    "right-ctrl": (0xFFE4, 0xA3),
    "right-shift": (0xFFE2, 0xA1),
    "play-pause": (0x1008FF14, 0xB3),
    "space": (0x20, 0x20),
    **{character: (ord(character), ord(character.upper())) for character in "abcdefghijklmnopqrstuvwxyz0123456789"},
}


class GlobalKeyboard(ButtonDriver):
    def __init__(self, buttons: Mapping[str, str], report: Report) -> None:
        """`buttons` gives the button for each of the `KEYS`."""
        self._buttons = buttons
        super().__init__("keyboard", buttons.values(), report)

    def _watch(self) -> None:
        if sys.platform == "win32":
            self._poll(ctypes.WinDLL("user32").GetAsyncKeyState)
        elif sys.platform == "linux" and os.environ.get("DISPLAY") and not os.environ.get("WAYLAND_DISPLAY"):
            self._watch_x11()
        else:
            raise HardwareError("global keys need X11 or Windows; on Linux, use the evdev driver")

    def _poll(self, key_state: Callable[[int], int]) -> None:
        while not self._closed.wait(POLL_S):
            for key, button in self._buttons.items():
                self._set(button, bool(key_state(KEYS[key][1]) & 0x8000))

    def _watch_x11(self) -> None:
        from Xlib import display, error

        try:
            screen = display.Display()
            self._follow(screen, self._grab(screen))
            screen.close()
        except (error.DisplayError, error.ConnectionClosedError) as failure:
            raise HardwareError(f"the X server cannot be reached ({failure})") from None

    def _grab(self, screen: Any) -> dict[int, str]:
        """A grabbed key comes here, and is typed into no window."""
        from Xlib import X, error

        grabbed = {}
        for key, button in self._buttons.items():
            refusal = error.CatchError()
            if code := screen.keysym_to_keycode(KEYS[key][0]):
                # A desktop often has the key with Alt or Ctrl, so ask only for it alone, under any of the locks.
                for locks in (0, X.LockMask, X.Mod2Mask, X.LockMask | X.Mod2Mask):
                    screen.screen().root.grab_key(code, locks, False, X.GrabModeAsync, X.GrabModeAsync, onerror=refusal)
                screen.sync()
            if code and not refusal.get_error():
                grabbed[code] = button
            else:
                self._lose(button, f"the key {key} is missing, or another program has it")
        return grabbed

    def _follow(self, screen: Any, grabbed: dict[int, str]) -> None:
        from Xlib import X

        def is_down(code: int) -> bool:
            return bool(screen.query_keymap()[code // 8] >> code % 8 & 1)

        for code, button in grabbed.items():
            self._set(button, is_down(code))
        while not self._closed.is_set():
            if not screen.pending_events():
                select.select([screen], [], [], WAKE_S)
                continue
            event = screen.next_event()
            if event.type == X.KeyPress and event.detail in grabbed:
                self._set(grabbed[event.detail], True)
            # Auto-repeat sends a release before each repeat.
            elif event.type == X.KeyRelease and event.detail in grabbed and not is_down(event.detail):
                self._set(grabbed[event.detail], False)

"""The terminal's keyboard, as buttons and as typed text."""

import os
import signal
import threading
import time
from collections.abc import Mapping

from hw.buttons.consoles import Console
from hw.buttons.driver import WAKE_S
from hw.buttons.key_router import KeyRouter
from hw.buttons.keystrokes import Motion
from hw.errors import HardwareError
from hw.events import ButtonEdge, Edge, Report


class TerminalKeyboard:
    """Keys are held where the terminal reports releases, and toggle elsewhere. Other keys are reported as `Typed`.

    A terminal keeps keyboard modes for each screen: open this after switching to the alternate screen, and close it
    before switching back.
    """

    def __init__(self, buttons: Mapping[str, str], report: Report, file: int = 0) -> None:
        """`buttons` gives the button for each key: a lower-case character, or a name that `Typed` lists."""
        if not os.isatty(file):
            raise HardwareError("The keyboard needs a terminal, and the input is not one: run this in a terminal.")
        self._buttons = buttons
        self._report = report
        self._router = KeyRouter(buttons, report)
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._console = Console(file)
        self._thread = threading.Thread(target=self._run, name="terminal", daemon=True)
        self._thread.start()

    @property
    def reports_release(self) -> bool:
        """False until the terminal has answered that it does."""
        return self._console.reports_release

    def unlatch(self) -> None:
        """Lets a toggled button up. Call it when a turn ends by itself, so that the next strike starts one."""
        with self._lock:
            self._router.unlatch(time.monotonic())

    def close(self) -> None:
        self._closed.set()
        self._thread.join(4 * WAKE_S)
        self._console.close()

    def _run(self) -> None:
        try:
            while not self._closed.is_set():
                self._step()
        except OSError:
            for button in set(self._buttons.values()):
                self._report(ButtonEdge(button, Edge.GONE, time.monotonic(), "the terminal was closed"))

    def _step(self) -> None:
        deadline_s = self._router.deadline_s
        strokes = self._console.read(WAKE_S if deadline_s is None else max(0.0, deadline_s - time.monotonic()))
        with self._lock:
            now_s = time.monotonic()
            for stroke in strokes:
                if stroke.motion is Motion.INTERRUPT:
                    # Under the kitty protocol Ctrl-C is only another key.
                    os.kill(os.getpid(), signal.SIGINT)
                else:
                    self._router.feed(stroke, now_s)
            self._router.tick(now_s)

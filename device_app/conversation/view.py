"""The terminal view: a listener that draws on a thread of its own, so that a slow terminal holds nothing up."""

import contextlib
import queue
import threading
from collections.abc import Callable

from rich.console import Console
from rich.live import Live

from device_app.conversation.actions import Activity, FirstSound, News, Status
from device_app.conversation.board import Board
from device_app.conversation.keyboard import Keyboard
from device_app.conversation.layout import METER_CELLS, Screen

_FRAME_S = 0.05
_METER_S = {Activity.LISTENING: 0.1}
_IDLE_METER_S = 0.5
# Drawing holds the GIL, which the models need between their steps: it waits for the translation, or this long.
_GIVE_WAY_S = 0.4
_CLOSING_S = 2.0


class View:
    def __init__(self, level: Callable[[], float], recording: bool) -> None:
        """Takes over the screen. Make the keyboard after this, and then call `start`."""
        self._level = level
        self._recording = recording
        self._board = Board()
        self._news: queue.SimpleQueue[News] = queue.SimpleQueue()
        self._changed = threading.Event()
        self._free = threading.Event()
        self._closed = threading.Event()
        self._free.set()
        self._live = Live(console=Console(force_terminal=True), screen=True, auto_refresh=False)
        self._live.start()
        self._thread: threading.Thread | None = None

    def __call__(self, news: News) -> None:
        if isinstance(news, Status) and news.activity is Activity.WORKING:
            self._free.clear()
        elif isinstance(news, FirstSound) or (isinstance(news, Status) and news.activity is not Activity.SPEAKING):
            self._free.set()
        self._news.put(news)
        self._changed.set()

    def redraw(self) -> None:
        self._changed.set()

    def start(self, keyboard: Keyboard) -> None:
        self._thread = threading.Thread(target=self._run, args=(keyboard,), name="view", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        self._changed.set()
        if self._thread:
            self._thread.join(_CLOSING_S)
        with contextlib.suppress(OSError):
            self._live.stop()

    def _run(self, keyboard: Keyboard) -> None:
        drawn = None
        with contextlib.suppress(OSError):
            while not self._closed.wait(_FRAME_S):
                changed = self._changed.wait(_METER_S.get(self._board.status.activity, _IDLE_METER_S))
                self._free.wait(_GIVE_WAY_S)
                self._changed.clear()
                while not self._news.empty():
                    changed = True
                    self._board.update(self._news.get())
                cells = min(METER_CELLS, round(self._level() * METER_CELLS))
                screen = Screen(
                    self._board, cells, keyboard.line.text, keyboard.terminal.reports_release, self._recording
                )
                if changed or drawn != (screen, self._live.console.size):
                    drawn = screen, self._live.console.size
                    self._live.update(screen, refresh=True)

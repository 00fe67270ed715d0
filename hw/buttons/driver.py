"""What every plug-in button driver shares: a thread, one report for each change, and finding the device again."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable

from hw.events import ButtonEdge, Edge, Report

WAKE_S = 0.25
"""How long a driver may block before it looks whether it has been closed."""
POLL_S = 0.01
_RETRY_S = 0.5


class ButtonDriver(ABC):
    def __init__(self, label: str, buttons: Iterable[str], report: Report) -> None:
        """Starts the thread, so a subclass calls this last."""
        self._label = label
        self._report = report
        self._edges: dict[str, Edge | None] = dict.fromkeys(buttons)
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._keep_watching, name=label, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        self._thread.join(4 * WAKE_S)

    @abstractmethod
    def _watch(self) -> None:
        """Opens the device and calls `_set` until closed. Raises OSError when the device is missing or goes."""

    def _set(self, button: str, pressed: bool, at_s: float | None = None) -> None:
        if pressed and self._edges[button] in (None, Edge.GONE):
            # Nobody was seen to press it, and a jammed button must not give commands.
            self._lose(button, "the button is held down or stuck")
        else:
            self._send(ButtonEdge(button, Edge.DOWN if pressed else Edge.UP, at_s or time.monotonic()))

    def _lose(self, button: str, reason: str) -> None:
        self._send(ButtonEdge(button, Edge.GONE, time.monotonic(), f"'{self._label}': {reason}"))

    def _send(self, event: ButtonEdge) -> None:
        if self._edges[event.button] is not event.edge:
            self._edges[event.button] = event.edge
            self._report(event)

    def _keep_watching(self) -> None:
        while not self._closed.is_set():
            try:
                self._watch()
            except OSError as error:
                for button in self._edges:
                    self._lose(button, error.strerror or str(error))
            self._closed.wait(_RETRY_S)

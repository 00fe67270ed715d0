"""Sorts keystrokes into button edges and typed text. It is pure: every time is handed in."""

from collections.abc import Mapping

from hw.buttons.keystrokes import Keystroke, Motion
from hw.events import ButtonEdge, Edge, Report, Typed

# Longer than the gap between a held key's repeats.
_REPEAT_GAP_S = 0.15


class KeyRouter:
    """Where the terminal reports no release, one strike puts a button down and the next lets it up.

    That release waits a moment for more strikes, so holding the key works too: its repeats keep the button down.
    """

    def __init__(self, buttons: Mapping[str, str], report: Report) -> None:
        self.deadline_s: float | None = None
        self._buttons = buttons
        self._report = report
        self._down: set[str] = set()
        self._latched = False

    def feed(self, stroke: Keystroke, now_s: float) -> None:
        if stroke.motion is Motion.BLUR:
            if not self._latched:
                self._release_all(now_s)
        elif stroke.motion is Motion.RELEASE:
            self._move(stroke.key, Edge.UP, now_s)
        elif stroke.key in self._down:
            if self._latched:
                self.deadline_s = now_s + _REPEAT_GAP_S
        elif stroke.key not in self._buttons:
            if stroke.typed:
                self._report(Typed(stroke.typed))
        elif stroke.motion is not Motion.REPEAT:
            self.unlatch(now_s)
            self._latched = stroke.motion is Motion.STRIKE
            self._move(stroke.key, Edge.DOWN, now_s)

    def tick(self, now_s: float) -> None:
        if self.deadline_s is not None and now_s >= self.deadline_s:
            self.unlatch(self.deadline_s)

    def unlatch(self, now_s: float) -> None:
        if self._latched:
            self._release_all(now_s)

    def _release_all(self, now_s: float) -> None:
        self._latched, self.deadline_s = False, None
        for key in sorted(self._down):
            self._move(key, Edge.UP, now_s)

    def _move(self, key: str, edge: Edge, now_s: float) -> None:
        if (key in self._down) == (edge is Edge.UP):
            self._down ^= {key}
            self._report(ButtonEdge(self._buttons[key], edge, now_s))

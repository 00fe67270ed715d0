"""Turns button edges into gestures. It is pure: every time is handed in.

A press gives DOWN at once. It then ends in exactly one of TAP, DOUBLE_TAP, TRIPLE_TAP, RELEASE, FUMBLE, BOTH, STUCK
or GONE; presses in quick succession share one ending. A press that lasts gives HOLD, LONG_HOLD and VERY_LONG_HOLD on
its way to RELEASE. FUMBLE, BOTH, STUCK and GONE mean that nothing was meant: drop the recording, accept nothing.
"""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated

import msgspec

from hw.events import ButtonEdge, Edge

_Brief = Annotated[float, msgspec.Meta(ge=0, le=2)]
_Lasting = Annotated[float, msgspec.Meta(gt=0, le=600)]


class Timings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    debounce_s: _Brief = 0.03
    """A contact that opens for less than this is still pressed."""
    shortest_tap_s: _Brief = 0.03
    """Anything shorter is a fumble."""
    double_tap_s: _Brief = 0.3
    """How long a tap waits for another. With 0 there are only single taps."""
    hold_s: _Lasting = 0.4
    long_hold_s: _Lasting = 1.5
    very_long_hold_s: _Lasting = 3.0
    stuck_s: _Lasting = 90.0

    def __post_init__(self) -> None:
        if not self.shortest_tap_s < self.hold_s < self.long_hold_s < self.very_long_hold_s < self.stuck_s:
            raise ValueError("shortest_tap_s, hold_s, long_hold_s, very_long_hold_s and stuck_s must rise in turn")


class Kind(StrEnum):
    DOWN = "down"
    TAP = "tap"
    DOUBLE_TAP = "double-tap"
    TRIPLE_TAP = "triple-tap"
    HOLD = "hold"
    LONG_HOLD = "long-hold"
    VERY_LONG_HOLD = "very-long-hold"
    RELEASE = "release"
    FUMBLE = "fumble"
    BOTH = "both"
    STUCK = "stuck"
    GONE = "gone"
    BACK = "back"
    """A button that was gone or stuck works again."""


@dataclass(frozen=True)
class Gesture:
    kind: Kind
    button: str
    at_s: float
    down_s: float
    """When the press began."""


@dataclass
class _Press:
    """The press that is being recognized, with the taps that led up to it."""

    button: str
    down_s: float
    earlier_taps: int = 0
    holds: int = 0
    """How many of the stages of a hold it has reached."""
    up_s: float | None = None
    tapped: bool = False
    """It was a tap, and waits for another."""


class GestureRecognizer:
    """Call `feed` with each edge and `tick` once `deadline_s` has come, from one thread."""

    def __init__(self, timings: Timings, clicking: Collection[str] = ()) -> None:
        """`clicking` names the buttons that send down and up together, however long they are held."""
        self._timings = timings
        self._clicking = clicking
        self._stages = (
            (Kind.HOLD, timings.hold_s),
            (Kind.LONG_HOLD, timings.long_hold_s),
            (Kind.VERY_LONG_HOLD, timings.very_long_hold_s),
            (Kind.STUCK, timings.stuck_s),
        )
        self._press: _Press | None = None
        # Buttons that were down together, each with its time. Nothing counts until all of them are up.
        self._clashing: dict[str, float] = {}
        # Until when a button that ended a clash or a jam may still be bouncing.
        self._bouncing: dict[str, float] = {}
        self._gone: set[str] = set()
        self._stuck: set[str] = set()

    @property
    def deadline_s(self) -> float | None:
        """When `tick` next has something to say."""
        press, timings = self._press, self._timings
        if press is None:
            return min(self._clashing.values()) + timings.stuck_s if self._clashing else None
        if press.up_s is None:
            return press.down_s + self._stages[press.holds][1]
        return press.up_s + (max(timings.double_tap_s, timings.debounce_s) if press.tapped else timings.debounce_s)

    def tick(self, now_s: float) -> list[Gesture]:
        gestures = []
        while (due_s := self.deadline_s) is not None and due_s <= now_s:
            if (press := self._press) is None:
                jammed = min(self._clashing, key=self._clashing.__getitem__)
                self._stuck.add(jammed)
                gestures.append(Gesture(Kind.STUCK, jammed, due_s, self._clashing.pop(jammed)))
            elif kind := self._advance(press):
                released_s = press.up_s if kind is Kind.RELEASE else None
                gestures.append(Gesture(kind, press.button, released_s or due_s, press.down_s))
        return gestures

    def feed(self, event: ButtonEdge) -> list[Gesture]:
        gestures = self.tick(event.at_s)
        handle = {Edge.DOWN: self._down, Edge.UP: self._up, Edge.GONE: self._vanish}[event.edge]
        return gestures + handle(event.button, event.at_s)

    def _advance(self, press: _Press) -> Kind | None:
        if press.up_s is None:
            kind = self._stages[press.holds][0]
            press.holds += 1
            if kind is Kind.STUCK:
                self._stuck.add(press.button)
                self._press = None
            return kind
        if press.tapped:
            kind = Kind.DOUBLE_TAP if press.earlier_taps else Kind.TAP
        elif press.holds:
            kind = Kind.RELEASE
        elif press.up_s - press.down_s < self._timings.shortest_tap_s and press.button not in self._clicking:
            kind = Kind.FUMBLE
        elif press.earlier_taps == 2:
            kind = Kind.TRIPLE_TAP
        else:
            press.tapped = True
            return None
        self._press = None
        return kind

    def _down(self, button: str, at_s: float) -> list[Gesture]:
        gestures = self._return(button, at_s) if button in self._gone else []
        press = self._press
        if button in self._stuck:
            return gestures
        if press is None and (self._clashing or at_s < self._bouncing.get(button, at_s)):
            self._clashing[button] = at_s
        elif press is None:
            self._press = _Press(button, at_s)
            gestures.append(Gesture(Kind.DOWN, button, at_s, at_s))
        elif press.button == button and not press.tapped:
            press.up_s = None
        elif press.button == button:
            self._press = _Press(button, at_s, press.earlier_taps + 1)
            gestures.append(Gesture(Kind.DOWN, button, at_s, at_s))
        elif press.up_s is None:
            self._press = None
            self._clashing = {press.button: press.down_s, button: at_s}
            gestures.append(Gesture(Kind.BOTH, press.button, at_s, press.down_s))
        else:
            # The thumb went straight to another button: a hold is over, and a tap was a slip on the way.
            gestures.append(Gesture(Kind.RELEASE if press.holds else Kind.FUMBLE, press.button, at_s, press.down_s))
            self._press = _Press(button, at_s)
            gestures.append(Gesture(Kind.DOWN, button, at_s, at_s))
        return gestures

    def _up(self, button: str, at_s: float) -> list[Gesture]:
        if button in self._gone or button in self._stuck:
            self._bouncing[button] = at_s + self._timings.debounce_s
            return self._return(button, at_s)
        if self._clashing.pop(button, None) is not None:
            self._bouncing[button] = at_s + self._timings.debounce_s
        elif (press := self._press) and press.button == button and press.up_s is None:
            press.up_s = at_s
        return []

    def _vanish(self, button: str, at_s: float) -> list[Gesture]:
        if button in self._gone:
            return []
        self._gone.add(button)
        self._stuck.discard(button)
        self._clashing.pop(button, None)
        if self._press and self._press.button == button:
            self._press = None
        return [Gesture(Kind.GONE, button, at_s, at_s)]

    def _return(self, button: str, at_s: float) -> list[Gesture]:
        self._gone.discard(button)
        self._stuck.discard(button)
        return [Gesture(Kind.BACK, button, at_s, at_s)]

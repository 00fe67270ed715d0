"""Who has the floor: the device's lines, sounded one at a time."""

import itertools
from collections import deque
from collections.abc import Callable

from device_app.conversation.actions import Action, Hush, Say
from device_app.conversation.values import Line
from device_app.turn import Utterance
from hw.events import Outcome, PlaybackEnded

# How long the device's voice stays in the room after it has ended, and after it was told to stop.
_ECHO_S = 0.08
_STOPPING_S = 0.15
# An output that never reports a line's end must not hold the conversation for ever.
_LINE_S = 20.0
_CHARACTER_S = 0.4


class Floor:
    def __init__(self, emit: Callable[[Action], None]) -> None:
        self.ended: deque[tuple[Line, Outcome]] = deque()
        """Lines whose consequences are still to be drawn."""
        self.silent_from_s = float("-inf")
        """From when the microphone is free of the device's voice."""
        self.deadline_s: float | None = None
        self._emit = emit
        self._tags = itertools.count(1)
        self._waiting: deque[Line] = deque()
        self._current: Say | None = None
        self._voice_tag = -1

    @property
    def busy(self) -> bool:
        return bool(self._current or self._waiting)

    @property
    def current_tag(self) -> int | None:
        return self._current.tag if self._current else None

    def add(self, *lines: Line) -> None:
        self._waiting.extend(lines)

    def advance(self, now_s: float, route: Callable[[Line], str | None]) -> bool:
        """Starts the next line, if one is due."""
        if self._current or not self._waiting:
            return False
        line = self._waiting.popleft()
        say = Say(next(self._tags), route(line), line)
        self._emit(say)
        if say.output is None:
            self.ended.append((line, Outcome.LOST))
            return True
        self._current, self.deadline_s = say, now_s + _LINE_S
        if isinstance(line.sound, Utterance):
            self._voice_tag = say.tag
            self.deadline_s += _CHARACTER_S * len(line.sound.text)
        return True

    def playback_ended(self, event: PlaybackEnded) -> None:
        if event.tag == self._voice_tag:
            self.silent_from_s = event.at_s + _ECHO_S
        if self._current and event.tag == self._current.tag:
            self.ended.append((self._current.line, event.outcome))
            self._current = self.deadline_s = None
            if event.outcome is not Outcome.FINISHED:
                # What follows may lean on it, as a translation does on "unsure".
                self._drop_waiting(event.outcome)

    def hush(self, now_s: float, outcome: Outcome = Outcome.STOPPED) -> bool:
        """Stops every sound and drops what was waiting. True if that was more than a tone."""
        lines = [*([self._current.line] if self._current else []), *self._waiting]
        if self._current:
            self.ended.append((self._current.line, outcome))
            if self._current.tag == self._voice_tag:
                self.silent_from_s = now_s + _STOPPING_S
        self._current = self.deadline_s = None
        self._drop_waiting(outcome)
        self._emit(Hush())
        return any(isinstance(line.sound, Utterance) for line in lines)

    def _drop_waiting(self, outcome: Outcome) -> None:
        self.ended.extend((line, outcome) for line in self._waiting)
        self._waiting.clear()

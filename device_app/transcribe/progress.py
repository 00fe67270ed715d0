"""How far a transcription has got, on standard error."""

import sys
import time
from collections import Counter

from device_app.transcribe.formats import clock
from device_app.transcribe.sentence import Sentence, Trust

_REDRAW_EVERY_S, _LINE_EVERY_S = 0.2, 15.0
_CLEAR_LINE = "\r\x1b[K"


class Progress:
    """One line that is redrawn on a terminal, and a line now and then in a log."""

    def __init__(self, duration_s: float | None) -> None:
        self._duration_s = duration_s
        self._on_terminal = sys.stderr.isatty()
        self._drawn = False
        self._shown_s = -_LINE_EVERY_S
        self._pace_from: tuple[float, float] | None = None
        """The clock and the time in the recording at the first new sentence: what was done before goes faster."""
        self._counts: Counter[Trust] = Counter()
        self._done_s = 0.0

    def show(self, reached_s: float) -> None:
        now_s = time.monotonic()
        if now_s - self._shown_s < (_REDRAW_EVERY_S if self._on_terminal else _LINE_EVERY_S):
            return
        line = f"Transcribing {clock(reached_s)}"
        if self._duration_s and reached_s <= self._duration_s:
            line += f" of {clock(self._duration_s)} ({reached_s / self._duration_s:.0%})"
            if self._pace_from and now_s - self._pace_from[0] > 1 and reached_s > self._pace_from[1]:
                pace = (now_s - self._pace_from[0]) / (reached_s - self._pace_from[1])
                line += f", {clock(pace * (self._duration_s - reached_s))} left"
        print(_CLEAR_LINE + line if self._on_terminal else f"{line}\n", end="", file=sys.stderr, flush=True)
        self._shown_s, self._drawn = now_s, self._on_terminal

    def count(self, sentence: Sentence) -> None:
        self._counts[sentence.trust] += 1
        self._done_s = sentence.end_s
        self._pace_from = self._pace_from or (time.monotonic(), sentence.end_s)

    def clear(self) -> None:
        if self._drawn:
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)
            self._drawn, self._shown_s = False, -_LINE_EVERY_S

    def summary(self, carried_on: bool) -> str:
        counts = ", ".join(f"{self._counts[trust]} {trust}" for trust in Trust)
        which = "Further sentences" if carried_on else "Sentences"
        return f"{which} up to {clock(self._done_s)}: {counts}." if self._counts else ""

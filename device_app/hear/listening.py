"""One turn's audio, from the press of the button to its release."""

import dataclasses
import time
from collections.abc import Callable, Sequence

from device_app.audio import HEARING_RATE_HZ, Samples
from device_app.hear.gate import Piece, SpeechGate
from device_app.hear.recognizer import Recognizer, without_audio
from device_app.turn import Hearing, TurnResult

Conclude = Callable[[Sequence[Hearing]], TurnResult]

_MAX_LAG_S = 0.1


class Listening:
    """Works out the answer in each pause, and keeps it if no more speech comes, so the release finds it ready."""

    def __init__(
        self,
        recognizer: Recognizer,
        judge: Callable[[Hearing], Hearing],
        conclude: Conclude,
        get_ready: Callable[[TurnResult], None] | None,
    ) -> None:
        """`get_ready` is told each early answer. Without it nothing is worked out early, as suits a file."""
        recognizer.cancel()
        self._recognizer = recognizer
        self._judge = judge
        self._conclude = conclude
        self._get_ready = get_ready
        self._gate = SpeechGate()
        self._finished: list[Hearing] = []
        self._stretch: list[Samples] = []
        self._pieces_fed = 0
        self._early: TurnResult | None = None
        self._hearing_s = 0.0
        self._audio_clock_s = time.monotonic()

    @property
    def speech_started(self) -> bool:
        return self._gate.speech_started

    @property
    def speaking(self) -> bool:
        return self._gate.speech_started and not self._gate.settled

    @property
    def silence_s(self) -> float:
        return self._gate.silence_s

    def feed(self, samples: Samples) -> None:
        self._audio_clock_s += len(samples) / HEARING_RATE_HZ
        self._take(lambda: self._gate.feed(samples))
        # On a device too slow to keep up, an early answer would only delay the real one.
        keeping_up = time.monotonic() - self._audio_clock_s < _MAX_LAG_S
        if self._get_ready and keeping_up and self._gate.settled and not self._early and not self._recognizer.streams:
            self._early = self._answer()
            self._get_ready(self._early)

    def finish(self) -> TurnResult:
        self._take(self._gate.flush)
        return self._early or self._answer()

    def cancel(self) -> None:
        self._recognizer.cancel()
        self._finished, self._stretch, self._early = [], [], None

    def _take(self, gate_step: Callable[[], Sequence[Piece]]) -> None:
        started_s = time.perf_counter()
        for piece in gate_step():
            if len(piece.samples):
                self._stretch.append(piece.samples)
                self._early = None
            if self._recognizer.streams:
                self._catch_up()
            if piece.ends_stretch and self._stretch:
                self._finished.append(without_audio(self._hear()))
                self._stretch = []
        self._hearing_s += time.perf_counter() - started_s

    def _catch_up(self) -> None:
        for samples in self._stretch[self._pieces_fed :]:
            self._recognizer.feed(samples)
        self._pieces_fed = len(self._stretch)

    def _hear(self) -> Hearing:
        self._catch_up()
        self._pieces_fed = 0
        return self._judge(self._recognizer.finish())

    def _answer(self) -> TurnResult:
        started_s = time.perf_counter()
        hearings = [*self._finished, self._hear()] if self._stretch else self._finished
        hearing_ms = 1000 * (self._hearing_s + time.perf_counter() - started_s)
        result = self._conclude(hearings)
        return dataclasses.replace(result, ms={"hear": hearing_ms, **result.ms})

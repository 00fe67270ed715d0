"""Turns a device's blocks into recordings: what the real and the simulated microphone share."""

import threading
from collections import deque
from typing import NamedTuple

import soxr

from hw.events import Captured, Report, Samples
from hw.levels import METER_RANGE_DB, InputJudge, InputProblem, level_db

RATE_HZ = 16_000
RING_S = 3.0


class _Block(NamedTuple):
    samples: Samples
    rate_hz: int
    end_s: float


class _Recording:
    def __init__(self, tag: int, since_s: float) -> None:
        self.tag = tag
        self.judge = InputJudge()
        self._since_s = since_s
        self._rate_hz = 0
        self._resampler: soxr.ResampleStream = None

    def take(self, block: _Block) -> Samples:
        """The part of the block that belongs to the recording, at 16 kHz."""
        samples = block.samples
        if not self._rate_hz:
            wanted = round((block.end_s - self._since_s) * block.rate_hz)
            if wanted <= 0:
                return samples[:0]
            samples = samples[-wanted:]
        self.judge.add(samples)
        if block.rate_hz != self._rate_hz:
            self._rate_hz = block.rate_hz
            self._resampler = soxr.ResampleStream(block.rate_hz, RATE_HZ, 1)
        resampled: Samples = self._resampler.resample_chunk(samples)
        return resampled

    @property
    def held_back_s(self) -> float:
        return float(self._resampler.delay()) / RATE_HZ


class Recorder:
    def __init__(self, name: str, report: Report) -> None:
        self.name = name
        self._report = report
        self._lock = threading.Lock()
        self._ring: deque[_Block] = deque()
        self._recording: _Recording | None = None

    @property
    def level(self) -> float:
        with self._lock:
            return max(0.0, 1 + level_db(self._ring[-1].samples) / METER_RANGE_DB) if self._ring else 0.0

    def start(self, tag: int, since_s: float) -> None:
        with self._lock:
            self._recording = _Recording(tag, since_s)
            for block in self._ring:
                self._record(block)

    def stop(self) -> InputProblem | None:
        with self._lock:
            recording, self._recording = self._recording, None
        return recording.judge.problem if recording else None

    def _hear(self, samples: Samples, rate_hz: int, end_s: float) -> None:
        block = _Block(samples, rate_hz, end_s)
        with self._lock:
            self._ring.append(block)
            while self._ring[0].end_s < end_s - RING_S:
                self._ring.popleft()
            self._record(block)

    def _forget(self) -> None:
        with self._lock:
            self._ring.clear()

    def _record(self, block: _Block) -> None:
        if (recording := self._recording) and len(samples := recording.take(block)):
            self._report(Captured(self.name, recording.tag, samples, block.end_s - recording.held_back_s))

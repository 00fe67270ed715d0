"""How loud the input is, and whether it is usable."""

import math
from enum import StrEnum

import numpy as np

from hw.events import Samples

METER_RANGE_DB = 60
# Two steps of 16-bit audio. A live microphone in a silent room still has more noise than this.
_MUTED_PEAK = 2 / 32768
# Speech at a normal gain has blocks of -30 to -15 dB.
_QUIET_DB = -45
_CLIPPED_PEAK = 0.98
_CLIPPED_SHARE = 0.005


class InputProblem(StrEnum):
    MUTED = "muted"
    QUIET = "quiet"
    CLIPPED = "clipped"


def level_db(samples: Samples) -> float:
    """Root mean square, in decibels of full scale."""
    return 10 * math.log10(float(np.dot(samples, samples)) / max(len(samples), 1) + 1e-12)


class InputJudge:
    """Judges a recording from its blocks at the device's own rate, since resampling rounds off clipped peaks."""

    def __init__(self) -> None:
        self._samples = 0
        self._clipped = 0
        self._peak = 0.0
        self._loudest_db = -math.inf

    def add(self, block: Samples) -> None:
        magnitudes = np.abs(block)
        self._samples += len(block)
        self._clipped += int(np.count_nonzero(magnitudes >= _CLIPPED_PEAK))
        self._peak = max(self._peak, float(magnitudes.max(initial=0)))
        self._loudest_db = max(self._loudest_db, level_db(block))

    @property
    def problem(self) -> InputProblem | None:
        if not self._samples:
            return None
        if self._peak <= _MUTED_PEAK:
            return InputProblem.MUTED
        if self._clipped > _CLIPPED_SHARE * self._samples:
            return InputProblem.CLIPPED
        return InputProblem.QUIET if self._loudest_db < _QUIET_DB else None

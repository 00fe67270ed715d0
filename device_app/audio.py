"""Mono audio that carries its rate."""

from dataclasses import dataclass

import numpy as np
import soxr
from numpy.typing import NDArray

Samples = NDArray[np.float32]

HEARING_RATE_HZ = 16_000


@dataclass(frozen=True, eq=False)
class Audio:
    """Samples between -1 and 1."""

    samples: Samples
    rate_hz: int

    @property
    def duration_s(self) -> float:
        return len(self.samples) / self.rate_hz

    def resampled(self, rate_hz: int) -> "Audio":
        if rate_hz == self.rate_hz:
            return self
        return Audio(soxr.resample(self.samples, self.rate_hz, rate_hz), rate_hz)


def join(chunks: list[Audio]) -> Audio:
    """Chunks end to end, at the first one's rate."""
    if not chunks:
        return Audio(np.zeros(0, np.float32), HEARING_RATE_HZ)
    rate_hz = chunks[0].rate_hz
    return Audio(np.concatenate([chunk.resampled(rate_hz).samples for chunk in chunks]), rate_hz)

"""Loudness and silence, treated alike for every voice and recording."""

from collections.abc import Iterable, Iterator

import numpy as np

from device_app.audio import Audio, Samples

SPEECH_RMS = 0.12
FRAME_S = 0.02
_QUIET = 0.004
_MARGIN_S = 0.01
_KNEE = 0.8


def frame_levels(audio: Audio) -> Samples:
    """RMS of each 20 ms."""
    size = round(FRAME_S * audio.rate_hz)
    frames = np.pad(audio.samples, (0, -len(audio.samples) % size)).reshape(-1, size)
    levels: Samples = np.sqrt(np.mean(frames**2, axis=1))
    return levels


def speech_gain(audio: Audio) -> float:
    """What brings the speech, pauses aside, to the common level."""
    levels = frame_levels(audio)
    if not levels.any():
        return 1.0
    return SPEECH_RMS / float(np.sqrt(np.mean(levels[levels > levels.max() / 20] ** 2)))


def amplified(audio: Audio, gain: float) -> Audio:
    """Peaks are rounded off instead of clipped."""
    samples = audio.samples * np.float32(gain)
    peaks = np.abs(samples) > _KNEE
    excess = (np.abs(samples[peaks]) - _KNEE) / (1 - _KNEE)
    samples[peaks] = np.sign(samples[peaks]) * (_KNEE + (1 - _KNEE) * np.tanh(excess))
    return Audio(samples, audio.rate_hz)


def levelled(audio: Audio) -> Audio:
    return amplified(audio, speech_gain(audio))


def trimmed(chunks: Iterable[Audio]) -> Iterator[Audio]:
    """Drops the silence at both ends of a stream, holding back nothing but silence."""
    held = np.zeros(0, np.float32)
    started = False
    for chunk in chunks:
        samples = np.concatenate([held, chunk.samples])
        loud = np.flatnonzero(np.abs(samples) > _QUIET)
        if len(loud):
            margin = round(_MARGIN_S * chunk.rate_hz)
            start, end = 0 if started else max(0, loud[0] - margin), loud[-1] + margin
            yield Audio(samples[start:end], chunk.rate_hz)
            started, samples = True, samples[end:]
        held = samples


def silence(duration_s: float, rate_hz: int) -> Audio:
    return Audio(np.zeros(round(duration_s * rate_hz), np.float32), rate_hz)

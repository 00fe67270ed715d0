"""What a voice sounds like, from the statistics of its cepstrum and pitch. It needs no recognizer."""

import functools
import json
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from device_app.audio import HEARING_RATE_HZ, Samples
from device_app.hear.mel import HOP, log_mel
from device_app.neural.transformer import Floats

METRIC_FILE = "voiceprint.json"
FORMAT = 1

_BANDS = 64
_COSINES = np.cos(np.pi / _BANDS * (np.arange(_BANDS)[:, None] + 0.5) * np.arange(1, 25)).astype(np.float32)
_DECADES_A_MEL_UNIT = 4
_LEVEL, _PITCH, _PERIODICITY = -3, -2, -1
_LOUD_DECADES = 2.0
_PITCH_RATE_HZ = HEARING_RATE_HZ // 2
_PITCH_WINDOW = np.hanning(_PITCH_RATE_HZ // 25).astype(np.float32)
_PITCH_EVERY = 3
_SHORTEST_LAG, _LONGEST_LAG = _PITCH_RATE_HZ // 400, _PITCH_RATE_HZ // 60
_VOICED = 0.3
_HALF_SURE_S = 1.2


@dataclass(frozen=True, eq=False)
class Voiceprint:
    """A point in a space where one speaker's prints lie close together."""

    point: Floats
    seconds: float
    """Of loud speech: the more there was, the surer the point."""

    def __add__(self, other: "Voiceprint") -> "Voiceprint":
        seconds = self.seconds + other.seconds
        return Voiceprint(np.average([self.point, other.point], 0, [self.seconds, other.seconds]), seconds)


def likeness(prints: Sequence[Voiceprint]) -> Floats:
    """Of every pair: about 1 for one speaker. A short print is mostly noise, so less is asked of its cosine."""
    points, seconds = np.array([each.point for each in prints]), np.array([each.seconds for each in prints])
    points /= (np.linalg.norm(points, axis=1) * np.sqrt(seconds / (seconds + _HALF_SURE_S)))[:, None]
    return np.asarray(points @ points.T)


def voice_frames(samples: Samples) -> Floats:
    """A row for each 10 ms: the cepstrum, the level, the pitch and how periodic the sound is."""
    count = len(samples) // HOP
    cepstra = _DECADES_A_MEL_UNIT * log_mel(samples, count, _BANDS).T @ _COSINES
    level = np.log10(np.square(samples[: count * HOP]).reshape(count, HOP).mean(axis=1) + 1e-12)
    return np.column_stack([cepstra, level, np.repeat(_pitch(samples), _PITCH_EVERY, axis=0)[:count]])


def statistics(frames: Floats) -> tuple[Floats, float]:
    """Of the frames that stand above the background, and how many seconds those are."""
    loud = frames[frames[:, _LEVEL] > np.percentile(frames[:, _LEVEL], 90) - _LOUD_DECADES]
    periodicity = float(np.median(loud[:, _PERIODICITY]))
    pitch = np.percentile(loud[loud[:, _PERIODICITY] >= min(_VOICED, periodicity), _PITCH], (25, 50, 75))
    cepstra = loud[:, :_LEVEL]
    row = np.concatenate([cepstra.mean(axis=0), np.log(cepstra.std(axis=0) + 0.1), pitch, [periodicity]])
    return row, len(loud) * HOP / HEARING_RATE_HZ


def voiceprint(frames: Sequence[Floats]) -> Voiceprint:
    row, seconds = statistics(np.concatenate(frames))
    centre, projection = _metric()
    return Voiceprint((row - centre) @ projection, seconds)


@functools.cache
def _metric() -> tuple[Floats, Floats]:
    """Made by `dragoman-build voiceprint`."""
    stored = json.loads((resources.files("models_quantized") / "common" / METRIC_FILE).read_bytes())
    return np.array(stored["centre"], np.float32), np.array(stored["projection"], np.float32)


def _pitch(samples: Samples) -> Floats:
    """The logarithm of the pitch and the periodicity, by autocorrelation."""
    width = len(_PITCH_WINDOW)
    padded = np.pad(samples, (width, 2 * width + len(samples) % 2))
    windows = sliding_window_view(padded[::2] + padded[1::2], width)[:: _PITCH_EVERY * HOP // 2]
    spectra = np.abs(np.fft.rfft((windows - windows.mean(axis=1, keepdims=True)) * _PITCH_WINDOW, 512))
    # A power below 2 flattens the formants, which would otherwise pass for the pitch.
    correlation = np.fft.irfft(spectra**1.3)
    by_lag = correlation[:, _SHORTEST_LAG:_LONGEST_LAG] / (correlation[:, :1] + 1e-12)
    pitch = np.log(_PITCH_RATE_HZ / (by_lag.argmax(axis=1) + _SHORTEST_LAG))
    return np.column_stack([pitch, by_lag.max(axis=1)]).astype(np.float32)

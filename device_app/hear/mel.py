"""Whisper's log-mel spectrogram."""

import functools

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from device_app.audio import HEARING_RATE_HZ, Samples

_FFT_SIZE = 400
HOP = 160
_WINDOW = np.hanning(_FFT_SIZE + 1)[:-1].astype(np.float32)
_RANGE_DECADES = 8.0
# Whisper's own scaling leaves speech peaking near this. Holding it fixed makes the padding always look the same,
# and a quiet speaker look like a loud one.
_PEAK = 1.3


def log_mel(samples: Samples, frames: int, bands: int) -> Samples:
    """(band, frame), filled out to `frames` with silence."""
    padded = np.pad(np.pad(samples, (0, _FFT_SIZE)), (_FFT_SIZE // 2, 0), mode="reflect")
    windows = sliding_window_view(padded, _FFT_SIZE)[::HOP][:frames] * _WINDOW
    power = np.abs(np.fft.rfft(windows)) ** 2
    decades = np.log10(np.maximum(_filters(bands) @ power.T, 1e-20))
    mel = np.full((bands, frames), -_RANGE_DECADES, np.float32)
    mel[:, : decades.shape[1]] = np.maximum(decades - decades.max(), -_RANGE_DECADES)
    return np.asarray(mel / 4 + _PEAK, np.float32)


@functools.cache
def _filters(bands: int) -> Samples:
    """Slaney's triangles: evenly spaced below 1 kHz, logarithmic above, each of equal area."""
    nyquist_hz, mels_at_1_khz, log_step = HEARING_RATE_HZ / 2, 15, np.log(6.4) / 27
    mels = np.linspace(0, mels_at_1_khz + np.log(nyquist_hz / 1000) / log_step, bands + 2)
    edges_hz = 1000 * np.where(mels < mels_at_1_khz, mels / mels_at_1_khz, np.exp((mels - mels_at_1_khz) * log_step))
    bins_hz = np.linspace(0, nyquist_hz, _FFT_SIZE // 2 + 1)
    triangles = [
        np.interp(bins_hz, edges_hz[band : band + 3], (0, 2 / (edges_hz[band + 2] - edges_hz[band]), 0))
        for band in range(bands)
    ]
    return np.array(triangles, np.float32)

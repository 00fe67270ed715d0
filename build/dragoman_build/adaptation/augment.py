"""Makes a few speakers sound like many, so that what is learned is the language and not their voices."""

import numpy as np
import soxr

from device_app.audio import HEARING_RATE_HZ, Samples

_SPEEDS = (0.84, 1.18)
_NOISE_DB = (8.0, 40.0)
_TONE_DB = 6.0
_ROOM_SHARE = 0.25


def another_voice(samples: Samples, random: np.random.Generator) -> Samples:
    """Playing faster or slower moves pitch and formants together, as a shorter or longer throat does."""
    changed: Samples = soxr.resample(samples, HEARING_RATE_HZ * random.uniform(*_SPEEDS), HEARING_RATE_HZ)
    return changed


def another_place(samples: Samples, random: np.random.Generator) -> Samples:
    """A random microphone, room and background."""
    size = 1 << (len(samples) + HEARING_RATE_HZ // 4).bit_length()
    spectrum = np.fft.rfft(samples, size) * _random_tone(size, _TONE_DB, random)
    if random.random() < _ROOM_SHARE:
        times_s = np.arange(HEARING_RATE_HZ // 4) / HEARING_RATE_HZ
        echoes = random.normal(size=len(times_s)) * np.exp(-times_s / random.uniform(0.02, 0.06)) * 0.04
        spectrum *= 1 + np.fft.rfft(echoes, size)
    speech = np.fft.irfft(spectrum)[: len(samples)]
    slope = np.arange(1, size // 2 + 2) ** -random.uniform(0, 0.8)
    noise = np.fft.irfft(np.fft.rfft(random.normal(size=size)) * _random_tone(size, 10, random) * slope)[: len(samples)]
    mixed: Samples = speech + noise * speech.std() / noise.std() * 10 ** (-random.uniform(*_NOISE_DB) / 20)
    return mixed.astype(np.float32)


def hide_parts(mel: Samples, speech_frames: int, random: np.random.Generator) -> None:
    """SpecAugment (Park et al., 2019), in place."""
    level = mel[:, :speech_frames].mean()
    for _ in range(2):
        band, frame = random.integers(len(mel)), random.integers(speech_frames)
        mel[band : band + random.integers(9), :speech_frames] = level
        mel[:, frame : frame + random.integers(6)] = level


def _random_tone(size: int, spread_db: float, random: np.random.Generator) -> Samples:
    gains_db = np.interp(np.linspace(0, 1, size // 2 + 1), np.linspace(0, 1, 7) ** 2, random.normal(0, spread_db, 7))
    return np.asarray(10 ** (gains_db / 20), np.float32)

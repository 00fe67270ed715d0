"""Test sounds, and what can be measured in them."""

import numpy as np


def sine(pitch_hz, length_s, rate_hz, amplitude=0.5):
    return (amplitude * np.sin(2 * np.pi * pitch_hz * np.arange(round(length_s * rate_hz)) / rate_hz)).astype("f4")


def sounding(samples, floor=0.02):
    """Without the silence at either end."""
    loud = np.flatnonzero(np.abs(samples) > floor)
    return samples[loud[0] : loud[-1] + 1] if len(loud) else samples[:0]


def pitch_hz(samples, rate_hz):
    return np.abs(np.fft.rfft(samples)).argmax() * rate_hz / len(samples)


def roughness(samples, pitch_hz, rate_hz):
    """The worst departure from one unbroken sine, away from its ends. A gap or a click makes it large."""
    inner = samples[rate_hz // 50 : -rate_hz // 50].astype(float)
    phases = 2 * np.pi * pitch_hz * np.arange(len(inner)) / rate_hz
    basis = np.stack([np.sin(phases), np.cos(phases)], axis=1)
    return np.abs(inner - basis @ np.linalg.lstsq(basis, inner, rcond=None)[0]).max()

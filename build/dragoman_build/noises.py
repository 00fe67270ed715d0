"""Reads recordings of noise, and mixes them with speech."""

from pathlib import Path

import numpy as np

from device_app.audio import Samples
from device_app.audio_files import read_audio


def read_noises(data: Path) -> dict[str, Samples]:
    paths = [path for path in sorted(data.glob("noise/*")) if path.suffix in (".ogg", ".wav", ".flac", ".mp3")]
    return {path.stem: read_audio(path).samples for path in paths}


def excerpt(noise: Samples, length: int, random: np.random.Generator) -> Samples:
    return np.resize(np.roll(noise, -random.integers(len(noise))), length)


def with_noise(samples: Samples, noise: Samples, ratio_db: float, random: np.random.Generator) -> Samples:
    noise = excerpt(noise, len(samples), random)
    return np.asarray(samples + noise * samples.std() / (noise.std() + 1e-9) * 10 ** (-ratio_db / 20), np.float32)

"""Learns which differences between two stretches of speech tell their speakers apart."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from device_app.audio import Samples
from device_app.neural.transformer import Floats
from device_app.transcribe.bursts import find_bursts
from device_app.transcribe.voiceprint import statistics, voice_frames
from dragoman_build.noises import with_noise

_NOISY_COPIES = 3
_RATIOS_DB = (15, 30)
_SHRINKAGE = 0.2
# A speaker's mean is itself measured with noise, about this much of that between two halves of a clip.
_NOISE_IN_A_MEAN = 0.5


def examples(samples: Samples, noises: Sequence[Samples], random: np.random.Generator) -> list[Floats]:
    """Both halves of a clip, as it is and in noise: most speakers have recorded only one."""
    bursts = [burst.samples for burst in find_bursts([samples])]
    if not bursts:
        return []
    speech = np.concatenate(bursts)
    chosen = random.integers(len(noises), size=_NOISY_COPIES) if noises else ()
    copies = [speech, *(with_noise(speech, noises[index], random.uniform(*_RATIOS_DB), random) for index in chosen)]
    return [statistics(half)[0] for copy in copies for half in np.array_split(voice_frames(copy), 2)]


def fit(labelled: Iterable[tuple[str, Floats]]) -> tuple[Floats, Floats]:
    """The centre and the projection: discriminant analysis, with each axis weighed by how well it parts speakers."""
    by_speaker = defaultdict(list)
    for speaker, row in labelled:
        by_speaker[speaker].append(row)
    means = np.array([np.mean(rows, axis=0) for rows in by_speaker.values()])
    residues = np.concatenate([rows - mean for rows, mean in zip(by_speaker.values(), means, strict=True)])
    whiten = np.linalg.inv(np.linalg.cholesky(_covariance(residues)))
    spread, axes = np.linalg.eigh(whiten @ _covariance(means) @ whiten.T)
    spread -= _NOISE_IN_A_MEAN
    useful = spread > 0
    return means.mean(axis=0), (whiten.T @ axes)[:, useful] * np.sqrt(spread[useful] / (spread[useful] + 1))


def _covariance(rows: Floats) -> Floats:
    full = np.cov(rows.T)
    return np.asarray((1 - _SHRINKAGE) * full + _SHRINKAGE * np.diag(np.diag(full)))

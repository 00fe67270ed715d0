"""`dragoman-build voiceprint`"""

import argparse
import json
from pathlib import Path

import numpy as np

from device_app.errors import InputError
from device_app.neural.transformer import Floats
from device_app.packs.files import replacing
from device_app.transcribe.voiceprint import FORMAT, METRIC_FILE
from dragoman_build import progress
from dragoman_build.noises import read_noises
from dragoman_build.recordings import read_clips, split_speakers
from dragoman_build.voiceprint_metric import examples, fit

_FEWEST_SPEAKERS = 50


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="a folder with speech/ and noise/: see docs/measurements.md")
    parser.add_argument("out", type=Path, help=f"the file to write, such as models_quantized/common/{METRIC_FILE}")


def run(arguments: argparse.Namespace) -> int:
    manifests = sorted(arguments.data.glob("speech/*/manifest.tsv"))
    clips = [clip for manifest in manifests for clip in split_speakers(read_clips(manifest.parent))[0]]
    if (speakers := len({clip.speaker for clip in clips})) < _FEWEST_SPEAKERS:
        raise InputError(f"{arguments.data} has {speakers} tuning speakers: give it at least {_FEWEST_SPEAKERS}.")
    noises, random = list(read_noises(arguments.data).values()), np.random.default_rng(0)
    centre, projection = fit(
        (clip.speaker, row)
        for clip in progress.each(clips, "Listening")
        for row in examples(clip.audio().samples, noises, random)
    )
    stored = {"format": FORMAT, "centre": _rounded(centre), "projection": [*map(_rounded, projection)]}
    with replacing(arguments.out) as draft:
        draft.write_text(json.dumps(stored, separators=(",", ":")) + "\n", encoding="ascii")
    progress.say(f"Wrote {arguments.out}, from {len(clips)} clips of {speakers} speakers.")
    return 0


def _rounded(values: Floats) -> list[float]:
    return [round(value, 4) for value in values.tolist()]

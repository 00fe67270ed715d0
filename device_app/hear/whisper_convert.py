"""Turns a Whisper checkpoint into a recognizer for one language that encodes only the real frames."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import onnxruntime as ort

from device_app.audio import HEARING_RATE_HZ, Audio
from device_app.hear.mel import log_mel
from device_app.hear.whisper import FORMAT, FULL_WINDOW, SAMPLES_A_POSITION, SETTINGS_FILE
from device_app.hear.whisper_vocabulary import write_vocabulary
from device_app.neural.checkpoint import Checkpoint
from device_app.neural.convert import Padding, converting
from device_app.neural.graph import Array
from device_app.neural.session import open_session
from device_app.neural.transformer import ENCODER_FILE, PADDING_STRIDE, position_axis

DELTA_FILE = "delta.safetensors"

# Only the silence after each is used, and the one-word ones cover the earliest positions.
PADDING_TEXTS = (
    "Yes.",
    "Water.",
    "Seven.",
    "Come this way.",
    "Is that your bag?",
    "The road is closed today.",
    "My brother fell down the stairs last night.",
    "Please wait here until the doctor has finished with the other patient.",
)
_SETTLING_POSITIONS = 10


def convert_whisper(
    source_folder: Path,
    target_folder: Path,
    language: str,
    options: Mapping[str, Any],
    utterances: Sequence[Audio],
    adaptation: Path | None = None,
) -> None:
    """`utterances` are any voice saying `PADDING_TEXTS`."""
    target_folder.mkdir(parents=True, exist_ok=True)
    # An adaptation is trained with the unadapted model's padding, and must meet the same here.
    padding = average_padding(Checkpoint(source_folder), utterances, scratch=target_folder)
    checkpoint = Checkpoint(source_folder, adaptation / DELTA_FILE if adaptation else None)
    with converting(checkpoint, target_folder) as converter:
        converter.write_encoder(padding)
        kept = write_vocabulary(source_folder, target_folder, options["alphabet"], options.get("translates", False))
        converter.write_decoder(kept)
    bands = checkpoint.config["num_mel_bins"]
    settings = {"format": FORMAT, "language": options.get("language", language), "mel_bands": bands}
    (target_folder / SETTINGS_FILE).write_text(json.dumps(settings), encoding="ascii")


def average_padding(checkpoint: Checkpoint, utterances: Sequence[Audio], scratch: Path) -> Padding:
    """Each attention's mean keys and values by position, counting an utterance only after its speech has ended."""
    with TemporaryDirectory(dir=scratch) as folder:
        with converting(checkpoint, Path(folder)) as converter:
            converter.write_probe()
        return _average(open_session(Path(folder) / ENCODER_FILE), utterances, checkpoint.config["num_mel_bins"])


def _average(session: ort.InferenceSession, utterances: Sequence[Audio], bands: int) -> Padding:
    names = [output.name for output in session.get_outputs()]
    clips = [utterance.resampled(HEARING_RATE_HZ).samples for utterance in utterances]
    grid = np.arange(0, FULL_WINDOW, PADDING_STRIDE)
    silent = np.array([grid >= len(clip) // SAMPLES_A_POSITION + _SETTLING_POSITIONS for clip in clips], np.float32)
    shares = silent / np.maximum(silent.sum(axis=0), 1)
    sums: dict[str, Array] = {}
    for clip, share in zip(clips, shares, strict=True):
        outputs = session.run(names, {"mel": log_mel(clip, 2 * FULL_WINDOW, bands)[None]})
        for name, output in zip(names, outputs, strict=True):
            axis = position_axis(name)
            weighted = output.take(grid, axis) * np.expand_dims(share, [other for other in range(3) if other != axis])
            sums[name] = sums.get(name, 0) + weighted
    return {name: total.astype(np.float16) for name, total in sums.items()}

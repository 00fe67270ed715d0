"""What a recognizer's scores mean in one language, as `dragoman-build calibrate` measured it on real recordings."""

from pathlib import Path

import msgspec

from device_app.errors import PackError

CALIBRATION_FILE = "calibration.json"


class Calibration(msgspec.Struct, frozen=True):
    """Weights for `confidence.chance`. Where they are empty, nothing that rests on them is spoken unasked."""

    speech: dict[str, float] = {}
    """That it is one person speaking, and not a crowd or noise."""
    transcript: dict[str, float] = {}
    """That the transcript is close enough to be translated."""
    phrase: dict[str, float] = {}
    """That a phrase which sounds like the transcript is what was said."""


def read_calibrations(side_folder: Path) -> dict[str, Calibration]:
    """By the recognizer's name."""
    path = side_folder / CALIBRATION_FILE
    try:
        return msgspec.json.decode(path.read_bytes(), type=dict[str, Calibration]) if path.exists() else {}
    except msgspec.DecodeError as error:
        raise PackError(f"{path} is damaged: run `dragoman-build calibrate` or `dragoman setup` again.") from error


def read_calibration(side_folder: Path, recognizer: str) -> Calibration:
    return read_calibrations(side_folder).get(recognizer, Calibration())

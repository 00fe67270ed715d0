"""From an installed model to the code that runs it. A back end's library is imported only when it is needed."""

import pkgutil
from collections.abc import Mapping
from typing import Any

from device_app.errors import PackError
from device_app.hear.recognizer import Recognizer
from device_app.packs.pack import Model, Side
from device_app.translate.direction import Direction
from device_app.translate.translator import Translator

RECOGNIZERS = {
    "vosk": "device_app.hear.vosk:VoskRecognizer",
    "whisper": "device_app.hear.whisper:WhisperRecognizer",
}
TRANSLATORS = {
    "firefox": "device_app.translate.firefox:FirefoxTranslator",
    "marian": "device_app.translate.marian:MarianTranslator",
    "opus": "device_app.translate.opus:OpusTranslator",
}


def load_recognizer(model: Model, side: Side | None = None) -> Recognizer:
    """Without `side` it has no help from the pack's word model, and no calibration."""
    recognizer: Recognizer = _load(model, RECOGNIZERS)(model, side)
    return recognizer


def load_translator(model: Model, direction: Direction) -> Translator:
    translator: Translator = _load(model, TRANSLATORS)(model, direction)
    return translator


def _load(model: Model, backends: Mapping[str, str]) -> Any:
    if model.backend not in backends:
        raise PackError(
            f"{model.name} needs the back end '{model.backend}', and this Dragoman has {', '.join(backends)}: "
            "upgrade it, or correct the manifest."
        )
    return pkgutil.resolve_name(backends[model.backend])

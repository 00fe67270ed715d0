"""From an installed model to the code that runs it. A back end's library is imported only when it is needed."""

import pkgutil
from collections.abc import Mapping
from typing import Any

from device_app.errors import PackError
from device_app.hear.recognizer import Recognizer
from device_app.packs.pack import Model
from device_app.translate.translator import Translator

RECOGNIZERS = {
    "vosk": "device_app.hear.vosk:VoskRecognizer",
    "whisper": "device_app.hear.whisper:WhisperRecognizer",
}
TRANSLATORS = {
    "firefox": "device_app.translate.firefox:FirefoxTranslator",
}


def load_recognizer(model: Model) -> Recognizer:
    recognizer: Recognizer = _load(model, RECOGNIZERS)
    return recognizer


def load_translator(model: Model) -> Translator:
    translator: Translator = _load(model, TRANSLATORS)
    return translator


def _load(model: Model, backends: Mapping[str, str]) -> Any:
    if model.backend not in backends:
        raise PackError(
            f"{model.name} needs the back end '{model.backend}', and this Dragoman has {', '.join(backends)}: "
            "upgrade it, or correct the manifest."
        )
    return pkgutil.resolve_name(backends[model.backend])(model)

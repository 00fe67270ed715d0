"""The recognizer that we are measured against: faster-whisper on the same weights, int8, greedy."""

import shutil
from pathlib import Path
from typing import Any

from faster_whisper import WhisperModel
from huggingface_hub import snapshot_download
from platformdirs import user_cache_path

from device_app.audio import Samples
from device_app.errors import InputError
from device_app.neural.session import thread_count
from device_app.packs.pack import Model

_SIZES = ("tiny", "base", "small")


class FasterWhisper:
    def __init__(self, ours: Model) -> None:
        self._model = WhisperModel(str(converted_whisper(ours)), "cpu", compute_type="int8", cpu_threads=thread_count())
        self._language = ours.options["language"]

    def segments(self, samples: Samples, **options: Any) -> list[Any]:
        # One temperature, since its retries at higher ones would only make it slower.
        segments, _ = self._model.transcribe(samples, language=self._language, beam_size=1, temperature=0, **options)
        return list(segments)

    def transcribe(self, samples: Samples) -> str:
        return "".join(segment.text for segment in self.segments(samples, without_timestamps=True)).strip()


def converted_whisper(ours: Model) -> Path:
    """The published weights of the same size, with no adaptation of ours. The first call imports PyTorch."""
    size = next((size for size in _SIZES if size in ours.name.split("-")), None)
    if ours.backend != "whisper" or not size:
        raise InputError(f"The comparison needs a Whisper model, not {ours.name}: run `dragoman setup --baseline`.")
    folder = user_cache_path("dragoman") / "cascade" / f"whisper-{size}"
    if not (folder / "tokenizer.json").exists():
        from ctranslate2.converters import TransformersConverter

        source = Path(snapshot_download(f"openai/whisper-{size}", allow_patterns=["*.json", "*.safetensors", "*.txt"]))
        TransformersConverter(str(source)).convert(str(folder), quantization="int8", force=True)
        shutil.copy(source / "tokenizer.json", folder)
    return folder

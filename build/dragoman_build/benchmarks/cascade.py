"""What a user would assemble instead: faster-whisper, CTranslate2 and Piper or espeak-ng, one after another."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from huggingface_hub import hf_hub_download
from piper import PiperVoice

from device_app.audio import Samples
from device_app.errors import InputError
from device_app.language import Language
from device_app.memory import peak_memory_mb
from device_app.packs.manifest import read_manifest
from device_app.packs.pack import Pack, Side
from device_app.speak.voice import load_voice, say
from device_app.translate.pieces import language_piece
from dragoman_build import progress
from dragoman_build.benchmarks.ctranslate2 import CTranslate2
from dragoman_build.benchmarks.faster_whisper import FasterWhisper
from dragoman_build.benchmarks.live import Turn


def own_model(side: Side) -> Path:
    folder = next((model.folder for model in side.translators if model.backend == "marian"), None)
    if folder is None:
        raise InputError("The comparison needs the pack's own translation model: see `dragoman-build train`.")
    return folder


class Cascade:
    def __init__(self, pack: Pack, language: str, converted: Path) -> None:
        source, target = pack.side(language), pack.opposite(language)
        if not source.recognizer or not target.voice:
            raise InputError(f"{pack.pair} lacks a recognizer or a voice: run `dragoman setup` again.")
        self._recognizer, self._translator = (
            FasterWhisper(source.recognizer),
            CTranslate2(own_model(source), converted),
        )
        self._language, self._first = (
            Language.load(source.folder),
            self._translator.pieces.ids[language_piece(target.language)],
        )
        self._piper = _piper(target) if target.voice.backend == "piper" else None
        self._espeak = None if self._piper else load_voice(target.voice)

    def turn(self, samples: Samples) -> Turn:
        started_s, cpu_s = time.perf_counter(), time.process_time()
        heard = self._recognizer.transcribe(samples)
        pieces = self._translator.pieces
        text = pieces.decode(
            self._translator.translate((self._first, *pieces.encode(self._language.words(heard).text)[:100]))
        )
        if self._piper:
            next(iter(self._piper.synthesize(text)), None)
        elif self._espeak:
            say(self._espeak, text)
        return Turn(1000 * (time.perf_counter() - started_s), heard, cpu_s=time.process_time() - cpu_s)


def run(pack: Pack, converted: Mapping[str, Path], script: Sequence[tuple[str, Samples]]) -> tuple[list[Turn], int]:
    """Also gives this process's peak memory in MB, with both directions loaded."""
    cascades = {language: Cascade(pack, language, folder) for language, folder in converted.items()}
    for language, samples in dict(script).items():
        cascades[language].turn(samples)
    turns = [cascades[language].turn(samples) for language, samples in progress.each(script, "The cascade")]
    return turns, peak_memory_mb()


def _piper(side: Side) -> PiperVoice:
    """The voice as published, since the installed one is split for streaming."""
    (candidate,) = (
        entry
        for entry in read_manifest(side.folder, side.language).voice
        if side.voice and entry.name == side.voice.name
    )
    paths = [
        hf_hub_download("rhasspy/piper-voices", file.url.partition("/resolve/main/")[2]) for file in candidate.files
    ]
    return PiperVoice.load(next(path for path in paths if path.endswith(".onnx")))

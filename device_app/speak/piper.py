"""Piper voices (VITS) on onnxruntime, with the vocoder run on short windows so that speech starts early."""

import json
import unicodedata
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from device_app.audio import Audio, Samples, join
from device_app.errors import PackError, require_model_format
from device_app.neural.session import open_session
from device_app.packs.pack import Model
from device_app.speak import espeak_library
from device_app.speak.levels import amplified, levelled, speech_gain, trimmed
from device_app.speak.sentence import Phonemes, Sentence

FORMAT = 2
_SETTINGS_FILE = "voice.json"
_ACOUSTIC_FILE = "acoustic.onnx"
_VOCODER_FILE = "vocoder.onnx"
# A frame is about 12 ms. Later windows are longer, so that less of the work is overlap.
_FIRST_WINDOW_FRAMES = 20
_WINDOW_FRAMES = 64
_SCALES = ("noise_scale", "length_scale", "noise_w")
_PROBE_FRAMES = 128
_INAUDIBLE = 1e-4
# Every language can read digits.
_LOUDNESS_SAMPLE = Sentence(("1 2 3 4 5 6 7 8 9 20 30",))


@dataclass(frozen=True)
class _Settings:
    rate_hz: int
    espeak_voice: str
    phoneme_ids: dict[str, list[int]]
    noise: float
    length: float
    length_noise: float
    context_frames: int = 0
    """How far one frame reaches into its neighbours' sound."""
    gain: float = 1.0
    format: int = FORMAT


class PiperVoice:
    """Takes a folder from `prepare_voice`, or Piper's own two files, which give a sentence only once it is whole."""

    def __init__(self, model: Model) -> None:
        self._speaker = int(model.options.get("speaker", 0))
        if (model.folder / _SETTINGS_FILE).exists():
            self._settings = _read_settings(model.folder / _SETTINGS_FILE)
            self._acoustic = open_session(model.folder / _ACOUSTIC_FILE)
            self._vocoder = open_session(model.folder / _VOCODER_FILE)
        else:
            graph_path, self._settings = _read_original(model.folder)
            self._acoustic, self._vocoder = open_session(graph_path), None
        espeak_library.check_voice(self._settings.espeak_voice)

    def stream(self, sentence: Sentence, speed: float = 1.0) -> Iterator[Audio]:
        settings = self._settings
        ids = self._phoneme_ids(sentence)
        inputs = {
            "input": np.array([ids], np.int64),
            "input_lengths": np.array([len(ids)], np.int64),
            "scales": np.array([settings.noise, settings.length / speed, settings.length_noise], np.float32),
        }
        output = self._run(self._acoustic, inputs)
        if self._vocoder is None:
            return trimmed([levelled(Audio(output.ravel(), settings.rate_hz))])
        return trimmed(amplified(Audio(window, settings.rate_hz), settings.gain) for window in self._windows(output))

    def _phoneme_ids(self, sentence: Sentence) -> list[int]:
        parts: list[str] = []
        for is_text, words in groupby(sentence.words, lambda word: isinstance(word, str)):
            run = " ".join(word.ipa if isinstance(word, Phonemes) else word for word in words)
            parts.append(espeak_library.text_to_ipa(run, self._settings.espeak_voice) if is_text else run)
        table = self._settings.phoneme_ids
        symbols = ["^", *unicodedata.normalize("NFD", " ".join(parts) + sentence.ending)]
        return [id_ for symbol in symbols if symbol in table for id_ in table[symbol] + table["_"]] + table["$"]

    def _windows(self, latent: Samples) -> Iterator[Samples]:
        """Each is computed with all the frames that reach into it, so they join with no seam and no cross-fade."""
        start, end, context = 0, _FIRST_WINDOW_FRAMES, self._settings.context_frames
        while start < latent.shape[-1]:
            first = max(0, start - context)
            frames = latent[..., first : end + context]
            samples = self._vocode(frames).reshape(frames.shape[-1], -1)
            yield samples[start - first : end - first].ravel()
            start, end = end, end + _WINDOW_FRAMES

    def _vocode(self, frames: Samples) -> Samples:
        assert self._vocoder is not None
        return self._run(self._vocoder, {self._vocoder.get_inputs()[0].name: np.ascontiguousarray(frames)})

    def _run(self, session: Any, inputs: dict[str, Any]) -> Samples:
        if any(wanted.name == "sid" for wanted in session.get_inputs()):
            inputs["sid"] = np.array([self._speaker], np.int64)
        output: Samples = session.run(None, inputs)[0]
        return output

    def _measure_context(self) -> int:
        assert self._vocoder is not None
        channels = self._vocoder.get_inputs()[0].shape[1]
        frames = np.random.default_rng(0).standard_normal((1, channels, _PROBE_FRAMES), np.float32)
        before = self._vocode(frames)
        frames[..., _PROBE_FRAMES // 2] *= -3
        change = np.abs(self._vocode(frames) - before).reshape(_PROBE_FRAMES, -1).max(axis=1)
        return int(np.abs(np.flatnonzero(change > _INAUDIBLE * change.max()) - _PROBE_FRAMES // 2).max()) + 1


def prepare_voice(source_folder: Path, target_folder: Path) -> None:
    """Turns Piper's .onnx and .onnx.json into a voice that streams. The target needs nothing of the source."""
    from device_app.speak.vits_graph import split_vits

    graph_path, settings = _read_original(source_folder)
    target_folder.mkdir(parents=True, exist_ok=True)
    split_vits(graph_path, target_folder / _ACOUSTIC_FILE, target_folder / _VOCODER_FILE)
    _write_settings(target_folder, settings)
    model = Model(graph_path.stem, "piper", target_folder)
    voice = PiperVoice(model)
    voice._settings = replace(settings, context_frames=voice._measure_context())
    # A stream cannot be levelled after the fact, so the voice's loudness is measured here, once.
    gain = speech_gain(join(list(voice.stream(_LOUDNESS_SAMPLE))))
    _write_settings(target_folder, replace(voice._settings, gain=gain))


def _read_original(folder: Path) -> tuple[Path, _Settings]:
    path = next(iter(sorted(folder.glob("*.onnx.json"))), None)
    if path is None:
        raise PackError(f"{folder} holds no Piper voice (an .onnx and its .onnx.json): run `dragoman setup` again.")
    try:
        config = json.loads(path.read_bytes())
        if config.get("phoneme_type", "espeak") != "espeak":
            raise PackError(f"The voice {path} does not use espeak-ng's phonemes: choose another voice.")
        ids = {symbol: [int(id_) for id_ in ids] for symbol, ids in config["phoneme_id_map"].items()}
        ids |= {marker: ids[marker] for marker in "^_$"}
        noise, length, length_noise = (float(config["inference"][key]) for key in _SCALES)
        rate_hz, espeak_voice = int(config["audio"]["sample_rate"]), str(config["espeak"]["voice"])
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise PackError(f"{path} is not a Piper voice's settings ({error!r}): fetch the voice again.") from error
    return path.with_suffix(""), _Settings(rate_hz, espeak_voice, ids, noise, length, length_noise)


def _read_settings(path: Path) -> _Settings:
    try:
        settings = _Settings(**json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise PackError(f"{path} is damaged: run `dragoman setup` again.") from error
    require_model_format(path.parent, settings.format, FORMAT)
    return settings


def _write_settings(folder: Path, settings: _Settings) -> None:
    (folder / _SETTINGS_FILE).write_text(json.dumps(asdict(settings)), encoding="utf-8")

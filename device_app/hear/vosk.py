"""Vosk (Kaldi), which decodes while the button is held. It has n-best, but no calibrated or forced scores."""

import heapq
import json
import os
import re
from collections.abc import Collection

import numpy as np
import vosk

from device_app.audio import HEARING_RATE_HZ, Samples
from device_app.errors import PackError
from device_app.packs.pack import Model, Side
from device_app.turn import Hearing, Hypothesis

_ALTERNATIVES = 8
# Vosk looks for a pause only at the end of a call.
_CHUNK_SAMPLES = HEARING_RATE_HZ // 4


class VoskRecognizer:
    """The option `grammar`, a list of sentences, confines it to their words. A grammar never rejects anything."""

    _decoder: vosk.KaldiRecognizer | None
    _readings: dict[str, float]
    _samples: int

    streams = True

    def __init__(self, model: Model, side: Side | None = None) -> None:
        # Kaldi's log would quote words on standard error.
        vosk.SetLogLevel(-3)
        try:
            # Given anything but a path as a str, it would download a model.
            self._model = vosk.Model(os.fspath(model.folder))
        except Exception as error:  # Vosk raises nothing narrower
            raise PackError(f"The model {model.folder} is missing or damaged: run `dragoman setup` again.") from error
        sentences = [_bare(sentence) for sentence in model.options.get("grammar", ())]
        self._grammar = [json.dumps(sentences, ensure_ascii=False)] if sentences else []
        self.cancel()

    def expect(self, words: Collection[str]) -> None:
        """Its word list is fixed."""

    def set_active(self, active: bool) -> None:
        """It takes too long to load to be let go."""

    def feed(self, samples: Samples) -> None:
        if self._decoder is None:
            # Made here, while the button is down, since it can take 50 ms.
            self._decoder = vosk.KaldiRecognizer(self._model, HEARING_RATE_HZ, *self._grammar)
            self._decoder.SetMaxAlternatives(_ALTERNATIVES)
        self._samples += len(samples)
        pcm = (np.clip(np.nan_to_num(samples), -1, 1) * np.iinfo(np.int16).max).astype(np.int16)
        for start in range(0, len(pcm), _CHUNK_SAMPLES):
            if self._decoder.AcceptWaveform(pcm[start : start + _CHUNK_SAMPLES].tobytes()):
                self._readings = extend_readings(self._readings, self._decoder.Result())

    def finish(self) -> Hearing:
        readings = extend_readings(self._readings, self._decoder.FinalResult() if self._decoder else "{}")
        speech_s = self._samples / HEARING_RATE_HZ
        self.cancel()
        # Kaldi's scores rank the readings, but are no log-probabilities. An [unk] stays, to show that a word is lost.
        hypotheses = [Hypothesis(text) for text in readings]
        return Hearing(hypotheses[0], speech_s, alternatives=lambda count: hypotheses[:count])

    def cancel(self) -> None:
        # Not Reset(), which keeps the last frames and the last speaker's voice for the next stretch.
        self._decoder = None
        self._readings = {"": 0.0}
        self._samples = 0


def extend_readings(readings: dict[str, float], result: str) -> dict[str, float]:
    """Vosk ends a result at each pause. Gives the best texts through all of them, best first, with their scores."""
    alternatives = json.loads(result).get("alternatives") or [{"text": "", "confidence": 0.0}]
    scored = [
        (score + alternative["confidence"], " ".join(f"{text} {alternative['text']}".split()))
        for text, score in readings.items()
        for alternative in alternatives
    ]
    best = {text: score for score, text in sorted(scored)}
    return {text: best[text] for text in heapq.nlargest(_ALTERNATIVES, best, key=best.__getitem__)}


def _bare(sentence: str) -> str:
    """As Vosk's word lists spell: in lower case, with no punctuation around a word."""
    return " ".join(re.sub(r"^\W+|\W+$", "", word) for word in sentence.lower().split())

"""The seam that every voice fits."""

from collections.abc import Iterator
from typing import Protocol

from device_app.audio import Audio, join
from device_app.errors import PackError
from device_app.packs.pack import Model
from device_app.speak.no_voice import RECORDINGS, NoVoice
from device_app.speak.sentence import Sentence


class Voice(Protocol):
    def stream(self, sentence: Sentence, speed: float = 1.0) -> Iterator[Audio]:
        """Chunks as they are ready, at the common loudness and with no silence at either end."""


def load_voice(model: Model) -> Voice:
    if model.backend == "espeak":
        from device_app.speak.espeak import EspeakVoice

        return EspeakVoice(model)
    if model.backend == "piper":
        from device_app.speak.piper import PiperVoice

        return PiperVoice(model)
    if model.backend == RECORDINGS:
        return NoVoice()
    raise PackError(f"The voice {model.name} needs the unknown back end '{model.backend}': upgrade Dragoman.")


def say(voice: Voice, text: str, speed: float = 1.0) -> Audio:
    """Plain text in one piece, without a pack's pronunciation. For conversation, use `Speech`."""
    text = text.strip()
    sentence = Sentence((text[:-1],), text[-1]) if text.endswith((".", ",", "?", "!")) else Sentence((text,))
    return join(list(voice.stream(sentence, speed)))

"""Turns utterances into sound."""

from collections.abc import Iterator
from pathlib import Path

from device_app.audio import Audio
from device_app.packs.pack import Model, Side
from device_app.speak.voice import load_voice, say
from device_app.turn import Utterance


class Speech:
    def __init__(self, side: Side, user_folder: Path | None = None, cache_folder: Path | None = None) -> None:
        self._voice = load_voice(side.voice or Model("espeak-ng", "espeak", side.folder, {"voice": side.language}))

    def stream(self, utterance: Utterance, speed: float = 1.0) -> Iterator[Audio]:
        for clause in utterance.clauses:
            yield say(self._voice, clause.text, speed)

    def romanize(self, utterance: Utterance) -> str:
        return " ".join(clause.spoken for clause in utterance.clauses if clause.spoken)

"""Plays recordings in real time into the real conversation loop, and times the first translated sound."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from device_app.audio import HEARING_RATE_HZ, Audio, Samples
from device_app.audio_files import read_audio
from device_app.config import Config
from device_app.conversation.actions import Activity, FirstSound, Heard, News
from device_app.hear.gate import SpeechDetector
from device_app.memory import peak_memory_mb
from device_app.packs.store import open_pack
from device_app.pipeline import Pipeline
from device_app.turn import ENGLISH, Context, Decision, Hearing, TurnResult
from dragoman_build import progress
from dragoman_build.soak.real_time import pass_time
from dragoman_build.soak.room import Room

_PATIENCE_S = 30.0
_LEAD_S = 0.3
_NO_CONTEXT = Context()


def speech_span(samples: Samples) -> tuple[int, int]:
    """From a little before the first word to the end of the last, as the speech detector hears them."""
    frames = SpeechDetector().feed(samples)
    ends = np.cumsum([len(frame) for frame, _ in frames])[[chance > 0.5 for _, chance in frames]]
    return (max(0, int(ends[0] - _LEAD_S * HEARING_RATE_HZ)), int(ends[-1])) if len(ends) else (0, len(samples))


@dataclass(frozen=True)
class Turn:
    ms: float | None
    """From the release to the first sound of the translation; None if there was no translation at all."""
    transcript: str
    unasked: bool = True
    cpu_s: float = 0.0
    """From the press until the last of the translation had been synthesized."""


class NeverAsking(Pipeline):
    """Does all of its work, and then speaks its best translation however unsure, so that every turn is timed."""

    unasked = False
    """What it would have done with the last turn."""

    def route(
        self, hearings: Sequence[Hearing], language: str, context: Context = _NO_CONTEXT, turn_id: int = 0
    ) -> TurnResult:
        result = super().route(hearings, language, context, turn_id)
        self.unasked = result.decision is Decision.SPEAK
        if self.unasked or not (result.best and result.best.translation.text):
            return result
        best = replace(result.best, confidence=1.0, reasons=())
        return replace(result, decision=Decision.SPEAK, candidates=(best,), reasons=(), danger=None)


class LiveTurns:
    def __init__(self, room: Room, pipeline: NeverAsking) -> None:
        self._room, self._pipeline = room, pipeline
        self._news: list[News] = []
        room.runner.listeners.append(self._news.append)

    def turn(self, samples: Samples, language: str, release_s: float) -> Turn:
        room, (start, end) = self._room, speech_span(samples)
        button = room.buttons["operator" if language == ENGLISH else "respondent"]
        self._news.clear()
        self._pipeline.unasked, cpu_s = False, time.process_time()
        room.utter(Audio(samples[start:], HEARING_RATE_HZ))
        button.press()
        pass_time(room, (end - start) / HEARING_RATE_HZ + release_s)
        button.release()
        pass_time(room, _PATIENCE_S, lambda: room.status.activity not in (Activity.LISTENING, Activity.WORKING))
        pass_time(room, _PATIENCE_S, lambda: room.runner.idle)
        cpu_s = time.process_time() - cpu_s
        sounds = (news for news in self._news if isinstance(news, FirstSound))
        ms = next((1000 * (sound.at_s - sound.released_s) for sound in sounds if sound.released_s is not None), None)
        transcript = next((news.result.transcript for news in self._news if isinstance(news, Heard)), "")
        turn = Turn(ms, transcript, self._pipeline.unasked and ms is not None, cpu_s)
        self._hurry_to_rest()
        return turn

    def _hurry_to_rest(self) -> None:
        """Nothing is learned by listening to the rest, and nothing said earlier may help the next turn."""
        room = self._room
        room.runner.worker.submit(room.runner.models.forget, _PATIENCE_S)
        while room.status.activity is Activity.SPEAKING or not room.runner.idle:
            room.loudspeaker.advance()
            room.headset.advance()
            pass_time(room, 0.05)
        # A simulated output remembers what it played, which is no memory of the product's.
        room.loudspeaker.history.clear()
        room.headset.history.clear()
        # Speech that follows the device's own any sooner counts as talking over it.
        pass_time(room, _LEAD_S)


@contextmanager
def live_turns(pipeline: NeverAsking) -> Iterator[LiveTurns]:
    room = Room(Config(), lambda: pipeline)
    with closing(room.runner):
        room.settle()
        room.finish_spare_work()
        room.go_real_time()
        turns, loop = LiveTurns(room, pipeline), threading.Thread(target=room.runner.loop)
        loop.start()
        try:
            yield turns
        finally:
            room.runner.stop()
            loop.join()


def play(pair: str, phrasebooks: Sequence[Path], script: Sequence[tuple[str, Path, float]]) -> tuple[list[Turn], int]:
    """A turn is a language, a recording and the release's delay. Also gives this process's peak memory in MB."""
    with live_turns(NeverAsking(open_pack(pair), phrasebooks)) as live:
        turns = [
            live.turn(read_audio(path).samples, language, release_s)
            for language, path, release_s in progress.each(script, "Turns")
        ]
    return turns, peak_memory_mb()

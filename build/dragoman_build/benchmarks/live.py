"""Plays recordings in real time into the real conversation loop, and times the first translated sound."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

import numpy as np

from device_app.audio import HEARING_RATE_HZ, Audio, Samples
from device_app.config import Config
from device_app.conversation.actions import Activity, FirstSound, News
from device_app.hear.gate import SpeechDetector
from device_app.pipeline import Pipeline
from device_app.turn import ENGLISH
from dragoman_build.soak.real_time import pass_time
from dragoman_build.soak.room import Room

_PATIENCE_S = 30.0
_LEAD_S = 0.3


def speech_span(samples: Samples) -> tuple[int, int]:
    """From a little before the first word to the end of the last, as the speech detector hears them."""
    frames = SpeechDetector().feed(samples)
    ends = np.cumsum([len(frame) for frame, _ in frames])[[chance > 0.5 for _, chance in frames]]
    return (max(0, int(ends[0] - _LEAD_S * HEARING_RATE_HZ)), int(ends[-1])) if len(ends) else (0, len(samples))


class LiveTurns:
    def __init__(self, room: Room) -> None:
        self._room = room
        self._sounds: list[FirstSound] = []
        room.runner.listeners.append(self._note)

    def turn(self, samples: Samples, language: str, release_s: float) -> float | None:
        """Milliseconds from the release; None if the device asked instead of speaking."""
        room, (start, end) = self._room, speech_span(samples)
        button = room.buttons["operator" if language == ENGLISH else "respondent"]
        self._sounds.clear()
        room.utter(Audio(samples[start:], HEARING_RATE_HZ))
        button.press()
        pass_time(room, (end - start) / HEARING_RATE_HZ + release_s)
        button.release()
        pass_time(
            room,
            _PATIENCE_S,
            lambda: bool(self._sounds) or room.status.activity not in (Activity.LISTENING, Activity.WORKING),
        )
        pass_time(room, _PATIENCE_S, lambda: room.runner.idle)
        times = [1000 * (sound.at_s - sound.released_s) for sound in self._sounds if sound.released_s is not None]
        # Nothing is learned by listening to the rest, and nothing said earlier may help the next turn.
        room.runner.worker.submit(room.runner.models.forget, _PATIENCE_S)
        while room.status.activity is Activity.SPEAKING or not room.runner.idle:
            room.loudspeaker.advance()
            room.headset.advance()
            pass_time(room, 0.05)
        return times[0] if times else None

    def _note(self, news: News) -> None:
        if isinstance(news, FirstSound):
            self._sounds.append(news)


@contextmanager
def live_turns(pipeline: Pipeline) -> Iterator[LiveTurns]:
    room = Room(Config(), lambda: pipeline)
    with closing(room.runner):
        room.settle()
        room.finish_spare_work()
        room.go_real_time()
        turns, loop = LiveTurns(room), threading.Thread(target=room.runner.loop)
        loop.start()
        try:
            yield turns
        finally:
            room.runner.stop()
            loop.join()

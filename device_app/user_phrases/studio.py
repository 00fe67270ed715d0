"""Records takes from the microphone, and plays them back."""

import itertools
import queue
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from device_app.audio import HEARING_RATE_HZ, Audio, join
from device_app.config import Sound
from device_app.errors import DragomanError, InputError
from hw.events import Captured, DeviceLost, DeviceReady, Event, PlaybackEnded
from hw.interfaces import Microphone, Output
from hw.levels import InputProblem
from hw.sound.microphone import DeviceMicrophone
from hw.sound.output import DeviceOutput

_WAIT_S = 30
# People press the key as their last syllable ends.
_TAIL_S = 0.3
_ADVICE = {
    InputProblem.MUTED: "The microphone is muted: unmute it.",
    InputProblem.QUIET: "That was too quiet: move closer, or raise the microphone's gain.",
    InputProblem.CLIPPED: "That was too loud: move back, or lower the microphone's gain.",
}


class Studio:
    def __init__(self, microphone: Microphone, output: Output, events: "queue.SimpleQueue[Event]") -> None:
        self._microphone, self._output, self._events = microphone, output, events
        self._tags = itertools.count()

    def wait_until_ready(self) -> None:
        waiting = {self._microphone.name, self._output.name}
        while waiting:
            if isinstance(event := self._next(), DeviceReady):
                waiting.discard(event.device)

    def record(self, wait_for_the_end: Callable[[], object]) -> Audio:
        """Raises InputError for a take that should be made again."""
        tag = next(self._tags)
        self._microphone.start(tag, time.monotonic())
        chunks = []
        try:
            wait_for_the_end()
            end_s, heard_s = time.monotonic() + _TAIL_S, 0.0
            while heard_s < end_s:
                if isinstance(event := self._next(), Captured) and event.tag == tag:
                    chunks.append(Audio(event.samples, HEARING_RATE_HZ))
                    heard_s = event.end_s
        finally:
            problem = self._microphone.stop()
        if problem:
            raise InputError(_ADVICE[problem])
        return join(chunks)

    def play(self, audio: Audio) -> None:
        tag = next(self._tags)
        self._output.play(tag, audio.samples, audio.rate_hz)
        while not (isinstance(event := self._next(audio.duration_s), PlaybackEnded) and event.tag == tag):
            pass

    def _next(self, busy_s: float = 0.0) -> Event:
        try:
            event = self._events.get(timeout=_WAIT_S + busy_s)
        except queue.Empty:
            raise DragomanError("The sound card does not answer: run `dragoman doctor`.") from None
        if isinstance(event, DeviceLost):
            raise DragomanError(f"The {event.device} does not work ({event.reason}): run `dragoman doctor`.")
        return event


@contextmanager
def open_studio(sound: Sound) -> Iterator[Studio]:
    events: queue.SimpleQueue[Event] = queue.SimpleQueue()
    with (
        closing(DeviceMicrophone("microphone", sound.microphone, events.put)) as microphone,
        closing(DeviceOutput("loudspeaker", sound.loudspeaker, events.put, sound.volume, False)) as output,
    ):
        studio = Studio(microphone, output, events)
        studio.wait_until_ready()
        yield studio

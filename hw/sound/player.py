"""An output for a program that does one thing at a time."""

import queue
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from hw.events import DeviceReady, Event, Outcome, PlaybackEnded, Samples
from hw.sound.output import DeviceOutput

_PATIENCE_S = 15.0


@contextmanager
def open_player(device: str | None, volume: float) -> Iterator[Callable[[Samples, int], bool] | None]:
    """Gives None if the device does not open. The player waits for the sound's end, and says whether it got there."""
    events: queue.SimpleQueue[Event] = queue.SimpleQueue()

    def next_event(busy_s: float = 0.0) -> Event | None:
        try:
            return events.get(timeout=busy_s + _PATIENCE_S)
        except queue.Empty:
            return None

    def play(samples: Samples, rate_hz: int) -> bool:
        output.play(0, samples, rate_hz)
        event = next_event(len(samples) / rate_hz)
        return isinstance(event, PlaybackEnded) and event.outcome is Outcome.FINISHED

    with closing(DeviceOutput("output", device, events.put, volume)) as output:
        yield play if isinstance(next_event(), DeviceReady) else None

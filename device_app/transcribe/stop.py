"""Ends a transcription on a signal, at a place that it can carry on from."""

import signal
from collections.abc import Iterable, Iterator
from types import FrameType

from device_app.audio import Samples

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class StoppedError(Exception):
    pass


class Stop:
    """Holds a signal back until no write is under way. A second one ends the process at once."""

    def __enter__(self) -> "Stop":
        self.number = 0
        # `nohup` ignores the hang-up, and that must stay so.
        heeded = [number for number in _SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
        self._handlers = {number: signal.signal(number, self._note) for number in heeded}
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def check(self) -> None:
        if self.number:
            raise StoppedError

    def between(self, blocks: Iterable[Samples]) -> Iterator[Samples]:
        for block in blocks:
            self.check()
            yield block

    def _note(self, number: int, _: FrameType | None) -> None:
        self.number = number
        signal.signal(number, signal.SIG_DFL)

"""What an output's process has been given to play, and when each playback ends."""

import threading
from collections import deque
from collections.abc import Callable

from hw.sound.wire import SAMPLE_BYTES, Code, Message

# An unfinished playback waits for this much sound, so that a pause in the program that feeds it is not heard.
HEAD_START_S = 0.5


class _Playback:
    def __init__(self) -> None:
        self.waiting = bytearray()
        self.played_bytes = 0
        self.finished = False
        self.flowing = False


class PlayQueue:
    def __init__(self, send: Callable[[Message], None]) -> None:
        self._send = send
        self._lock = threading.Lock()
        self._playbacks: dict[int, _Playback] = {}
        # Endings whose sound is still on its way through the device.
        self._endings: deque[Message] = deque()
        self._bytes_per_s = 1
        self._silent_at_s = 0.0

    def obey(self, message: Message) -> None:
        with self._lock:
            if message.code is Code.BEGIN:
                self._playbacks[message.number] = _Playback()
            elif message.code is Code.STOP:
                for number in list(self._playbacks):
                    self._end(Code.STOPPED, number)
            elif playback := self._playbacks.get(message.number):
                playback.waiting += message.body
                playback.finished |= message.code is Code.FINISH

    def pull(self, size: int, rate_hz: int, now_s: float, delay_s: float) -> bytes:
        """The next `size` bytes, which will be heard `delay_s` from now."""
        block = bytearray()
        with self._lock:
            self._bytes_per_s = rate_hz * SAMPLE_BYTES
            for number, playback in list(self._playbacks.items()):
                playback.flowing |= playback.finished or len(playback.waiting) >= HEAD_START_S * self._bytes_per_s
                if playback.flowing and (piece := playback.waiting[: size - len(block)]):
                    del playback.waiting[: len(piece)]
                    playback.played_bytes += len(piece)
                    block += piece
                    self._silent_at_s = now_s + delay_s + len(block) / self._bytes_per_s
                playback.flowing &= bool(playback.waiting)
                if playback.waiting or not playback.finished:
                    break
                self._end(Code.FINISHED, number)
            while self._endings and self._endings[0].at_s <= now_s:
                self._send(self._endings.popleft())
        return bytes(block).ljust(size, b"\0")

    def progress(self) -> Message:
        with self._lock:
            for number, playback in self._playbacks.items():
                return Message(Code.ALIVE, number, played_s=playback.played_bytes / self._bytes_per_s)
        return Message(Code.ALIVE)

    def _end(self, code: Code, number: int) -> None:
        played_s = self._playbacks.pop(number).played_bytes / self._bytes_per_s
        self._endings.append(Message(code, number, self._silent_at_s, played_s))

"""The process that runs one sound device: `python -m hw.sound.child ROLE [DEVICE]`, or `list`.

A process of its own is out of reach of the program's GIL, can be killed when a driver hangs or spins, rescans without
closing the other devices, and keeps ALSA's chatter and PortAudio's aborts away from the program. It imports little,
and no NumPy, to start quickly and stay small.
"""

import contextlib
import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import NoReturn

from hw.errors import HardwareError
from hw.sound import sound_server
from hw.sound.play_queue import PlayQueue
from hw.sound.wire import SAMPLE_BYTES, Code, Message, Role, read_messages

# A stalled device still takes one buffer of sound, so it counts as working only after more than that.
_PROOF_S = 0.25
_HEARTBEAT_S = 0.2
# While nothing is being recorded, input is passed on in batches, which saves waking the program.
_BATCH_S = 0.15
# A scan opens every card for a moment, so devices that start together can find each other busy.
_QUIET_RETRIES_S = (0.1, 0.3)
_RESCAN_S = 1.0
# Messages that the program has not read: minutes of input, as when it is stopped with Ctrl-Z.
_BACKLOG = 3000
# Names that lead to whichever device is the default.
_FOLLOWERS = frozenset({"default", "sysdefault", "dmix", "pulse", "pipewire"})


class _Device:
    def __init__(self, role: Role, name: str | None) -> None:
        self._role = role
        self._capture = role is Role.INPUT
        self._name = name
        self.outbox: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
        self._playing = PlayQueue(self.outbox.put)
        self._rate_hz = 0
        self._flowed_s = 0.0
        self._proven = threading.Event()
        self._ready = False
        self._changing_over = False
        self._recording = False
        self._heard = b""
        self._next_report_s = 0.0

    def obey(self) -> None:
        for message in read_messages(sys.stdin.buffer):
            if self._capture:
                self._recording = message.code is Code.BEGIN
            else:
                self._playing.obey(message)
        self.outbox.put(None)

    def open(self) -> None:
        try:
            self._open()
        except Exception as error:
            self._fail(str(error) or type(error).__name__)
            self.outbox.put(None)
        else:
            self.outbox.put(Message(Code.READY, self._rate_hz, body=(self._name or "").encode()))
            self._ready = True

    def _open(self) -> None:
        private = self._role is Role.PRIVATE_OUTPUT
        if private and (self._name or "default").casefold() in _FOLLOWERS:
            raise HardwareError("that name follows the system's default device, so it is not private; name the headset")
        _load_portaudio()
        from hw.sound import portaudio

        pauses_s = iter(_QUIET_RETRIES_S)
        self.outbox.put(Message(Code.ALIVE))
        while not (device := portaudio.find(self._name, self._capture)):
            if self._name and (on_server := sound_server.find(self._name, self._capture)):
                return self._pin(on_server)
            if (pause_s := next(pauses_s, None)) is None:
                self._fail("it is not connected, or another program has it")
            time.sleep(pause_s or _RESCAN_S)
            portaudio.rescan()
        _hurry()
        self._stream = portaudio.PortAudioStream(device, self._capture, self._exchange, self._ended)
        self._prove(self._stream.rate_hz, self._stream.start)
        if private and (sink := sound_server.sink_in_use()):
            self._changing_over = True
            self._stream.close()
            self._changing_over = False
            self._pin(sink)
        return None

    def _pin(self, name: str) -> None:
        self._name = name
        _hurry()
        stream = sound_server.PinnedStream(name, self._capture, self._exchange, self._ended)
        self._prove(stream.rate_hz, stream.start)

    def _prove(self, rate_hz: int, start: Callable[[], None]) -> None:
        self._rate_hz, self._flowed_s = rate_hz, 0.0
        self._proven.clear()
        self.outbox.put(Message(Code.ALIVE))
        start()
        self._proven.wait()

    def _exchange(self, block: bytes, delay_s: float) -> bytes:
        now_s = time.monotonic()
        if not self._ready:
            self._flowed_s += len(block) / SAMPLE_BYTES / self._rate_hz
            if self._flowed_s >= _PROOF_S:
                self._proven.set()
        elif self.outbox.qsize() > _BACKLOG:
            os._exit(1)
        elif self._capture:
            self._heard += block
            if self._recording or now_s >= self._next_report_s:
                self.outbox.put(Message(Code.AUDIO, self._rate_hz, now_s, body=self._heard))
                self._heard, self._next_report_s = b"", now_s + _BATCH_S
        else:
            if now_s >= self._next_report_s:
                self._next_report_s = now_s + _HEARTBEAT_S
                self.outbox.put(self._playing.progress())
            return self._playing.pull(len(block), self._rate_hz, now_s, delay_s)
        return block

    def _ended(self) -> None:
        if not self._changing_over:
            self._fail("it was disconnected")
            self.outbox.put(None)

    def _fail(self, reason: str) -> None:
        self.outbox.put(Message(Code.FAILED, body=reason.encode()))


def _load_portaudio() -> None:
    try:
        from hw.sound import portaudio  # noqa: F401
    except OSError as error:
        raise HardwareError(f"{error}; install the system package libportaudio2") from None


def _hurry() -> None:
    """Where it is allowed, threads started from here on go before the models."""
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, 0, -10)


def _list() -> None:
    """A server's own names are best where one runs: the cards behind it are busy, and only it can pin a stream."""
    import json

    try:
        _load_portaudio()
    except HardwareError as error:
        sys.exit(str(error))
    from hw.sound import portaudio

    def names(capture: bool) -> list[str]:
        served = [device for device in sound_server.devices(capture) if not device.name.endswith(".monitor")]
        labels = [device.description for device in served]
        named = [device.description if labels.count(device.description) == 1 else device.name for device in served]
        return named + [name for name in portaudio.device_names(capture) if name not in _FOLLOWERS]

    print(json.dumps({"microphones": names(True), "outputs": names(False)}))


def _serve(role: Role, name: str | None) -> NoReturn:
    device = _Device(role, name)
    # A native library that prints must not corrupt the messages.
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    device.outbox.put(Message(Code.ALIVE))
    for job in (device.obey, device.open):
        threading.Thread(target=job, daemon=True).start()
    with contextlib.suppress(OSError):
        while message := device.outbox.get():
            pipe.write(message.encode())
            pipe.flush()
    # Closing a stream can hang for ever; the system closes it instead.
    os._exit(0)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.argv[1] == "list":
        _list()
    else:
        _serve(Role(sys.argv[1]), sys.argv[2] if len(sys.argv) > 2 else None)

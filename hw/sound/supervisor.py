"""Keeps a sound device's process running: watches its heartbeat, kills it when that stops, and starts another."""

import contextlib
import json
import queue
import subprocess
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO

from hw.errors import HardwareError
from hw.events import DeviceLost, DeviceReady, Report
from hw.power import asleep_s
from hw.sound.wire import Code, Message, Role, read_messages

_CHILD = (sys.executable, "-P", "-m", "hw.sound.child")
_TICK_S = 0.25
# Silence is counted in ticks, not read from a clock: a program that was itself held up must not blame the device.
SILENT_TICKS = 4
OPENING_TICKS = 24
_RETRY_S = (0.1, 0.5, 1.0)
_EXIT_DEADLINE_S = 1.0
_LIST_DEADLINE_S = 15


@dataclass(frozen=True)
class SoundDevices:
    microphones: list[str]
    outputs: list[str]


def list_sound_devices() -> SoundDevices:
    """The names that a config can use now."""
    try:
        listing = subprocess.run(
            [*_CHILD, "list"], stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=_LIST_DEADLINE_S
        )
    except subprocess.TimeoutExpired:
        raise HardwareError("The sound system does not answer: restart the sound server.") from None
    if listing.returncode:
        cause = listing.stderr.strip().rpartition("\n")[2] or "PortAudio crashed; check ALSA's configuration"
        raise HardwareError(f"Cannot list the sound devices: {cause}.")
    return SoundDevices(**json.loads(listing.stdout))


class Supervisor:
    """Calls `receive` with the device's messages, and `drop` once it is lost; both with `lock` held."""

    def __init__(
        self,
        name: str,
        role: Role,
        device: str | None,
        report: Report,
        receive: Callable[[Message], None],
        drop: Callable[[], None],
    ) -> None:
        self.lock = threading.Lock()
        self.rate_hz = 0
        """0 while the device does not work."""
        self._name, self._role, self._device = name, role, device
        self._label = f"'{device}'" if device else "the default device"
        self._report, self._receive, self._drop = report, receive, drop
        self._outbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._silent_ticks = 0
        self._failures = 0
        self._loss_told = False
        self._closed = threading.Event()
        self._child_over = threading.Event()
        self._thread = threading.Thread(target=self._keep_open, name=name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def send(self, message: Message) -> None:
        self._outbox.put(message.encode())

    def close(self) -> None:
        self._closed.set()
        self._child_over.set()
        self._thread.join(2 * _EXIT_DEADLINE_S)

    def _keep_open(self) -> None:
        while not self._closed.is_set():
            try:
                self._run_child()
            except OSError as error:
                self._lose(f"its process cannot start ({error.strerror})")
            self._closed.wait(_RETRY_S[min(self._failures, len(_RETRY_S) - 1)])
            self._failures += 1

    def _run_child(self) -> None:
        command = [*_CHILD, self._role, *([self._device] if self._device else [])]
        child = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True
        )
        over = self._child_over = threading.Event()
        self._outbox = queue.SimpleQueue()
        threading.Thread(target=_write, args=(child.stdin, self._outbox), daemon=True).start()
        threading.Thread(target=self._read, args=(child.stdout, over), daemon=True).start()
        reason = self._watch(over)
        child.kill()
        over.set()
        self._lose(reason)
        self._outbox.put(b"")
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(_EXIT_DEADLINE_S)

    def _watch(self, over: threading.Event) -> str:
        self._silent_ticks = 0
        asleep_before_s = asleep_s()
        while not self._closed.is_set() and not over.wait(_TICK_S):
            self._silent_ticks += 1
            if self._silent_ticks > (SILENT_TICKS if self.rate_hz else OPENING_TICKS):
                return "it does not respond"
            # Streams seldom survive a suspend, and what was queued before it must not be played to whoever is there.
            if asleep_s() > asleep_before_s + 1:
                return "the machine was asleep"
        return "its driver crashed"

    def _read(self, pipe: IO[bytes], over: threading.Event) -> None:
        with pipe:
            for message in read_messages(pipe):
                if message.code is Code.FAILED and not over.is_set():
                    self._lose(message.body.decode())
                with self.lock:
                    if not over.is_set():
                        self._silent_ticks = 0
                        self._take(message)
        over.set()

    def _take(self, message: Message) -> None:
        if message.code is Code.READY:
            self.rate_hz, self._failures, self._loss_told = message.number, 0, False
            # From now on only this very device will do, wherever the configured name may come to lead.
            self._device = message.body.decode() or None
            self._report(DeviceReady(self._name))
        elif self.rate_hz:
            self._receive(message)

    def _lose(self, reason: str) -> None:
        with self.lock:
            self.rate_hz = 0
            if not self._loss_told and not self._closed.is_set():
                self._loss_told = True
                self._report(DeviceLost(self._name, f"{self._label}: {reason}"))
            self._drop()


def _write(pipe: IO[bytes], outbox: queue.SimpleQueue[bytes]) -> None:
    """Sends all that is waiting in one write, since each write may have to wait for the GIL afterwards."""
    with contextlib.suppress(OSError), pipe:
        while all(batch := [outbox.get(), *(outbox.get() for _ in range(outbox.qsize()))]):
            pipe.write(b"".join(batch))
            pipe.flush()

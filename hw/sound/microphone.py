"""A real microphone."""

import numpy as np

from hw.events import Report
from hw.levels import InputProblem
from hw.sound.recorder import Recorder
from hw.sound.supervisor import Supervisor
from hw.sound.wire import Code, Message, Role


class DeviceMicrophone(Recorder):
    def __init__(self, name: str, device: str | None, report: Report) -> None:
        """`name` goes into its events. `device` is the system's name for it, or None for the default."""
        super().__init__(name, report)
        self._supervisor = Supervisor(name, Role.INPUT, device, report, self._receive, self._forget)
        self._supervisor.start()

    @property
    def available(self) -> bool:
        return bool(self._supervisor.rate_hz)

    def start(self, tag: int, since_s: float) -> None:
        self._supervisor.send(Message(Code.BEGIN))
        super().start(tag, since_s)

    def stop(self) -> InputProblem | None:
        self._supervisor.send(Message(Code.STOP))
        return super().stop()

    def close(self) -> None:
        self._supervisor.close()

    def _receive(self, message: Message) -> None:
        if message.code is Code.AUDIO:
            samples = np.frombuffer(message.body, np.int16).astype(np.float32)
            samples /= 32768
            self._hear(samples, message.number, message.at_s)

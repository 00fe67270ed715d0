"""The real conversation and models in a simulated room, where time passes as fast as the models allow."""

import time
from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from device_app.audio import HEARING_RATE_HZ, Audio, Samples
from device_app.config import Config
from device_app.conversation.actions import Activity, News, Status
from device_app.conversation.runner import Runner
from device_app.devices import Devices
from device_app.errors import DragomanError
from device_app.pipeline import Pipeline
from hw.simulators import SimulatedBattery, SimulatedButton, SimulatedMicrophone, SimulatedOutput

_STEP_S = 0.1
# Speech that follows the device's own any sooner counts as talking over it.
_BREATH_S = 0.3
_NOISE = 10 ** (-55 / 20)
_REAL_PATIENCE_S = 180.0


class HangError(DragomanError):
    pass


class Room:
    """One microphone, a headset, a loudspeaker and three buttons. The clock stands still while the models work."""

    def __init__(self, config: Config, build: Callable[[], Pipeline], pairs: Sequence[str] = ()) -> None:
        self.config = config
        self.asleep_s = 0.0
        self.status = Status()
        self.news: deque[News] = deque(maxlen=500)
        self._now_s = 1000.0
        self._real_from_s: float | None = None
        self._speech: Samples = np.zeros(0, np.float32)
        self._noise = np.random.default_rng(0)
        self.runner = Runner(config, build, pairs, [self._note], clock=self.clock, asleep=lambda: self.asleep_s)
        report = self.runner.report
        self.microphone = SimulatedMicrophone("microphone", report, self.clock)
        self.loudspeaker = SimulatedOutput("loudspeaker", report, self.clock)
        self.headset = SimulatedOutput("headset", report, self.clock)
        self.battery = SimulatedBattery()
        self.buttons = {
            role: SimulatedButton(role, report, self.clock) for role in ("operator", "respondent", "warning")
        }
        self.runner.start(Devices(self.microphone, self.loudspeaker, self.battery, self.headset))

    def clock(self) -> float:
        return self._now_s + (0 if self._real_from_s is None else time.monotonic() - self._real_from_s)

    def go_real_time(self) -> None:
        """From now on, call `sound` at the real pace and let another thread step the runner."""
        self._real_from_s = time.monotonic()

    def utter(self, speech: Audio) -> None:
        self._speech = speech.resampled(HEARING_RATE_HZ).samples

    def sound(self, seconds: float) -> None:
        """That much has just been heard and played."""
        size = round(seconds * HEARING_RATE_HZ)
        heard = _NOISE * self._noise.standard_normal(size, np.float32)
        spoken, self._speech = self._speech[:size], self._speech[size:]
        heard[: len(spoken)] += spoken
        self.microphone.hear(heard)
        self.loudspeaker.advance(seconds)
        self.headset.advance(seconds)

    def wait(self, seconds: float) -> None:
        for _ in range(max(1, round(seconds / _STEP_S))):
            self._now_s += _STEP_S
            self.sound(_STEP_S)
            self.catch_up()

    def until(self, condition: Callable[[], object], patience_s: float = 120) -> None:
        deadline_s = self._now_s + patience_s
        while not condition():
            if self._now_s > deadline_s:
                raise HangError(f"The conversation hung while {self.status.activity}.")
            self.wait(_STEP_S)

    def settle(self) -> None:
        """Until the device is at rest, whatever it was waiting for."""
        self.wait(0.5)
        self.until(lambda: self.status.activity is Activity.READY)
        self.wait(_BREATH_S)

    def catch_up(self) -> None:
        """Lets the loop and the models answer each other until neither has more to do."""
        self.runner.step(wait=False)
        while not self.runner.idle:
            if not self.runner.worker.wait(_REAL_PATIENCE_S):
                raise HangError("The models hung.")
            self.runner.step(wait=False)

    def finish_spare_work(self) -> None:
        """What the models' thread would do in its first lull, for which a hurried room leaves no time."""
        self.runner.worker.submit(lambda: list(iter(self.runner.models.use_lull, False)), _REAL_PATIENCE_S)
        self.catch_up()

    def hold(self, seconds: float, button: str = "operator") -> None:
        self.buttons[button].press()
        self.wait(seconds)
        self.buttons[button].release()
        self.wait(_STEP_S)

    def speak(self, speech: Audio, button: str = "operator") -> None:
        self.utter(speech)
        self.hold(speech.duration_s + 0.3, button)

    def _note(self, news: News) -> None:
        self.news.append(news)
        if isinstance(news, Status):
            self.status = news

"""Checks the devices that a config names, and says the verdict aloud. Every wait has a limit."""

import contextlib
import queue
import time
from collections.abc import Callable, Iterator

import numpy as np

from device_app.audio import Audio
from device_app.config import Config
from device_app.devices import Devices
from device_app.doctor.finding import Finding, Status
from hw.events import ButtonEdge, DeviceLost, DeviceReady, Edge, Event, Outcome, PlaybackEnded
from hw.interfaces import Microphone, Output
from hw.levels import InputProblem
from hw.tones import TONE_RATE_HZ, Tone, tone

_ANSWER_S = 20.0
# Devices that open together get in each other's way for a moment.
_SECOND_CHANCE_S = 3.0
_ROOM_S = 0.5
_SENTENCE_S = 4.0
_ADVICE = {
    InputProblem.MUTED: "it gives no signal at all: look for a mute switch, and check the mixer",
    InputProblem.QUIET: "it is too quiet: raise its gain in the mixer, or speak closer",
    InputProblem.CLIPPED: "it is clipped: lower its gain in the mixer",
}


class Inbox:
    """Takes the devices' events, and keeps the latest word on each device and button."""

    def __init__(self) -> None:
        self._events: queue.SimpleQueue[Event] = queue.SimpleQueue()
        self.report = self._events.put
        self.faults: dict[str, str | None] = {}

    def events(self, limit_s: float) -> Iterator[Event]:
        deadline_s = time.monotonic() + limit_s
        with contextlib.suppress(queue.Empty):
            while (left_s := deadline_s - time.monotonic()) > 0:
                event = self._events.get(timeout=left_s)
                if isinstance(event, DeviceReady | DeviceLost):
                    self.faults[event.device] = event.reason if isinstance(event, DeviceLost) else None
                elif isinstance(event, ButtonEdge):
                    self.faults[event.button] = event.reason if event.edge is Edge.GONE else None
                yield event

    def wait(self, done: Callable[[], bool], limit_s: float) -> None:
        if not done():
            any(done() for _ in self.events(limit_s))

    def settle(self, names: list[str], second_chance_s: float = _SECOND_CHANCE_S) -> None:
        self.wait(lambda: all(name in self.faults for name in names), _ANSWER_S)
        self.wait(lambda: not any(map(self.fault, names)), second_chance_s)

    def fault(self, name: str) -> str | None:
        return self.faults.get(name, "it does not respond")


class HardwareCheck:
    def __init__(self, config: Config, devices: Devices, inbox: Inbox, silent: bool) -> None:
        self._config = config
        self._devices = devices
        self._inbox = inbox
        self._outputs = [output for output in (devices.loudspeaker, devices.headset) if output]
        self._microphones = [each for each in (devices.microphone, devices.respondent_microphone) if each]
        self._audible = [] if silent else [o for o in self._outputs if o is devices.headset or not config.quiet]

    def findings(self, ask: Callable[[str], None] | None) -> Iterator[Finding]:
        """With `ask`, a person is there to speak into each microphone."""
        roles = list(self._config.buttons.by_role())
        sound = [*(each.name for each in self._microphones), *(each.name for each in self._outputs)]
        self._inbox.settle(sound + roles)
        for microphone in self._microphones:
            yield self._absence(microphone.name) or self._hear(microphone, ask)
        for output in self._outputs:
            yield self._absence(output.name) or self._sound(output)
        for role, button in self._config.buttons.by_role().items():
            fault = self._inbox.fault(role)
            yield Finding(f"{role} button", Status.FAIL if fault else Status.PASS, fault or button.place)
        for role in self._config.missing_buttons:
            yield Finding(f"{role} button", Status.WARN, "the kiosk needs one: run `dragoman doctor --learn`")
        if charge := self._devices.battery.read():
            low = charge.percent <= self._config.low_battery_percent and not charge.plugged_in
            yield Finding("battery", Status.WARN if low else Status.PASS, f"{charge.percent}%")

    def announce(self, passed: bool, speech: Callable[[], Audio | None]) -> None:
        """On each output in turn, since nobody may be wearing the headset."""
        outputs = [output for output in self._audible if output.available]
        words = speech() if outputs else None
        for output in outputs:
            self._play(output, Audio(tone(Tone.LISTENING if passed else Tone.FAILED), TONE_RATE_HZ))
            if words:
                self._play(output, words)

    def _absence(self, name: str) -> Finding | None:
        fault = self._inbox.fault(name)
        return Finding(name, Status.FAIL, f"{fault}; `dragoman doctor --devices` lists the names") if fault else None

    def _hear(self, microphone: Microphone, ask: Callable[[str], None] | None) -> Finding:
        if ask:
            ask(f"Say a sentence into the {microphone.name.replace('_', ' ')}.")
        microphone.start(0, time.monotonic())
        self._inbox.wait(lambda: False, _SENTENCE_S if ask else _ROOM_S)
        problem = microphone.stop()
        if absence := self._absence(microphone.name):
            return absence
        # With nobody speaking, a quiet room is right, and a headset with a noise gate looks muted.
        if problem is None or (problem is InputProblem.QUIET and not ask):
            return Finding(microphone.name, Status.PASS, "it hears")
        return Finding(microphone.name, Status.FAIL if ask else Status.WARN, _ADVICE[problem])

    def _sound(self, output: Output) -> Finding:
        audible = output in self._audible
        samples = tone(Tone.START) if audible else np.zeros_like(tone(Tone.START))
        if not self._play(output, Audio(samples, TONE_RATE_HZ)):
            return Finding(output.name, Status.FAIL, self._inbox.fault(output.name) or "it did not finish playing")
        if not output.volume:
            return Finding(output.name, Status.WARN, "its volume is 0 in the config")
        return Finding(output.name, Status.PASS, "it played a tone" if audible else "it played silence")

    def _play(self, output: Output, audio: Audio) -> bool:
        output.play(0, audio.samples, audio.rate_hz)
        for event in self._inbox.events(audio.duration_s + _ANSWER_S):
            if isinstance(event, PlaybackEnded) and event.output == output.name:
                return event.outcome is Outcome.FINISHED
        return False

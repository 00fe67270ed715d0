"""Wires the state machine to the devices and to the models' thread.

    runner = Runner(config, lambda: Pipeline(pack), listeners=[print])
    with open_devices(config, runner.report) as devices:  # or Devices(...) made of hw.simulators
        runner.run(devices)

A listener sees `FirstSound` at the moment that each translation starts.
"""

import queue
import time
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial

from device_app.audio import Audio
from device_app.config import Config
from device_app.conversation import actions as do
from device_app.conversation.actions import FirstSound, Listener, News, Romanized, Trouble
from device_app.conversation.events import BatteryRead, Event, Failed, Resumed, Stalled, Tick
from device_app.conversation.machine import LONGEST_WORK_S, Conversation
from device_app.conversation.models import Fatal, Models, Outcome
from device_app.conversation.recording import Recording
from device_app.conversation.trouble import trouble
from device_app.conversation.values import MICROPHONE, WARNING_BUTTON, Exchange, Party
from device_app.conversation.worker import Worker
from device_app.devices import Devices, gesture_recognizer
from device_app.errors import DragomanError, InputError
from device_app.pipeline import Pipeline
from device_app.turn import Utterance
from hw import events as hardware
from hw.interfaces import Microphone, Output
from hw.power import asleep_s
from hw.sound.recorder import RING_S
from hw.systemd import ServiceNotifier
from hw.tones import TONE_RATE_HZ, Tone, tone

_HEARTBEAT_S = 1.0
_BATTERY_EVERY_S = 30.0
_LONGEST_LOAD_S = 170.0
_FAREWELL_S = 4.0
_CLOSING_S = 2.0
# A statement is followed by at most this many answers to "did you say...?".
_KEPT_RECORDINGS = 5


class Runner:
    def __init__(
        self,
        config: Config,
        build: Callable[[], Pipeline],
        pairs: Sequence[str] = (),
        listeners: Sequence[Listener] = (),
        screen: bool = False,
        clock: Callable[[], float] = time.monotonic,
        asleep: Callable[[], float] = asleep_s,
    ) -> None:
        """`build` is called on the models' thread. `pairs` are the packs that the menu can switch to."""
        if config.timings.hold_s > RING_S - 1:
            raise InputError(f"timings.hold_s is over {RING_S - 1:g} s, so first words would be lost: lower it.")
        self.listeners = list(listeners)
        self._config, self._screen, self._clock, self._asleep = config, screen, clock, asleep
        self._inbox: queue.SimpleQueue[hardware.Event | Outcome | None] = queue.SimpleQueue()
        self.models = Models(config, pairs, build, self._inbox.put)
        self.worker = Worker(self.models.use_lull)
        # The warning's button is recognized apart, so that it works while another is held.
        self._recognizers = {own: gesture_recognizer(config) for own in (False, True)}
        self._notifier = ServiceNotifier()
        self._microphones: dict[str, Microphone] = {}
        self._outputs: dict[str, Output] = {}
        self._recording: Recording | None = None
        self._recordings: deque[tuple[int, Audio]] = deque(maxlen=_KEPT_RECORDINGS)
        self._released: tuple[int, float] | None = None
        self._asleep_s = asleep()
        self._battery_due_s = float("inf")
        self._giving_up_s: float | None = None
        self._resting = False

    def report(self, event: hardware.Event | Outcome) -> None:
        """From any thread."""
        self._inbox.put(event)

    def stop(self) -> None:
        """From any thread, or from a signal handler."""
        self._inbox.put(None)

    @property
    def level(self) -> float:
        """Of the microphone in use, for a meter."""
        recording = self._recording
        microphone = recording.microphone if recording else self._microphones.get(MICROPHONE)
        return microphone.level if microphone else 0.0

    @property
    def idle(self) -> bool:
        """Neither the models nor the loop have anything waiting."""
        return self.worker.idle and self._inbox.empty()

    def audio_of(self, turn_id: int) -> Audio | None:
        return dict(self._recordings).get(turn_id)

    def run(self, devices: Devices) -> None:
        self.start(devices)
        self.loop()

    def loop(self) -> None:
        try:
            while self.step():
                pass
        finally:
            self._notifier.stopping()

    def close(self) -> bool:
        """False if the models are still at work, and cannot be stopped."""
        return self.worker.close(0 if self.worker.stalled else _CLOSING_S)

    def start(self, devices: Devices) -> None:
        self._devices = devices
        self._microphones = {each.name: each for each in (devices.microphone, devices.respondent_microphone) if each}
        self._outputs = {each.name: each for each in (devices.loudspeaker, devices.headset) if each}
        self._machine = Conversation(self._config, [*self._microphones, *self._outputs], self._screen)
        self.worker.submit(self.models.load, _LONGEST_LOAD_S)

    @property
    def deadline_s(self) -> float | None:
        """When something is next due, if no event comes first."""
        deadlines = [self._machine.deadline_s, *(each.deadline_s for each in self._recognizers.values())]
        return min((at_s for at_s in deadlines if at_s is not None), default=None)

    def step(self, wait: bool = True) -> bool:
        """Takes every waiting event, then whatever is due. False once stopped."""
        due_in_s = _HEARTBEAT_S if (deadline_s := self.deadline_s) is None else deadline_s - self._clock()
        try:
            event = self._inbox.get(timeout=max(0, min(due_in_s, _HEARTBEAT_S)) if wait else 0)
            while event is not None:
                self._notice_sleep()
                self._take(event)
                event = self._inbox.get_nowait()
            return False
        except queue.Empty:
            # Only with nothing waiting is it certain that no release or press came before the deadline.
            self._notice_sleep()
            self._tick()
            self._keep_watch()
            return True

    def _take(self, event: hardware.Event | Outcome) -> None:
        if isinstance(event, hardware.Captured):
            if (recording := self._recording) and recording.turn_id == event.tag:
                self._submit(self.models.feed, event.tag, event.samples)
                self._handle(recording.add(event))
        elif isinstance(event, hardware.ButtonEdge):
            if event.edge is hardware.Edge.GONE:
                self._tell(Trouble(f"{event.button} button: {event.reason}"))
            for gesture in self._recognizers[event.button == WARNING_BUTTON].feed(event):
                self._handle(gesture)
        elif isinstance(event, Fatal):
            raise event.error
        elif isinstance(event, FirstSound | Romanized | Trouble):
            self._tell(event)
        elif not isinstance(event, hardware.Typed):
            if isinstance(event, hardware.DeviceLost):
                self._tell(Trouble(f"{event.device}: {event.reason}"))
            self._handle(event)

    def _tick(self) -> None:
        for recognizer in self._recognizers.values():
            for gesture in recognizer.tick(self._clock()):
                self._handle(gesture)
        if (deadline_s := self._machine.deadline_s) is not None and deadline_s <= self._clock():
            self._handle(Tick())
        # Reading a battery can take a noticeable time.
        if self._resting and self._clock() >= self._battery_due_s:
            self._battery_due_s = self._clock() + _BATTERY_EVERY_S
            self._handle(BatteryRead(self._devices.battery.read()))

    def _notice_sleep(self) -> None:
        before_s, self._asleep_s = self._asleep_s, self._asleep()
        if self._asleep_s > before_s + 1:
            self._battery_due_s = min(self._battery_due_s, self._clock())
            self._handle(Resumed(self._asleep_s - before_s))

    def _keep_watch(self) -> None:
        if not self.worker.stalled:
            self._giving_up_s = None
            self._notifier.progress()
        elif self._giving_up_s is None:
            self._giving_up_s = self._clock() + _FAREWELL_S
            self._handle(Stalled())
        elif self._clock() >= self._giving_up_s:
            raise DragomanError("The models have stopped responding: start Dragoman again.")

    def _handle(self, event: Event) -> None:
        try:
            for action in self._machine.handle(event, self._clock()):
                self._obey(action)
                self._tell(action)
        except Exception as error:
            if isinstance(event, Failed):
                raise
            self._tell(trouble("conversing", error))
            self._handle(Failed())

    def _obey(self, action: do.Action) -> None:
        if isinstance(action, do.Say):
            self._say(action)
        elif isinstance(action, do.Hush):
            for output in self._outputs.values():
                output.stop()
        elif isinstance(action, do.StartRecording):
            self._submit(self.models.listen, action)
            self._recording = Recording(action.turn_id, self._microphones[action.microphone], action.since_s)
        elif isinstance(action, do.StopRecording):
            self._stop_recording(action)
        elif isinstance(action, do.TranslateText):
            self._released = action.turn_id, self._clock()
            self._submit(self.models.translate, action)
        elif isinstance(action, do.SetVolume):
            self._outputs[action.output].volume = action.volume
        elif isinstance(action, do.SwitchPack):
            self.worker.submit(partial(self.models.switch, action.pair), _LONGEST_LOAD_S)
        elif isinstance(action, do.Forget):
            self._recordings.clear()
            self._submit(self.models.forget)
        elif isinstance(action, do.Ready):
            self._battery_due_s = self._clock()
            self._notifier.ready()
        elif isinstance(action, do.Status):
            self._resting = action.activity is do.Activity.READY
            if action.activity is do.Activity.CONFIRMING:
                self._released = None

    def _stop_recording(self, stop: do.StopRecording) -> None:
        recording, self._recording = self._recording, None
        problem = recording.microphone.stop() if recording else None
        if recording and stop.translate:
            self._submit(self.models.finish, stop.turn_id, problem)
            self._released = stop.turn_id, stop.released_s
            self._recordings.append((stop.turn_id, recording.audio()))
        else:
            self.models.dropped_turn_id = stop.turn_id
            self._submit(self.models.cancel)

    def _say(self, say: do.Say) -> None:
        line, sound = say.line, say.line.sound
        if say.output:
            output = self._outputs[say.output]
            if isinstance(sound, Tone):
                output.play(say.tag, tone(sound), TONE_RATE_HZ)
            elif line.speed == 1 and (audio := self.models.rendered.get(sound)):
                output.play(say.tag, audio.samples, audio.rate_hz)
                self._first_sound(line.exchange)()
            else:
                began = self._first_sound(line.exchange)
                self._submit(self.models.speak, say.tag, output.begin(say.tag), sound, line.speed, began)
        if self._screen and line.exchange and line.to is Party.RESPONDENT and isinstance(sound, Utterance):
            self._submit(self.models.romanize, sound)

    def _first_sound(self, exchange: Exchange | None) -> Callable[[], None]:
        if exchange is None:
            return lambda: None
        released_s = dict([self._released] if self._released else []).get(exchange.turn_id)
        self._released = None
        return lambda: self.report(FirstSound(exchange.turn_id, self._clock(), released_s))

    def _submit(self, job: Callable[..., None], *arguments: object) -> None:
        self.worker.submit(partial(job, *arguments), LONGEST_WORK_S)

    def _tell(self, news: News) -> None:
        for listener in self.listeners:
            try:
                listener(news)
            except Exception as error:
                if not isinstance(news, Trouble):
                    self.report(trouble("reporting", error))

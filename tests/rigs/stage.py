"""The conversation's state machine on a stage: real gestures and prompts, with scripted sound, results and time."""

from dataclasses import replace
from pathlib import Path

from device_app.config import Config, Layout
from device_app.conversation import actions as do
from device_app.conversation import events as told
from device_app.conversation.machine import Conversation
from device_app.conversation.prompts import english_prompts, respondent_prompts
from device_app.conversation.values import Offer, Party, Question, Script
from device_app.devices import gesture_recognizer
from device_app.packs.pack import Side
from device_app.turn import Act, Candidate, Clause, Decision, Doubt, Reason, Route, TurnResult, Utterance
from hw.events import ButtonEdge, DeviceLost, DeviceReady, Edge, Outcome, PlaybackEnded
from hw.tones import Tone

STEP_S = 0.05
LINE_S = 1.0
TWO_OUTPUTS = ("microphone", "loudspeaker", "headset")
ONE_OUTPUT = ("microphone", "loudspeaker")


def words(language, text):
    return Utterance(language, (Clause(text),))


def phrase(text, phrase_id="history/other", tags="", doubt=None, route=Route.PHRASE, **act):
    """An English sentence, whose Persian is written <like this>."""
    acts = (Act(phrase_id, frozenset(tags.split()), **act),) if route is Route.PHRASE else ()
    reasons = (Reason(doubt, "why"),) if doubt else ()
    return Candidate(words("fa", f"<{text}>"), words("en", text), route, 0.9, reasons, acts)


def result(decision, *candidates, doubt=None, danger=None):
    reasons = (Reason(doubt, "why"),) if doubt else candidates[0].reasons if candidates else ()
    return TurnResult(0, "en", "heard", decision, candidates, reasons, danger)


def sure(text, *arguments, **keywords):
    return result(Decision.SPEAK, phrase(text, *arguments, **keywords))


def unsure(*texts, danger=None):
    return result(Decision.CONFIRM, *map(phrase, texts), doubt=Doubt.AMBIGUOUS, danger=danger)


YES, NO = sure("Yes.", "conversation/yes"), sure("No.", "conversation/no")
GARBLE = result(Decision.REPHRASE, doubt=Doubt.UNCLEAR)
FEVER = {"phrase_id": "history/fever-q", "expects": "yesno", "fact": "has-fever"}
COUGH = {"phrase_id": "history/cough-q", "expects": "yesno", "fact": "has-cough"}
_PERSIAN = respondent_prompts(Side("fa", Path(__file__).parents[2] / "models_quantized" / "en-fa"))
SCRIPT = Script(
    "en-fa",
    "fa",
    "Persian",
    {Party.OPERATOR: english_prompts(), Party.RESPONDENT: _PERSIAN},
    dict.fromkeys((False, True), phrase("Stop!", "conversation/stop", "urgent")),
    {"history": (Question(Act(**FEVER), words("en", "Fever?")), Question(Act(**COUGH), words("en", "Cough?")))},
    (Offer("en-fa", "Persian", words("fa", "<Persian?>")), Offer("en-zh", "Mandarin", words("zh", "<Mandarin?>"))),
)


def name_of(line):
    return line.prompt_id or (line.sound if isinstance(line.sound, Tone) else line.sound.text)


class Stage:
    def __init__(self, devices=TWO_OUTPUTS, screen=False, **settings):
        self.config = Config(**{"layout": Layout.ONE_BUTTON} | settings)
        self.machine = Conversation(self.config, devices, screen)
        self.now_s = 100.0
        self.log = []
        self.status = None
        self.recording = None
        self.working_s = 0.2
        self.muted = False
        self.next_result = GARBLE
        self.watch = None
        self._recognizers = {own: gesture_recognizer(self.config) for own in (False, True)}
        self._speech = (0, 0)
        self._coming = []
        self._playing = []
        for device in devices:
            self.tell(DeviceReady(device))
        self.tell(told.Loaded(SCRIPT))
        self.settle()
        self.opening, self.log = self.said(), []

    def tell(self, event):
        if self.watch:
            self.watch(self, event)
        for action in self.machine.handle(event, self.now_s):
            self._obey(action)

    def wait(self, seconds):
        end_s = self.now_s + seconds
        while self.now_s < end_s - 1e-6:
            due = [self.machine.deadline_s, *(each.deadline_s for each in self._recognizers.values()), end_s]
            due += [at_s for at_s, _ in self._coming] + [end_s for end_s, _ in self._playing]
            due.append(self.now_s + STEP_S if self.recording else None)
            self.now_s = max(self.now_s + 1e-4, min(at_s for at_s in due if at_s is not None))
            self._step()

    def until(self, condition, patience_s=120):
        end_s = self.now_s + patience_s
        while not condition():
            assert self.now_s < end_s, f"waited in vain after {self.said()}"
            self.wait(STEP_S)

    def settle(self):
        """Until the device has nothing more to say, and waits for a person."""
        waiting = (do.Activity.READY, do.Activity.CONFIRMING, do.Activity.LISTENING)
        self.until(lambda: not self._playing and not self._coming and self.status.activity in waiting)

    def edge(self, edge, button="operator"):
        for gesture in self._recognizers[button == "warning"].feed(ButtonEdge(button, edge, self.now_s)):
            self.tell(gesture)

    def hold(self, seconds, button="operator"):
        self.edge(Edge.DOWN, button)
        self.wait(seconds)
        self.edge(Edge.UP, button)
        self.wait(0.15)

    def tap(self, times=1, button="operator"):
        for _ in range(times):
            self.hold(0.08, button)
        self.wait(0.2)

    def talk(self, outcome, after_s=0.25, for_s=0.85):
        """Somebody is about to speak, and the models will make `outcome` of it."""
        self.next_result, self._speech = outcome, (self.now_s + after_s, self.now_s + after_s + for_s)

    def speak(self, outcome, button="operator", settle=True):
        self.talk(outcome)
        self.hold(1.4, button)
        self.settle() if settle else self.until(lambda: not self._coming)

    def answer(self, outcome):
        """The respondent speaks, once the device listens."""
        self.until(lambda: self.recording)
        self.talk(outcome)
        self.until(lambda: not self.recording)
        self.settle()

    def their_turn(self, outcome):
        self.tap()
        self.answer(outcome)

    def choose(self, *labels):
        for label in labels:
            start = len(self.log)
            self.until(lambda label=label, start=start: label in self.said(since=start) or self._reading(label))
            self.tap()

    def lose(self, device):
        self.tell(DeviceLost(device, "unplugged"))

    def said(self, output=None, since=0, tones=False):
        says = [say for say in self.all(do.Say, since) if say.output and output in (None, say.output)]
        return [name_of(say.line) for say in says if tones or not isinstance(say.line.sound, Tone)]

    def translations(self):
        return [name_of(say.line) for say in self.all(do.Say) if say.output and say.line.exchange]

    def all(self, kind, since=0):
        return [action for action in self.log[since:] if isinstance(action, kind)]

    def _reading(self, label):
        return any(name_of(say.line) == label for _, say in self._playing)

    def _step(self):
        for entry in [entry for entry in self._playing if entry[0] <= self.now_s]:
            self._playing.remove(entry)
            self.tell(PlaybackEnded(entry[1].output, entry[1].tag, Outcome.FINISHED, LINE_S, self.now_s))
        if self.recording:
            self.tell(self._voice(self.recording))
        for entry in [entry for entry in self._coming if entry[0] <= self.now_s]:
            self._coming.remove(entry)
            self.tell(entry[1])
        for recognizer in self._recognizers.values():
            for gesture in recognizer.tick(self.now_s):
                self.tell(gesture)
        if (deadline_s := self.machine.deadline_s) is not None and deadline_s <= self.now_s:
            self.tell(told.Tick())

    def _voice(self, start):
        first_s, last_s = self._speech
        started = first_s <= self.now_s and last_s > start.since_s and not self.muted
        onset_s = max(first_s, start.since_s) + 0.1
        silence_s = max(0, self.now_s - (last_s if started else start.since_s))
        return told.Voice(
            start.turn_id, self.now_s, started, started and self.now_s < last_s, silence_s, self.muted, onset_s
        )

    def _obey(self, action):
        self.log.append(action)
        if self.watch:
            self.watch(self, action)
        if isinstance(action, do.Status):
            self.status = action
        elif isinstance(action, do.Say) and action.output and action.tag:
            self._playing.append((self.now_s + (0.2 if isinstance(action.line.sound, Tone) else LINE_S), action))
        elif isinstance(action, do.Hush):
            self._playing.clear()
        elif isinstance(action, do.StartRecording):
            self.recording = action
        elif isinstance(action, do.StopRecording):
            start, self.recording = self.recording, None
            if action.translate:
                self._translate(start)
        elif isinstance(action, do.TranslateText):
            self._translate(action)
        elif isinstance(action, do.SwitchPack):
            self._coming.append((self.now_s + 1, told.Loaded(replace(SCRIPT, pair=action.pair))))

    def _translate(self, job):
        def facing(candidate):
            if candidate is None or job.language == "en":
                return candidate
            return replace(candidate, meaning=candidate.translation, translation=candidate.meaning)

        if isinstance(outcome := self.next_result, told.Failed):
            event = replace(outcome, turn_id=job.turn_id)
        else:
            changes = {"candidates": tuple(map(facing, outcome.candidates)), "danger": facing(outcome.danger)}
            event = told.Translated(replace(outcome, turn_id=job.turn_id, language=job.language, **changes))
        self._coming.append((self.now_s + self.working_s, event))

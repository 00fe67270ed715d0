"""Random people and random faults, watched for what must never happen."""

import random
from collections import Counter

import pytest

from device_app.config import Confirmation, Layout, Record
from device_app.conversation import actions as do
from device_app.conversation import events as told
from device_app.conversation.values import Party, Purpose
from device_app.turn import Decision, Doubt, Route, Utterance
from hw.events import DeviceLost, DeviceReady, Edge
from hw.gestures import Gesture, Kind
from hw.interfaces import Charge
from tests.rigs.stage import GARBLE, NO, ONE_OUTPUT, TWO_OUTPUTS, YES, Stage, phrase, result, sure, unsure

BUTTONS = ("operator", "operator", "operator", "respondent", "warning")
RESULTS = (
    *(sure("plain"), sure("question?", expects="yesno"), sure("urgent", tags="urgent"), YES, YES, NO, GARBLE),
    *(unsure("guess 1", "guess 2"), unsure("guess 3"), unsure("guess 4", danger=phrase("danger", tags="danger"))),
    result(Decision.CONFIRM, phrase("broken", doubt=Doubt.FAILED_CHECK, route=Route.NEURAL)),
    result(Decision.SPEAK, phrase("broken too", doubt=Doubt.FAILED_CHECK, route=Route.NEURAL)),
    result(Decision.CONFIRM, phrase("rough", doubt=Doubt.UNSCORED, route=Route.NEURAL)),
    result(Decision.CONFIRM, phrase("part", doubt=Doubt.GAPS)),
    *(result(Decision.SILENCE), result(Decision.ERROR), told.Failed()),
)
APPROVALS = (Kind.TAP, told.Command.ACCEPT)


class Watcher:
    """Judges from the events and actions alone."""

    def __init__(self):
        self.seen = Counter()
        self.newest_turn = self.dead_until = 0
        self.delivered = set()
        self.event = self.recording_since_s = self.previous_prompt = None
        self.may_share = self.approved = False

    def __call__(self, stage, news):
        if isinstance(news, do.Say):
            self.said(stage, news)
        elif isinstance(news, do.StartRecording | do.TranslateText):
            assert self.recording_since_s is None, "two turns at once"
            self.newest_turn = news.turn_id
            self.recording_since_s = stage.now_s if isinstance(news, do.StartRecording) else None
        elif isinstance(news, do.StopRecording):
            self.recording_since_s = None
        elif isinstance(news, do.Heard):
            self.approved = news.speaker is Party.RESPONDENT and news.result.candidates[:1] == yes(news)
        elif isinstance(news, told.Event):
            self.told(stage, news)
        assert self.recording_since_s is None or stage.now_s - self.recording_since_s < 66, "recording for ever"

    def told(self, stage, event):
        kind = event.kind if isinstance(event, Gesture) else event
        if kind in APPROVALS or kind is Kind.DOWN:
            self.approved = kind in APPROVALS
        working = {"headset", "loudspeaker"} - set(stage.status.lost) if stage.status.activity != "loading" else ()
        lost_output = isinstance(event, DeviceLost) and event.device in working
        if lost_output or kind in (told.Command.CANCEL, told.Command.WARNING) or isinstance(event, told.Resumed):
            self.dead_until = self.newest_turn
        if event == DeviceReady("headset"):
            self.may_share = False

    def said(self, stage, say):
        line = say.line
        if line.prompt_id in ("cancelled", "fault"):
            self.dead_until = self.newest_turn
        self.may_share |= line.prompt_id == "menu-share"
        if say.output and isinstance(line.sound, Utterance):
            assert self.recording_since_s is None, "it would hear its own voice"
            if line.to is Party.OPERATOR and stage.has_headset:
                assert say.output == "headset" or self.may_share
        if say.output == "loudspeaker" and stage.status.quiet and line.to is Party.RESPONDENT:
            asked_for = ("unsure", "introduction", "recording")
            assert line.exchange or line.purpose is Purpose.LABEL or line.prompt_id in asked_for
        if line.exchange:
            self.translated(line.exchange, line.sound.text.strip("<>"))
        if isinstance(line.sound, Utterance):
            self.previous_prompt = line.prompt_id

    def translated(self, exchange, text):
        self.seen[text.split()[0]] += 1
        assert not text.startswith("broken"), "a failed check was spoken"
        marked = self.previous_prompt in ("unsure", "gaps")
        assert marked or text not in ("rough", "danger")
        if not exchange.repeated and text not in ("Stop!", "danger"):
            assert exchange.turn_id > self.dead_until, "a cancelled turn was spoken"
            assert marked or self.approved or not text.startswith(("guess", "part")), "a guess was spoken as sure"


def yes(heard):
    return tuple(c for c in heard.result.candidates[:1] if c.translation.text == "Yes.") or None


def act_at_random(stage, devices, rng):
    button, party = rng.choice(BUTTONS), rng.choice(list(Party))
    stage.working_s = rng.choice((0.01, 0.2, 0.2, 0.2, 3, 40))
    stage.muted = rng.random() < 0.03
    moves = (
        (8, lambda: (stage.talk(rng.choice(RESULTS)), stage.hold(rng.uniform(0.5, 1.5), button))),
        (8, lambda: (stage.talk(rng.choice(RESULTS), for_s=rng.choice((1, 1, 1, 1, 80))), stage.wait(2.6))),
        (10, lambda: stage.wait(rng.choice((0.02, 0.3, 1, 2, 4, 6, 20)))),
        (8, lambda: stage.tap(rng.choice((1, 1, 1, 1, 2, 3)), button)),
        (3, lambda: stage.hold(rng.choice((0.01, 0.6, 2, 3.5)), button)),
        (3, lambda: stage.edge(rng.choice((Edge.DOWN, Edge.UP, Edge.UP, Edge.GONE)), button)),
        (1, lambda: stage.lose(rng.choice(devices))),
        (3, lambda: stage.tell(DeviceReady(rng.choice(devices)))),
        (3 * stage.screen, lambda: stage.tell(rng.choice(list(told.Command)))),
        (3 * stage.screen, lambda: stage.tell(told.TalkKey(party, rng.random() < 0.5, stage.now_s))),
        (1 * stage.screen, lambda: stage.tell(told.Sentence(party, "typed"))),
        (0.3, lambda: stage.tell(told.Resumed(rng.choice((5, 5000))))),
        (0.3, lambda: stage.tell(told.BatteryRead(Charge(rng.randrange(30), False)))),
        (0.3, lambda: stage.tell(rng.choice((told.Failed(), told.Notice("record-failed"))))),
        (0.2, lambda: stage.wait(400)),
    )
    rng.choices([move for _, move in moves], [weight for weight, _ in moves])[0]()


def play(seed):
    rng, watcher = random.Random(seed), Watcher()
    unattended = rng.random() < 0.15
    devices = (
        ONE_OUTPUT if unattended else rng.choice((ONE_OUTPUT, TWO_OUTPUTS, (*TWO_OUTPUTS, "respondent_microphone")))
    )
    screen = not unattended and rng.random() < 0.3
    settings = {"layout": rng.choice(list(Layout)), "confirmation": rng.choice(list(Confirmation))}
    settings |= {"quiet": rng.random() < 0.2, "unattended": unattended, "record": Record(enabled=rng.random() < 0.3)}
    stage = Stage(devices, screen, **settings)
    stage.screen, stage.has_headset, stage.watch = screen, "headset" in devices, watcher
    for _ in range(80):
        act_at_random(stage, devices, rng)
    stage.muted, stage.working_s = False, 0.2
    stage.talk(GARBLE, for_s=0)
    for device in devices:
        stage.tell(DeviceReady(device))
    stage.wait(600)
    assert stage.status.activity is do.Activity.READY and not stage.recording, "stuck"
    for button in BUTTONS:
        stage.edge(Edge.UP, button)
    stage.wait(1)
    if unattended:
        stage.tap()
        stage.choose("offer-language")
        stage.settle()
    stage.speak(sure("urgent last", tags="urgent"))
    assert stage.translations()[-1] == "<urgent last>"
    return watcher.seen


@pytest.mark.parametrize("first_seed", range(0, 200, 50))
def test_no_order_of_events_leaves_it_stuck_recording_or_speaking_what_it_must_not(first_seed):
    seen = Counter()
    for seed in range(first_seed, first_seed + 50):
        try:
            seen += play(seed)
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
    assert {"plain", "guess", "danger", "part", "Stop!"} <= set(seen), "the walk never reached these"

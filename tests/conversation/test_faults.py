"""Each fault is said, costs at most its turn, and is followed by a turn that works."""

import pytest

from device_app.conversation import actions as do
from device_app.conversation import events as told
from hw.events import DeviceReady, Edge
from hw.interfaces import Charge
from hw.tones import Tone
from tests.rigs.stage import Stage, sure, unsure


@pytest.mark.parametrize(
    ("fault", "repair", "prompts"),
    [
        (
            lambda s: s.lose("microphone"),
            lambda s: s.tell(DeviceReady("microphone")),
            "microphone-lost microphone-back",
        ),
        (
            lambda s: s.lose("loudspeaker"),
            lambda s: s.tell(DeviceReady("loudspeaker")),
            "loudspeaker-lost loudspeaker-back",
        ),
        (lambda s: s.edge(Edge.GONE), lambda s: None, "button-lost button-back"),
        (lambda s: s.wait(100), lambda s: None, "too-long button-stuck button-back"),
        (lambda s: s.tell(told.Resumed(20)), lambda s: None, "resumed"),
        (lambda s: s.tell(told.Failed(s.recording.turn_id)), lambda s: None, "fault"),
        (lambda s: s.tell(told.Failed(s.recording.turn_id, damaged=True)), lambda s: None, "model-damaged"),
    ],
)
def test_a_fault_in_the_middle_of_a_sentence(fault, repair, prompts):
    stage = Stage()
    stage.talk(sure("Lost."))
    stage.edge(Edge.DOWN)
    stage.wait(0.8)
    fault(stage)
    assert not stage.recording
    stage.wait(3)
    repair(stage)
    stage.edge(Edge.UP)
    stage.wait(5)
    stage.speak(sure("Next."))
    assert stage.said("headset")[-len(prompts.split()) :] == prompts.split()
    assert stage.translations() == ["<Next.>"]


def test_losing_the_headset_gives_one_signal_and_keeps_private_sound_off_the_loudspeaker():
    stage = Stage()
    stage.speak(unsure("Left?"))
    stage.lose("headset")
    stage.wait(60)
    assert stage.said("loudspeaker", tones=True) == [Tone.HEADSET_LOST]
    stage.speak(unsure("Right?"))
    stage.tap()
    stage.wait(1)
    stage.their_turn(sure("Private."))
    stage.tell(DeviceReady("headset"))
    stage.wait(10)
    stage.hold(0.7)
    assert stage.said("loudspeaker") == ["introduction", "your-turn"]
    assert stage.said("headset")[-3:] == ["not-heard", "headset-back", "Private."]


def test_the_operator_can_choose_the_loudspeaker_until_the_headset_is_back():
    stage = Stage()
    stage.lose("headset")
    stage.hold(2)
    stage.choose("menu-share")
    stage.settle()
    stage.their_turn(sure("Aloud."))
    stage.tell(DeviceReady("headset"))
    stage.settle()
    stage.their_turn(sure("Private."))
    assert "Aloud." in stage.said("loudspeaker") and stage.said("headset") == ["headset-back", "Private."]


def test_slow_work_is_signalled_and_given_up_and_its_late_result_is_dropped():
    stage = Stage()
    stage.working_s = 40
    stage.speak(sure("Late."))
    assert stage.said() == ["fault"] and stage.said(tones=True).count(Tone.WORKING) > 10


def test_a_voice_that_fails_half_way_does_not_count_as_heard():
    stage = Stage()
    stage.speak(sure("Take two."), settle=False)
    stage.tell(told.Failed(tag=stage.all(do.Say)[-1].tag))
    stage.settle()
    assert stage.said("headset") == ["fault", "not-heard"]


def test_the_battery_warns_as_it_falls():
    stage = Stage()
    for percent in (40, 15, 14, 16, 13, 10, 6, 5, 4):
        stage.tell(told.BatteryRead(Charge(percent, plugged_in=False)))
        stage.settle()
    assert stage.said() == ["battery-low", "battery-low", "battery-critical"]


def test_time_asleep_counts_towards_forgetting():
    stage = Stage()
    stage.speak(sure("Secret."))
    stage.tell(told.Resumed(3600))
    stage.hold(0.7)
    assert stage.all(do.Forget) and stage.said()[-1] == "nothing-to-repeat"

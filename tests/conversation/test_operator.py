"""The operator's side: gestures, confirmation and the menu."""

import pytest

from device_app.config import ButtonRoles, Confirmation, EvdevButton, Layout
from device_app.conversation import actions as do
from device_app.conversation import events as told
from device_app.conversation.values import Party
from device_app.turn import Decision, Doubt, Route
from hw.events import Edge
from hw.gestures import Timings
from hw.interfaces import Charge
from hw.tones import Tone
from tests.rigs.stage import COUGH, FEVER, ONE_OUTPUT, YES, Stage, phrase, result, sure, unsure


def test_nothing_sounds_ahead_of_a_sure_translation_and_the_introduction_follows_once():
    stage = Stage()
    stage.speak(sure("One."))
    stage.speak(sure("Two."))
    assert stage.opening == ["ready"]
    assert stage.said("loudspeaker", tones=True) == ["<One.>", "introduction", "<Two.>"]
    assert stage.said("headset", tones=True) == [Tone.START, Tone.STOP] * 2
    first = next(index for index, say in enumerate(stage.log) if isinstance(say, do.Say) and say.line.exchange)
    assert stage.log[first - 1] == do.Hush()


def test_a_recording_starts_before_the_press_and_has_a_tail_only_mid_word():
    stage = Stage()
    for speech_s, tail_s in ((0.5, 0), (1.3, 0.3), (9, 0.6)):
        stage.wait(10)
        pressed_s = stage.now_s
        stage.talk(sure("Hello."), after_s=0, for_s=speech_s)
        stage.edge(Edge.DOWN)
        stage.wait(1)
        assert stage.recording.since_s == pytest.approx(pressed_s - 0.3)
        stage.edge(Edge.UP)
        stage.until(lambda: not stage.recording)
        assert stage.now_s - pressed_s - 1 == pytest.approx(tail_s, abs=0.11)


def test_a_press_stops_speech_at_once_keeps_it_out_of_the_recording_and_says_so_later():
    stage = Stage()
    stage.speak(sure("One."), settle=False)
    pressed_s, start = stage.now_s, len(stage.log)
    stage.speak(sure("Two."))
    assert stage.log[start] == do.Hush()
    assert stage.all(do.StartRecording)[-1].since_s > pressed_s
    assert stage.said(since=start) == ["<Two.>", "earlier-cut-short"]
    stage.speak(sure("Three."), settle=False)
    stage.tap()
    stage.settle()
    assert stage.said()[-2:] == ["<Three.>", "cut-short"]


def test_a_sentence_begun_over_the_device_s_voice_is_read_back_unless_it_is_urgent():
    stage = Stage()
    for outcome in (sure("Stop!", tags="urgent"), sure("Take them.")):
        stage.speak(sure("One."), settle=False)
        stage.talk(outcome, after_s=0)
        stage.hold(1.4)
        stage.settle()
    assert stage.translations() == ["<One.>", "<Stop!>", "<One.>"] and "confirm-part" in stage.said()


def test_accept_cancel_and_repeat_take_one_gesture_each():
    stage = Stage()
    stage.speak(unsure("Left?", "Right?"))
    assert stage.said() == ["confirm", "Left?", "tap-to-accept"]
    stage.hold(0.7)
    stage.settle()
    assert stage.said()[-1] == "cancelled"
    stage.speak(unsure("Up?"))
    stage.tap()
    stage.settle()
    stage.hold(0.7)
    stage.settle()
    assert stage.translations() == ["<Up?>", "<Up?>"]


def test_the_menu_offers_the_next_alternative_first():
    stage = Stage()
    stage.speak(unsure("Left?", "Right?"))
    stage.hold(2)
    stage.choose("menu-alternative")
    stage.settle()
    stage.tap()
    assert stage.translations() == ["<Right?>"]


def press_both(stage):
    for edge in (Edge.DOWN, Edge.UP):
        for button in ("operator", "respondent"):
            stage.edge(edge, button)
            stage.wait(0.05)


@pytest.mark.parametrize(
    "slip",
    [lambda stage: stage.hold(0.01), press_both, lambda stage: stage.tap(2), lambda stage: stage.hold(100)],
    ids=["fumble", "both", "double tap", "stuck"],
)
def test_a_slip_accepts_nothing(slip):
    stage = Stage()
    stage.speak(unsure("Left?"))
    slip(stage)
    stage.wait(120)
    assert not stage.translations()


def test_a_tap_accepts_only_what_was_read_back_in_full():
    stage = Stage()
    stage.talk(unsure("Left?"))
    stage.working_s = 0.3
    stage.hold(1.4)
    stage.tap()
    stage.until(lambda: "Left?" in stage.said())
    stage.tap()
    stage.wait(60)
    assert stage.said() == ["confirm", "Left?", "cancelled"]


def test_a_long_sentence_after_a_long_hesitation_is_no_command():
    stage = Stage()
    stage.talk(sure("Open the menu."), after_s=3.5)
    stage.hold(5)
    stage.settle()
    assert stage.said() == ["<Open the menu.>", "introduction"]


def test_a_hold_on_a_muted_microphone_can_cancel_but_says_nothing_to_the_respondent():
    stage = Stage()
    stage.speak(sure("Sit."))
    stage.speak(unsure("Left?"))
    stage.muted, start = True, len(stage.log)
    for held_s in (0.7, 0.7, 3.5):
        stage.hold(held_s)
        stage.settle()
    assert stage.said(since=start) == ["cancelled", *["input-muted"] * 3]


@pytest.mark.parametrize(
    ("mode", "before_speaking"),
    [(Confirmation.FLOW, []), (Confirmation.WHEN_UNSURE, []), (Confirmation.READ_BACK, ["Sit."])],
)
def test_modes_that_speak_a_sure_sentence_unasked(mode, before_speaking):
    stage = Stage(confirmation=mode, threshold=0.7)
    stage.speak(sure("Sit."))
    stage.wait(2)
    assert stage.said()[: len(before_speaking) + 1] == [*before_speaking, "<Sit.>"]
    assert stage.all(do.StartRecording)[0].context.threshold == (0 if mode is Confirmation.FLOW else 0.7)


def test_a_tap_stops_a_read_back_and_always_ask_lets_only_an_urgent_phrase_by():
    for mode, gesture in ((Confirmation.READ_BACK, Stage.tap), (Confirmation.ALWAYS, Stage.settle)):
        stage = Stage(confirmation=mode)
        stage.speak(sure("Sit."))
        gesture(stage)
        stage.wait(60)
        stage.speak(sure("Halt!", tags="urgent"))
        assert stage.said()[-2:] == ["cancelled", "<Halt!>"]


@pytest.mark.parametrize("mode", Confirmation)
def test_approval_cannot_mend_a_free_translation(mode):
    stage = Stage(confirmation=mode)
    stage.speak(result(Decision.CONFIRM, phrase("Take 2.", doubt=Doubt.FAILED_CHECK, route=Route.NEURAL)))
    assert stage.said() == ["failed-check"]
    stage.speak(result(Decision.CONFIRM, phrase("Rest well.", doubt=Doubt.UNSCORED, route=Route.NEURAL)))
    stage.tap()
    stage.settle()
    stage.hold(0.7)
    stage.settle()
    assert stage.said("headset")[1:3] == ["confirm-rough", "Rest well."]
    assert stage.said("loudspeaker") == ["unsure", "<Rest well.>", "introduction", "unsure", "<Rest well.>"]


def busy_stage(situation):
    stage = Stage()
    if situation == "listening":
        stage.tap()
        stage.until(lambda: stage.recording)
    elif situation == "working":
        stage.working_s = 10
        stage.talk(sure("Slow."))
        stage.hold(1.4)
    elif situation == "menu":
        stage.tap(2)
    elif situation != "rest":
        stage.speak(unsure("Left?") if situation == "confirming" else sure("Hello."), settle=False)
    return stage


@pytest.mark.parametrize("situation", ["rest", "listening", "working", "speaking", "confirming", "menu"])
@pytest.mark.parametrize("gesture", [(0.05, "warning"), (3.2, "operator"), None], ids=["button", "hold", "taps"])
def test_the_warning_sounds_from_any_state(situation, gesture):
    stage = busy_stage(situation)
    for held in [gesture] if gesture else [(0.08,)] * 3:
        stage.hold(*held)
    assert stage.said()[-1] == "<Stop!>"
    stage.wait(60)
    assert stage.translations()[-1] == "<Stop!>"


def test_the_warning_button_works_while_another_is_held():
    stage = Stage()
    stage.talk(sure("Hello."))
    stage.edge(Edge.DOWN)
    stage.wait(1)
    stage.edge(Edge.DOWN, "warning")
    assert stage.said() == ["<Stop!>"] and not stage.recording


def test_a_button_that_only_clicks_needs_no_double_tap():
    stage = Stage(buttons=ButtonRoles(operator=EvdevButton(device="headset", code=164, clicks=True)))
    stage.tap()
    stage.answer(unsure("Left?", "Right?"))
    stage.until(lambda: "Right?" in stage.said())
    stage.settle()
    stage.tap()
    stage.settle()
    stage.tap()
    stage.choose("menu-their-turn")
    stage.answer(YES)
    assert stage.translations() == ["<Right?>", "Yes."]


def test_a_turn_that_never_falls_silent_is_ended_and_not_trusted():
    stage = Stage(layout=Layout.TOGGLE)
    stage.tap()
    stage.talk(sure("Take them."), for_s=500)
    stage.until(lambda: not stage.recording, patience_s=61)
    stage.wait(30)
    assert stage.said() == ["confirm-part", "Take them.", "tap-to-accept", "cancelled", "too-long"]


def test_timings_for_gloves_turn_a_slow_press_into_a_tap():
    stage = Stage(timings=Timings(hold_s=1.0, long_hold_s=2.5, very_long_hold_s=4))
    stage.speak(unsure("Left?"))
    stage.hold(0.8)
    stage.wait(0.3)
    assert stage.translations() == ["<Left?>"]


def through_menu(stage, *labels):
    stage.hold(2)
    stage.choose(*labels)
    stage.settle()


def test_the_menu_changes_the_settings():
    stage = Stage()
    stage.speak(sure("Sit."))
    through_menu(stage, "menu-slower")
    assert [say.line.speed for say in stage.all(do.Say) if say.line.exchange] == [1, 0.75]
    through_menu(stage, "menu-volume", "menu-headset-softer", "menu-headset-softer")
    assert stage.all(do.SetVolume)[-1] == do.SetVolume("headset", pytest.approx(0.7))
    through_menu(stage, "menu-confirmation", "menu-ask-more")
    through_menu(stage, "menu-confirmation", "menu-always")
    through_menu(stage, "menu-woman")
    stage.speak(sure("Stand."))
    context = stage.all(do.StartRecording)[-1].context
    assert (context.threshold, context.female_addressee, stage.status.activity) == (0.6, True, "confirming")


def test_the_menu_tells_saves_switches_and_starts_over():
    stage = Stage(ONE_OUTPUT)
    stage.tell(told.BatteryRead(Charge(57, plugged_in=True)))
    through_menu(stage, "menu-battery")
    assert stage.said()[-3:] == ["battery-level", "57.", "battery-charging"]
    through_menu(stage, "menu-help")
    assert stage.said()[-1] == "help-hold"
    stage.speak(sure("Sit."))
    through_menu(stage, "menu-save")
    assert stage.all(do.SaveTurn)[0].exchange.candidate.meaning.text == "Sit."
    through_menu(stage, "menu-new")
    stage.hold(0.7)
    assert stage.said()[-1] == "nothing-to-repeat"
    stage.settle()
    through_menu(stage, "menu-language", "Mandarin.")
    assert stage.all(do.Ready)[-1].script.pair == "en-zh" and stage.said()[-2:] == ["switching", "ready"]


def test_the_menu_reads_what_has_not_been_asked_and_a_tap_asks_it():
    stage = Stage()
    stage.speak(sure("Fever?", **FEVER))
    stage.next_result = sure("Cough?", **COUGH)
    through_menu(stage, "menu-plan", "Cough?")
    assert "Fever?" not in stage.said("headset") and stage.translations() == ["<Fever?>", "<Cough?>"]
    through_menu(stage, "menu-plan")
    assert "plan-done" in stage.said()


def test_keys_hold_toggle_step_and_accept():
    stage = Stage(screen=True)
    assert stage.opening == ["ready", "introduction"]
    stage.talk(unsure("Left?", "Right?"))
    for down in (True, False):
        stage.tell(told.TalkKey(Party.OPERATOR, down, stage.now_s))
        stage.wait(1.5)
    stage.tell(told.Command.NEXT)
    stage.tell(told.Command.ACCEPT)
    stage.settle()
    for down in (True, False):
        stage.tell(told.TalkKey(Party.RESPONDENT, down, stage.now_s))
    stage.answer(YES)
    assert stage.translations() == ["<Right?>", "Yes."] and not stage.all(do.LetGo)
    stage.tell(told.TalkKey(Party.OPERATOR, True, stage.now_s))
    stage.tell(told.Command.CANCEL)
    assert stage.all(do.LetGo) and not stage.recording


def test_the_operator_is_told_before_the_standard_language_is_spoken():
    stage = Stage()
    stage.speak(result(Decision.CONFIRM, phrase("Goats?", doubt=Doubt.OTHER_VARIETY, route=Route.NEURAL)))
    assert stage.said()[:3] == ["confirm-standard", "confirm-rough", "Goats?"]
    assert not stage.translations()

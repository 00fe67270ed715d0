"""The respondent's side: cues, "did you say...?", danger, and what the history makes of answers."""

from dataclasses import replace

import pytest

from device_app.config import Confirmation, Layout, Record
from device_app.conversation import actions as do
from device_app.turn import Decision, Doubt, Route
from hw.tones import Tone
from tests.rigs.stage import FEVER, GARBLE, NO, ONE_OUTPUT, TWO_OUTPUTS, YES, Stage, phrase, result, sure, unsure

BREATH = phrase("I can't breathe.", tags="danger")
CHILDREN = {"phrase_id": "conversation/how-many-children", "expects": "number", "fact": "children"}


def test_a_tap_introduces_the_device_cues_them_and_listens_until_silence():
    stage = Stage((*TWO_OUTPUTS, "respondent_microphone"))
    stage.their_turn(sure("My head."))
    assert stage.said("loudspeaker", tones=True) == ["introduction", "your-turn", Tone.LISTENING, Tone.STOP]
    assert stage.said("headset") == ["My head."]
    assert stage.all(do.StartRecording)[0].microphone == "respondent_microphone"


def test_hands_free_listens_after_a_question_and_hands_the_question_on():
    stage = Stage(layout=Layout.HANDS_FREE)
    stage.speak(sure("Sit."))
    assert not stage.recording
    stage.speak(sure("How many children?", **CHILDREN))
    assert stage.recording.context.confirmed[:2] == ("Sit.", "<Sit.>")
    assert stage.recording.language == "fa" and stage.recording.context.question.expects == "number"
    stage.wait(10)
    assert stage.said()[-1] == "no-answer"


def test_an_unsure_answer_is_passed_on_only_after_a_yes():
    stage = Stage(confirmation=Confirmation.FLOW)
    stage.their_turn(unsure("Left.", "Right."))
    assert stage.said()[-4:] == ["checking", "did-you-say", "<Left.>", "yes-or-no"]
    assert stage.recording.context.threshold == 0.5
    stage.answer(NO)
    stage.answer(GARBLE)
    assert stage.said()[-3:] == ["<Right.>", "yes-or-no", "yes-or-no"]
    stage.answer(YES)
    assert stage.translations() == ["Right."]


@pytest.mark.parametrize("reply", [None, replace(YES, decision=Decision.CONFIRM)], ids=["silence", "a doubtful yes"])
def test_anything_less_than_a_yes_cancels(reply):
    stage = Stage()
    stage.their_turn(unsure("Left."))
    for _ in range(2 if reply else 0):
        stage.answer(reply)
    stage.wait(20)
    assert stage.said()[-2:] == ["not-confirmed", "not-passed-on"] and not stage.translations()


def test_they_may_say_the_sentence_again_and_are_never_asked_whether_they_said_no():
    stage = Stage()
    stage.their_turn(unsure("Left.", "Right."))
    stage.answer(sure("A lot."))
    assert not stage.translations()
    stage.answer(sure("Right."))
    stage.their_turn(replace(NO, decision=Decision.CONFIRM))
    assert stage.said()[-3:] == ["Right.", "not-understood", "say-again"]


def test_read_back_passes_on_silence_and_stops_on_no():
    stage = Stage(confirmation=Confirmation.READ_BACK)
    stage.their_turn(sure("Left."))
    stage.wait(5)
    stage.their_turn(sure("Right."))
    stage.answer(NO)
    assert stage.translations() == ["Left."] and stage.said().count("you-said") == 2


def test_failures_lead_to_yes_or_no_questions_and_then_an_interpreter():
    stage = Stage()
    stage.their_turn(GARBLE)
    stage.answer(GARBLE)
    stage.their_turn(result(Decision.REPHRASE, doubt=Doubt.WRONG_LANGUAGE))
    advice = ["not-understood", "not-understood", "suggest-yes-no", "their-wrong-language", "suggest-interpreter"]
    assert stage.said("headset") == advice


def test_a_rambling_answer_gives_its_trusted_part_and_its_danger():
    stage = Stage()
    stage.their_turn(result(Decision.CONFIRM, phrase("My head.", doubt=Doubt.GAPS), danger=BREATH))
    assert stage.said("headset") == ["gaps", "My head.", "unsure", "I can't breathe."]


def test_a_possible_danger_is_passed_on_first_and_survives_a_press():
    stage = Stage()
    stage.their_turn(unsure("I can breathe.", danger=BREATH))
    assert stage.said("headset") == ["unsure", "I can't breathe.", "checking"]
    stage = Stage(layout=Layout.TWO_BUTTONS)
    stage.working_s = 1
    stage.talk(result(Decision.REPHRASE, danger=BREATH))
    stage.hold(1.4, "respondent")
    stage.speak(sure("Sit."))
    assert stage.said("headset")[:2] == ["unsure", "I can't breathe."] and "answer-dropped" in stage.said()


def test_a_confirmed_free_translation_is_still_marked():
    stage = Stage()
    stage.their_turn(result(Decision.CONFIRM, phrase("Goats.", doubt=Doubt.UNSCORED, route=Route.NEURAL)))
    stage.answer(YES)
    assert stage.said("headset")[-2:] == ["unsure", "Goats."]


def test_a_contradiction_is_pointed_out_with_the_earlier_words():
    stage = Stage()
    stage.speak(sure("Fever?", **FEVER))
    stage.speak(sure("Again.", "conversation/repeat"))
    stage.their_turn(NO)
    stage.speak(sure("How many children?", **CHILDREN))
    stage.their_turn(sure("3.", "conversation/number", slots=(("number", "3"),)))
    stage.their_turn(sure("I have 3 children.", fact="children", value="3"))
    stage.their_turn(YES)
    assert "contradiction" not in stage.said()
    stage.their_turn(sure("I have a fever.", fact="has-fever", value="yes"))
    assert stage.said("headset")[-4:] == ["I have a fever.", "contradiction", "Fever?", "No."]
    stage.their_turn(sure("I have 2 children.", fact="children", value="2"))
    assert stage.said("headset")[-2:] == ["contradiction", "I have 3 children."]


def test_the_quiet_profile_leaves_only_translations_on_the_loudspeaker():
    stage = Stage(quiet=True, layout=Layout.HANDS_FREE, record=Record(enabled=True))
    stage.speak(sure("Where?", expects="place"))
    stage.answer(unsure("Tehran."))
    stage.lose("headset")
    stage.wait(10)
    assert stage.said("loudspeaker", tones=True) == ["<Where?>"]
    assert stage.said("headset") == ["unsure", "Tehran.", "record-waiting"] and not stage.all(do.Announced)


def test_with_one_output_the_quiet_profile_answers_presses_and_nothing_else():
    stage = Stage(ONE_OUTPUT, quiet=True)
    stage.speak(unsure("Left?"))
    stage.tap()
    stage.lose("microphone")
    stage.wait(10)
    assert not stage.opening and stage.said(tones=True) == ["confirm", "Left?", "tap-to-accept", "<Left?>"]


def test_the_record_is_announced_until_the_announcement_has_been_heard():
    stage = Stage(record=Record(enabled=True))
    stage.speak(sure("One."), settle=False)
    stage.until(lambda: "recording" in stage.said())
    stage.speak(sure("Two."), settle=False)
    assert not stage.all(do.Announced)
    stage.settle()
    stage.speak(sure("Three."))
    assert stage.said().count("recording") == 2 and len(stage.all(do.Announced)) == 1


def test_unattended_it_offers_languages_and_forgets_the_last_person():
    stage = Stage(ONE_OUTPUT, unattended=True, idle_s=60)
    stage.hold(1)
    stage.choose("<Mandarin?>")
    stage.answer(sure("I need help."))
    assert stage.said() == ["<Persian?>", "<Mandarin?>", "how-to-use", "introduction", "your-turn", "I need help."]
    stage.tap(3)
    stage.wait(120)
    assert "<Stop!>" not in stage.said() and isinstance(stage.log[-1], do.Forget)
    stage.tap()
    stage.choose("offer-language")
    stage.settle()
    stage.hold(0.7)
    assert stage.said()[-2:] == ["how-to-use", "nothing-to-repeat"]

import numpy as np
import pytest

from device_app.audio import HEARING_RATE_HZ, Audio
from device_app.check.by_ear import rival_doubts
from device_app.hear.recognizer import hear
from device_app.phrasebook import UserPhrase
from device_app.pipeline import Pipeline
from device_app.turn import Decision, Doubt, Route
from tests.rigs.speech import quiet, said, words


@pytest.fixture(scope="module")
def pipeline(pack):
    return Pipeline(pack)


def turn(pipeline, *parts, language="en"):
    return pipeline.translate_audio(Audio(np.concatenate(parts), HEARING_RATE_HZ), language)


def test_the_answer_worked_out_in_a_pause_is_dropped_when_more_speech_comes(pipeline, monkeypatch):
    monkeypatch.setattr("device_app.hear.listening._MAX_LAG_S", float("inf"))
    audio = np.concatenate(
        [quiet(0.3), said("Raise your left arm."), quiet(0.8), said("Does it hurt here?"), quiet(0.6)]
    )
    listening = pipeline.listen(7, "en")
    for chunk in np.array_split(audio, 200):
        listening.feed(chunk)
    assert listening.speech_started
    assert not listening.speaking
    live, from_file = listening.finish(), turn(pipeline, audio)
    assert (live.turn_id, live.transcript, live.candidates) == (7, from_file.transcript, from_file.candidates)
    assert {"left", "here"} <= set(words(live.transcript))


def test_a_cancelled_turn_leaves_nothing_behind(pipeline):
    listening = pipeline.listen(1, "en")
    listening.feed(said("Do not take the tablets."))
    listening.cancel()
    assert words(turn(pipeline, said("Thank you very much.")).transcript) == ["thank", "you", "very", "much"]


def test_speech_over_thirty_seconds_keeps_every_sentence(pipeline):
    things = "window", "passport", "brother", "hospital", "morning", "water", "children", "village", "doctor", "money"
    parts = [
        part
        for thing in things
        for part in (said(f"Now I would like to ask you some questions about the {thing}."), quiet(0.7))
    ]
    assert sum(map(len, parts)) > 32 * HEARING_RATE_HZ
    assert [word for word in words(turn(pipeline, *parts).transcript) if word in things] == list(things)


def test_a_misspelt_transcript_still_finds_its_phrase_by_sound(pipeline):
    hearing = hear(pipeline.recognizer("fa"), said("دست چپم درد می‌کند.", "fa", "dast-e chap-am dard mi-konad."))
    (garbled,) = hearing.force(["دس چبم دارد میکناد"])
    result = pipeline.route([type(hearing)(**vars(hearing) | {"best": garbled})], "fa")
    assert result.transcript == garbled.text
    assert result.best.route is Route.PHRASE
    assert {"left", "hurts"} <= set(words(result.best.translation.text))


@pytest.mark.parametrize(
    ("spoken", "listed"),
    [
        ("The ferry does not leave on Friday.", "The ferry does leave on Friday."),
        ("The ferry carries fifteen passengers.", "The ferry carries fifty passengers."),
        ("The ferry is on the left bank.", "The ferry is on the right bank."),
        ("The ferry is full of children today.", "The ferry is full today."),
    ],
)
def test_a_near_twin_in_the_phrasebook_is_not_spoken(pipeline, spoken, listed):
    book = pipeline.phrasebook.with_user_phrases([UserPhrase("twin", {"en": listed, "fa": "همزاد"})])
    hearings = [pipeline.judge(hear(pipeline.recognizer("en"), said(text)), "en") for text in (spoken, listed)]
    other, same = (pipeline.router_for(book).route([hearing], "en") for hearing in hearings)
    assert other.decision is not Decision.SPEAK or other.best.translation.text != "همزاد"
    assert same.best.translation.text == "همزاد"


def test_a_text_that_loses_to_its_opposite_is_doubted(pipeline):
    english = pipeline.phrasebook.languages["en"]
    hearing = hear(pipeline.recognizer("en"), said("Please show me your left hand."))
    right, wrong = hearing.force([hearing.best.text, hearing.best.text.replace("left", "right")])
    assert not rival_doubts(hearing, right, english.opposite_texts(right.text), english)
    assert "left" in rival_doubts(hearing, wrong, english.opposite_texts(wrong.text), english)[0].detail


def test_the_wrong_button_is_noticed(pipeline):
    result = turn(pipeline, said("Please tell me where you have been since yesterday morning."), language="fa")
    assert result.decision is Decision.REPHRASE
    assert Doubt.WRONG_LANGUAGE in {reason.doubt for reason in result.reasons}


def test_a_shouted_and_clipped_stop_is_spoken(pipeline):
    result = turn(pipeline, quiet(0.3), np.clip(4 * said("Stop!"), -1, 1), quiet(0.3))
    assert result.decision is Decision.SPEAK
    assert result.best.acts[0].phrase_id == "conversation/stop"


@pytest.mark.parametrize("language", ["en", "fa"])
def test_a_crowd_is_never_spoken(pipeline, language):
    random = np.random.default_rng(0)
    voices = [
        said(text)
        for text in ("Thank you very much.", "Raise your left arm.", "Does it hurt here?", "Do not take the tablets.")
    ]
    for seconds in 1, 3:
        crowd = sum(
            np.resize(np.roll(voice, random.integers(99_999)), seconds * HEARING_RATE_HZ) for voice in voices * 4
        )
        assert turn(pipeline, crowd / 30, language=language).decision is not Decision.SPEAK


def test_a_recognizer_that_gave_its_memory_back_hears_the_same(pipeline):
    question = said("Does it hurt here?")
    before = turn(pipeline, question)
    transformer = pipeline.recognizer("en")._transformer
    turn(pipeline, quiet(0.2), language="fa")
    assert not {"_encoder", "_decoder"} & vars(transformer).keys()
    assert turn(pipeline, question).candidates == before.candidates != ()

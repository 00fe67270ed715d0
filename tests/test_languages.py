"""The Iraqi and Mandarin packs, really installed. They hear with Whisper base, which converts far sooner than small."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from device_app.audio import HEARING_RATE_HZ, Audio, join
from device_app.hear.recognizer import hear
from device_app.packs.store import open_pack
from device_app.pipeline import Pipeline
from device_app.speak.spare_voice import spare_voice
from device_app.speak.voice import load_voice, say
from device_app.transcribe.transcriber import Transcriber
from device_app.turn import Clause, Context, Decision, Doubt, Hearing, Hypothesis, Reason, Route, Utterance
from tests.rigs.speech import said


@pytest.fixture(scope="module")
def packs(home, tmp_path_factory):
    """Each has a home of its own, so that the two are set up side by side."""
    folder, setups, opened = tmp_path_factory.mktemp("languages"), {}, {}
    for code, recognizer in ("acm", "whisper-base-ar"), ("zh", "whisper-base-zh"):
        shutil.copytree(home / "models", folder / code / "models", copy_function=os.link)
        shutil.copytree(home / "packs", folder / code / "packs")
        options = ["--reset", "--baseline", "--choose", recognizer, "--memory", "250"]
        setups[code] = subprocess.Popen(
            [Path(sys.executable).with_name("dragoman"), "setup", f"en-{code}", *options],
            env=os.environ | {"DRAGOMAN_HOME": str(folder / code), "DRAGOMAN_THREADS": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
    outputs = {code: setup.communicate()[0] for code, setup in setups.items()}
    for code, setup in setups.items():
        assert setup.returncode == 0, outputs[code]
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("DRAGOMAN_HOME", str(folder / code))
            opened[code] = open_pack(f"en-{code}")
    yield opened
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def iraqi(packs):
    return Pipeline(packs["acm"])


@pytest.fixture(scope="module")
def mandarin(packs):
    return Pipeline(packs["zh"])


def speech(pipeline, text, language):
    audio = join(list(pipeline.speech(language).stream(Utterance(language, (Clause(text),)))))
    return np.pad(audio.resampled(HEARING_RATE_HZ).samples, HEARING_RATE_HZ // 4)


def test_spoken_english_reaches_a_man_and_a_woman_in_iraqi(iraqi):
    audio = Audio(said("Where does it hurt?"), HEARING_RATE_HZ)
    results = [iraqi.translate_audio(audio, "en", Context(female_addressee=female)) for female in (False, True)]
    assert [(result.decision, result.best.translation.text) for result in results] == [
        (Decision.SPEAK, "وين يوجعك؟"),
        (Decision.SPEAK, "وين يوجعچ؟"),
    ]


def test_free_sentences_go_into_dialect_and_come_from_either_kind_of_arabic(iraqi):
    there = iraqi.translate_text("The driver cannot open the gate now.", "en").best
    assert there.route is Route.NEURAL
    assert {"يگدر", "هسه"} <= set(there.translation.text.strip(".").split())
    for text in "السايق ما يكدر يفتح الباب هسه", "السائق لا يستطيع أن يفتح الباب الآن":
        assert {"driver", "open"} <= set(iraqi.translate_text(text, "acm").best.translation.text.split())


def test_vowel_marks_and_iraqi_letters_cost_a_sentence_nothing_against_the_audio(iraqi):
    hearing = hear(iraqi.recognizer("acm"), speech(iraqi, "ما أگدر أمشي", "acm"))
    plain, iraqi_letters, vowelled = hearing.force(["ما أقدر أمشي", "ما أگدر أمشي", "مَا أَقْدَرُ أَمْشِي"])
    assert min(iraqi_letters.log_prob, vowelled.log_prob) >= plain.log_prob - 0.01
    assert iraqi_letters.text == "ما أگدر أمشي"


def test_a_mandarin_transcript_scores_the_same_when_it_is_forced(mandarin):
    hearing = hear(mandarin.recognizer("zh"), speech(mandarin, "今天天气很冷。", "zh"))
    assert hearing.force([hearing.best.text])[0].log_prob == pytest.approx(hearing.best.log_prob, abs=1)


def test_the_mandarin_recognizer_writes_english_only_when_it_translates(mandarin):
    # English speech, because Whisper base cannot follow espeak-ng's Mandarin well enough to translate it.
    hearing = hear(mandarin.recognizer("zh"), said("The weather is very cold today."))
    assert "weather" in hearing.english().text
    assert "weather" not in hearing.best.text


def test_a_mandarin_recording_is_written_in_one_script(packs, monkeypatch):
    heard = Hearing(Hypothesis("我哥哥在醫院工作"), 2.0, confidence=1.0)
    monkeypatch.setattr("device_app.transcribe.transcriber.hear_apart", lambda *_: heard)
    [sentence] = Transcriber(packs["zh"], "zh").sentences([said("Where does it hurt?")])
    assert sentence.transcript == "我哥哥在医院工作"


def test_whispers_own_translation_is_never_sure_and_is_checked(mandarin):
    heard = Hearing(Hypothesis("花园很漂亮"), confidence=1.0, english=lambda: Hypothesis("The garden is pretty."))
    result = mandarin.route([heard], "zh")
    assert (result.decision, result.best.translation.text) == (Decision.CONFIRM, "The garden is pretty.")
    assert [reason.doubt for reason in result.reasons] == [Doubt.UNSCORED]
    negated = replace(heard, english=lambda: Hypothesis("The garden is not pretty."))
    foreign = replace(heard, doubts=(Reason(Doubt.OTHER_LANGUAGE, "why"),))
    assert {mandarin.route([each], "zh").decision for each in (negated, foreign)} == {Decision.REPHRASE}


def test_kurdish_is_possibly_another_language(packs, mandarin):
    kurdish = load_voice(replace(packs["zh"].other.voice, options={"voice": "ku"}))
    result = mandarin.translate_audio(say(kurdish, "Birayê min li nexweşxaneyê kar dike û îro nehat malê"), "zh")
    assert result.decision is Decision.REPHRASE
    assert any("possibly another language" in reason.detail for reason in result.reasons)


@pytest.mark.parametrize(("worst", "decision"), [(-0.2, Decision.SPEAK), (-3.0, Decision.CONFIRM)])
def test_a_short_word_that_hardly_sounds_like_the_language_must_be_heard_clearly(mandarin, worst, decision):
    heard = Hearing(Hypothesis("谢谢", worst, 2, worst), 1.0, confidence=1.0, languages={"zh": 0.01, "tr": 0.6})
    assert mandarin.route([mandarin.judge(heard, "zh")], "zh").decision is decision


def test_switching_keeps_english_and_changes_the_other_side(packs):
    pipeline = Pipeline(packs["acm"])
    english = pipeline.recognizer("en"), pipeline.speech("en")
    # In one home, the two would share these folders.
    shared = {role: getattr(packs["acm"].english, role) for role in ("recognizer", "voice")}
    pipeline.switch(replace(packs["zh"], english=replace(packs["zh"].english, **shared)))
    pipeline.warm_up()
    assert (pipeline.recognizer("en"), pipeline.speech("en")) == english
    assert pipeline.translate_text("Thank you.", "en").best.translation.text.startswith("谢谢")


@pytest.mark.parametrize("code", ["acm", "zh"])
def test_the_spare_voice_is_one_that_espeak_has(packs, code):
    assert say(load_voice(spare_voice(packs[code].other)), "1 2 3").duration_s > 0.3

import json

import numpy as np
import pytest

from device_app.audio import HEARING_RATE_HZ
from device_app.backends import load_recognizer
from device_app.errors import PackError
from device_app.hear.vosk import extend_readings
from device_app.packs.pack import Model
from device_app.speak.voice import load_voice, say
from tests.rigs.vosk_model import SENTENCES, VOICE_OPTIONS, vosk_model


@pytest.fixture(scope="module")
def recognizer():
    return load_recognizer(Model("korean", "vosk", vosk_model(), {"grammar": [f"{text}!" for text in SENTENCES]}))


@pytest.fixture(scope="module")
def clips():
    voice = load_voice(Model("espeak", "espeak", vosk_model(), VOICE_OPTIONS))
    return {text: np.pad(say(voice, text).resampled(HEARING_RATE_HZ).samples, 3200) for text in SENTENCES}


def hear(recognizer, samples, block=320):
    for start in range(0, len(samples), block):
        recognizer.feed(samples[start : start + block])
    return recognizer.finish()


@pytest.mark.parametrize("block", [320, 10**6])
def test_hears_one_stretch_after_another_in_blocks_of_any_size(recognizer, clips, block):
    for text in SENTENCES:
        # A grammar lets a word come twice, and Kaldi adds random noise to the audio.
        assert set(hear(recognizer, clips[text], block).best.text.split()) == set(text.split())


def test_offers_alternatives_and_claims_no_scores(recognizer, clips):
    hearing = hear(recognizer, clips[SENTENCES[0]])
    assert hearing.alternatives(1) == [hearing.best]
    assert (hearing.confidence, hearing.force, hearing.best.log_prob) == (None, None, None)
    assert hearing.speech_s == len(clips[SENTENCES[0]]) / HEARING_RATE_HZ


def test_words_before_a_long_pause_are_kept(recognizer, clips):
    pause = np.zeros(3 * HEARING_RATE_HZ, np.float32)
    text = hear(recognizer, np.concatenate([clips[SENTENCES[0]], pause, clips[SENTENCES[1]]])).best.text
    assert text == " ".join(SENTENCES[:2])


def test_nothing_of_a_cancelled_stretch_comes_back(recognizer, clips):
    recognizer.feed(np.pad(clips[SENTENCES[0]], (0, 3 * HEARING_RATE_HZ)))
    recognizer.feed(clips[SENTENCES[2]])
    recognizer.cancel()
    assert recognizer.finish().best.text == ""
    assert hear(recognizer, np.zeros(HEARING_RATE_HZ, np.float32)).best.text == ""


def test_readings_combine_across_pauses_best_first():
    def result(**scores):
        return json.dumps({"alternatives": [{"text": f" {text}", "confidence": scores[text]} for text in scores]})

    readings = extend_readings(extend_readings({"": 0.0}, result(a=10, b=9)), result(c=20, d=15))
    assert list(extend_readings(readings, '{"text": ""}')) == ["a c", "b c", "a d", "b d"]


def test_a_missing_model_is_an_error_and_no_download(tmp_path):
    with pytest.raises(PackError, match="dragoman setup"):
        load_recognizer(Model("none", "vosk", tmp_path))

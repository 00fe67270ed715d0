import numpy as np
import pytest

from device_app.audio import HEARING_RATE_HZ
from device_app.hear.gate import SpeechGate, speech_in
from tests.rigs.speech import quiet, said

SENTENCE = "She fell on the stairs and hurt her shoulder."


def stretches(*parts):
    return speech_in(np.concatenate(parts))


def energy(samples):
    return np.square(samples, dtype=np.float64).sum()


def test_both_ends_are_trimmed_and_no_speech_is_lost(pack):
    speech = said(SENTENCE)
    (kept,) = stretches(quiet(3), speech, quiet(3))
    assert len(kept) < len(speech) + 0.8 * HEARING_RATE_HZ
    assert energy(kept) > 0.999 * energy(speech)


@pytest.mark.parametrize("seed", range(5))
def test_how_the_audio_is_chunked_makes_no_difference(pack, seed):
    audio = np.concatenate([quiet(0.5), said(SENTENCE), quiet(2), said("Stop.")])
    cuts = np.sort(np.random.default_rng(seed).integers(len(audio), size=60))
    gate = SpeechGate()
    pieces = [piece for chunk in np.split(audio, cuts) for piece in gate.feed(chunk)] + gate.flush()
    assert np.array_equal(np.concatenate([piece.samples for piece in pieces]), stretches(audio)[0])


@pytest.mark.parametrize("pause_s", [0, 0.7])
def test_long_speech_is_split_and_not_cut(pack, pause_s):
    sentence = said(SENTENCE)
    loud = np.flatnonzero(np.abs(sentence) > 0.05)
    audio = np.tile(np.concatenate([sentence[loud[0] : loud[-1]], quiet(pause_s)]), 30)
    found = stretches(audio)
    assert len(found) > 1
    assert max(map(len, found)) <= 12 * HEARING_RATE_HZ
    assert sum(map(energy, found)) == pytest.approx(energy(audio), rel=1e-3)


def test_noise_clicks_and_tones_do_not_pass():
    random = np.random.default_rng(0)
    times_s = np.arange(3 * HEARING_RATE_HZ) / HEARING_RATE_HZ
    hiss = random.normal(0, 0.2, len(times_s))
    rumble = np.convolve(hiss, np.ones(60) / 12, "same")
    clicks = (random.random(len(times_s)) < 3e-4) * 0.9
    for sound in 0 * hiss, hiss, rumble, clicks, 0.5 * np.sin(2 * np.pi * 880 * times_s):
        assert stretches(sound.astype(np.float32)) == []

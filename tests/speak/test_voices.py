import json
import shutil
import subprocess
import sys
import threading
from dataclasses import replace

import numpy as np
import pytest

from device_app.audio import Audio, join
from device_app.errors import PackError
from device_app.packs.pack import Model
from device_app.speak import espeak_library
from device_app.speak.levels import amplified, speech_gain, trimmed
from device_app.speak.piper import prepare_voice
from device_app.speak.sentence import Sentence
from device_app.speak.voice import load_voice, say

TEXT = "Please show me where it hurts"


def espeak(voice="en"):
    return load_voice(Model("espeak", "espeak", None, {"voice": voice}))


@pytest.fixture(scope="module")
def piper(pack):
    assert pack.english.voice.backend == "piper"
    return load_voice(pack.english.voice)


@pytest.fixture(params=["espeak", "piper"])
def voice(request):
    return espeak() if request.param == "espeak" else request.getfixturevalue("piper")


def test_speech_starts_at_once_and_has_the_common_loudness(voice):
    audio = say(voice, TEXT)
    assert 1 < audio.duration_s < 3
    assert np.abs(audio.samples[: audio.rate_hz // 50]).max() > 0.003
    assert 0.7 < speech_gain(audio) < 1.4
    assert np.abs(audio.samples).max() <= 1


def test_a_lower_speed_takes_longer(voice):
    assert say(voice, TEXT, 0.6).duration_s > 1.25 * say(voice, TEXT).duration_s


def test_piper_gives_its_first_syllables_before_the_rest(piper):
    chunks = list(piper.stream(Sentence((TEXT,))))
    assert len(chunks) >= 3
    assert chunks[0].duration_s < 0.3


def test_vocoder_windows_join_into_the_whole_sentence(piper):
    latent = np.random.default_rng(1).standard_normal((1, 192, 150), np.float32)
    np.testing.assert_allclose(np.concatenate(list(piper._windows(latent))), piper._vocode(latent).ravel(), atol=1e-4)


@pytest.mark.parametrize("markup", ["[[h@l'oU]]", "[ [h@l'oU] ]", "[[[h@l'oU]]]"])
def test_text_is_never_read_as_phonemes(markup):
    assert say(espeak(), markup).duration_s > 1.5 * say(espeak(), "hello").duration_s
    assert "həl" not in espeak_library.text_to_ipa(markup, "en")


@pytest.mark.parametrize("command", ["\x010A", '<prosody volume="0">', "\x00", "-w", "\ud800"])
def test_text_cannot_silence_or_cut_the_voice(command):
    audio = say(espeak(), f"{command} {TEXT}")
    assert audio.duration_s > 0.9 * say(espeak(), TEXT).duration_s
    assert np.abs(audio.samples[-audio.rate_hz // 2 :]).max() > 0.1


def test_two_languages_on_two_threads_keep_their_voices():
    expected = {voice: espeak_library.text_to_ipa("12", voice) for voice in ("en", "fa")}
    found = {voice: set() for voice in expected}

    def read(voice):
        found[voice].update(espeak_library.text_to_ipa("12", voice) for _ in range(20))

    threads = [threading.Thread(target=read, args=[voice]) for voice in expected]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    assert found == {voice: {ipa} for voice, ipa in expected.items()}
    assert expected["en"] != expected["fa"]


def test_espeak_works_from_a_deep_folder(tmp_path):
    deep = tmp_path / ("d" * 120) / ("e" * 120)
    deep.mkdir(parents=True)
    program = f"""
import espeakng_loader, os
os.symlink(espeakng_loader.get_data_path(), "{deep}/espeak-ng-data")
espeakng_loader.get_data_path = lambda: "{deep}/espeak-ng-data"
from device_app.speak.espeak_library import text_to_ipa
assert text_to_ipa("two", "en") == "tˈuː"
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_an_unknown_espeak_voice_is_named():
    with pytest.raises(PackError, match="no voice 'zz'"):
        espeak("zz")


def test_a_damaged_piper_voice_is_named(tmp_path):
    with pytest.raises(PackError, match="no Piper voice"):
        prepare_voice(tmp_path, tmp_path / "out")
    (tmp_path / "v.onnx").write_bytes(b"<html>")
    (tmp_path / "v.onnx.json").write_text("{}")
    with pytest.raises(PackError, match=r"v\.onnx\.json is not"):
        prepare_voice(tmp_path, tmp_path / "out")
    config = {
        "audio": {"sample_rate": 22050},
        "espeak": {"voice": "en"},
        "inference": {"noise_scale": 1, "length_scale": 1, "noise_w": 1},
        "phoneme_id_map": {"_": [0], "^": [1], "$": [2]},
    }
    (tmp_path / "v.onnx.json").write_text(json.dumps(config))
    with pytest.raises(PackError, match=r"v\.onnx is damaged"):
        prepare_voice(tmp_path, tmp_path / "out")


def test_a_voice_of_another_format_is_refused(pack, tmp_path):
    path = shutil.copy(pack.english.voice.folder / "voice.json", tmp_path / "voice.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 99}))
    with pytest.raises(PackError, match="another version"):
        load_voice(replace(pack.english.voice, folder=tmp_path))


@pytest.mark.parametrize("seed", range(10))
def test_trimming_keeps_inner_pauses_however_the_stream_is_cut(seed):
    sound, pause = np.full(300, 0.5, np.float32), np.zeros(900, np.float32)
    samples = np.concatenate([pause, sound, pause, sound, pause])
    cuts = np.sort(np.random.default_rng(seed).integers(0, len(samples), 6))
    kept = join(list(trimmed(Audio(chunk, 1000) for chunk in np.split(samples, cuts)))).samples
    np.testing.assert_array_equal(np.trim_zeros(kept), np.trim_zeros(samples))
    assert len(kept) <= 1500 + 20


def test_loud_peaks_are_rounded_not_clipped():
    samples = amplified(Audio(np.linspace(-0.6, 0.6, 100, dtype=np.float32), 1000), 2).samples
    assert np.abs(samples).max() < 1
    assert (np.diff(samples) > 0).all()

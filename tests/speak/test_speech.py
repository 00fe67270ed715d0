import shutil
from dataclasses import replace

import numpy as np
import pytest

from device_app.audio import Audio, join
from device_app.backends import load_recognizer
from device_app.errors import InputError
from device_app.speak.cache import RecentSpeech, build_cache
from device_app.speak.levels import speech_gain
from device_app.speak.recordings import Recordings, cleaned
from device_app.speak.sentence import Sentence
from device_app.speak.speech import Speech
from device_app.turn import Clause, Utterance

STOP = Clause("ایست!", "ist!")


def spoken(speech, *clauses, speed=1.0):
    return join(list(speech.stream(Utterance("", clauses), speed)))


def tone(seconds, hz=440):
    return Audio((0.2 * np.sin(np.arange(round(seconds * 16000)) * 2 * np.pi * hz / 16000)).astype(np.float32), 16000)


@pytest.fixture(scope="module")
def user_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("user")


@pytest.fixture(scope="module")
def persian(pack, user_folder):
    return Speech(pack.other, user_folder, None)


@pytest.fixture
def recordings(user_folder):
    yield Recordings(user_folder, "fa")
    for folder in user_folder.iterdir():
        shutil.rmtree(folder)


@pytest.fixture(scope="module")
def english(pack):
    return Speech(pack.english, None, None)


def test_english_is_understood(pack, english):
    recognizer = load_recognizer(pack.english.recognizer)
    recognizer.feed(np.pad(spoken(english, Clause("Do not drink the water.")).resampled(16000).samples, 3200))
    assert "not drink the water" in recognizer.finish().best.text.lower()


def test_clauses_are_parted_by_a_pause(persian):
    one = spoken(persian, STOP).duration_s
    assert 0.2 < spoken(persian, STOP, STOP).duration_s - 2 * one < 0.5


def test_a_long_text_is_spoken_to_its_end(persian):
    one = spoken(persian, Clause("", "bimârestân " * 5)).duration_s
    assert 0.8 < spoken(persian, Clause("", "bimârestân " * 100)).duration_s / (20 * one) < 1.2


def test_text_with_no_words_is_silent(persian):
    assert spoken(persian, Clause("…؟"), Clause("")).duration_s == 0


def test_a_repeat_is_the_same_sound_and_an_interrupted_one_is_not_kept(english):
    clause = Clause("Come back tomorrow with your papers.")
    next(english.stream(Utterance("en", (clause,))))
    first = spoken(english, clause)
    assert first.duration_s > 1
    np.testing.assert_array_equal(spoken(english, clause).samples, first.samples)
    assert spoken(english, clause, speed=0.7).duration_s > first.duration_s


def test_the_least_recently_used_speech_is_forgotten():
    recent, (a, b, c) = RecentSpeech(2 * tone(1).samples.nbytes), (Sentence((word,)) for word in "abc")
    recent.put(a, 1, tone(1))
    recent.put(b, 1, tone(1))
    recent.get(a, 1)
    recent.put(c, 1, tone(1))
    assert [bool(recent.get(sentence, 1)) for sentence in (a, b, c)] == [True, False, True]


def test_only_shipped_text_is_cached_on_disk_and_only_changes_are_rendered(pack, tmp_path):
    text, cache = tmp_path / "en", tmp_path / "cache"
    text.mkdir()
    small = replace(pack, english=replace(pack.english, folder=text), cache_folder=cache)

    def files():
        return {path: path.stat().st_mtime_ns for path in cache.rglob("*.flac")}

    (text / "prompts.tsv").write_text("id\ttext\nready\tReady.\nwait\tWait.\n")
    build_cache(small, budget_s=0)
    assert not files()
    build_cache(small, budget_s=600)
    before = files()
    (text / "prompts.tsv").write_text("id\ttext\nready\tReady.\nwait\tHold on.\n")
    build_cache(small, budget_s=600)
    after = files()
    assert (len(before), len(after), len(before.items() & after.items())) == (2, 2, 1)

    speech = Speech(small.english, tmp_path / "user", cache)
    assert len(list(speech.stream(Utterance("en", (Clause("Hold on."),))))) == 1
    spoken(speech, Clause("My name is secret."))
    assert files() == after
    for path in after:
        path.write_bytes(b"damaged")
    assert spoken(speech, Clause("Ready.")).duration_s > 0.2


def test_a_recording_plays_at_once_and_only_for_its_own_text(persian, recordings):
    synthetic = spoken(persian, STOP).duration_s
    recordings.save(STOP.text, tone(2))
    np.testing.assert_allclose(spoken(persian, STOP).samples, tone(2).samples, atol=1e-3)
    assert spoken(persian, Clause("ایست؟", "ist?")).duration_s < 1
    path = recordings.path(STOP.text)
    path.write_bytes(path.read_bytes()[:20000])
    assert spoken(persian, STOP).duration_s == synthetic


def test_parts_are_joined_only_when_they_say_all_of_the_clause(persian, recordings):
    for part, hz in [("do", 300), ("adad ghors", 500), ("masraf kon-id", 700)]:
        recordings.save(part, tone(0.1, hz), part=True)
    expected = join([tone(0.1, hz) for hz in (300, 500, 700)])
    joined = spoken(persian, Clause("۲ عدد قرص مصرف کنید.", "2 adad ghors masraf kon-id."))
    np.testing.assert_allclose(joined.samples, expected.samples, atol=1e-3)
    for other in ("3 adad ghors masraf kon-id.", "2 adad ghors masraf na-konid.", "2 adad ghors masraf kon-id?"):
        assert spoken(persian, Clause("other", other)).duration_s > 1


def test_a_take_loses_its_noise_and_clicks_and_gains_level():
    samples = np.random.default_rng(0).normal(0, 0.001, 48000).astype(np.float32)
    samples[1000:1100] += 0.5
    with pytest.raises(InputError, match="No speech"):
        cleaned(Audio(samples, 16000))
    samples[16000:32000] += tone(1).samples / 10
    take = cleaned(Audio(samples, 16000))
    assert 1 < take.duration_s < 1.35
    assert speech_gain(take) == pytest.approx(1, abs=0.05)

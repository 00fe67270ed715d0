"""One contract for microphones and one for outputs, on PortAudio, on a pinned stream and on the simulators."""

import ctypes
import threading
import time
from contextlib import closing

import numpy as np
import pytest

from hw.events import Captured, DeviceLost, DeviceReady, Outcome, PlaybackEnded
from hw.levels import InputProblem
from hw.simulators import SimulatedMicrophone, SimulatedOutput
from hw.sound.microphone import DeviceMicrophone
from hw.sound.output import DeviceOutput
from hw.sound.supervisor import list_sound_devices
from tests.rigs.signals import pitch_hz, roughness, sine, sounding
from tests.rigs.sound_card import RATE_HZ
from tests.rigs.waiting import Events, wait_until


def hold_the_gil(seconds):
    ctypes.PyDLL(None).usleep(round(seconds * 1e6))


def captured(events, tag):
    now_s = time.monotonic()
    wait_until(lambda: any(piece.end_s > now_s + 0.1 for piece in events.of(Captured, tag=tag)))
    return np.concatenate([piece.samples for piece in events.of(Captured, tag=tag)])


@pytest.fixture
def events():
    return Events()


@pytest.fixture
def open_output(sound_card, events):
    opened = []

    def open_one(device, **options):
        opened.append(DeviceOutput(device, device, events, **options))
        events.next(DeviceReady, device=device)
        return opened[-1]

    yield open_one
    for output in opened:
        output.close()


@pytest.mark.parametrize("device", ["rig_mic", "mic.monitor"])
def test_a_microphone_gives_unbroken_16_khz_from_before_it_was_started(sound_card, events, device):
    with closing(DeviceMicrophone("mic", device, events)) as microphone:
        events.next(DeviceReady)
        pressed_s = time.monotonic()
        voice = threading.Thread(target=sound_card.say, args=(sine(440, 1, 22_050), 22_050))
        voice.start()
        wait_until(lambda: microphone.level > 0.8)
        hold_the_gil(0.3)
        microphone.start(7, pressed_s)
        voice.join()
        heard = sounding(captured(events, 7))
        assert microphone.stop() is None
    assert heard.dtype == np.float32
    assert len(heard) == pytest.approx(16_000, abs=50)
    assert roughness(heard, 440, 16_000) < 0.02


@pytest.mark.parametrize("rate_hz", [8_000, 16_000, 44_100, 96_000])
def test_a_recording_starts_at_the_moment_asked_for(events, rate_hz):
    microphone = SimulatedMicrophone("mic", events, lambda: 100.0)
    microphone.hear(np.concatenate([sine(300, 4, rate_hz), sine(900, 0.5, rate_hz)]), rate_hz)
    microphone.start(1, 99.5)
    pieces = events.of(Captured)
    heard = np.concatenate([piece.samples for piece in pieces])
    assert roughness(heard, 900, 16_000) < 0.02
    assert 99.5 + len(heard) / 16_000 == pytest.approx(pieces[-1].end_s, abs=0.002)
    microphone.start(2, 0)
    assert sum(len(piece.samples) for piece in events.of(Captured, tag=2)) == pytest.approx(3 * 16_000, rel=0.05)


@pytest.mark.parametrize(
    ("gain", "problem"), [(0, InputProblem.MUTED), (0.004, InputProblem.QUIET), (0.3, None), (3, InputProblem.CLIPPED)]
)
def test_bad_input_is_named(events, gain, problem):
    microphone = SimulatedMicrophone("mic", events)
    microphone.start(1, 0)
    microphone.hear(np.clip(sine(200, 0.5, 48_000, gain), -1, 1), 48_000)
    assert microphone.stop() is problem


def test_two_microphones_hear_apart_and_a_muted_one_says_so(sound_card, events):
    with (
        closing(DeviceMicrophone("first", None, events)) as first,
        closing(DeviceMicrophone("second", "RIG_MIC2", events)) as second,
    ):
        wait_until(lambda: first.available and second.available)
        first.start(1, time.monotonic())
        second.start(2, time.monotonic())
        sound_card.say(sine(600, 0.3, 16_000), 16_000, "mic2")
        assert pitch_hz(captured(events, 2), 16_000) == pytest.approx(600, abs=5)
        assert (first.stop(), second.stop()) == (InputProblem.MUTED, None)


@pytest.mark.parametrize("device", ["rig_speaker", "speaker"])
def test_streamed_chunks_play_unbroken_while_the_gil_is_held(sound_card, events, open_output, device):
    output = open_output(device)
    with sound_card.record("speaker") as recording:
        playback = output.begin(5)
        for index, chunk in enumerate(np.array_split(sine(440, 1.2, 22_050), 40)):
            assert playback.write(chunk, 22_050)
            if index in (2, 20):
                time.sleep(0.01)
                hold_the_gil(0.3)
        playback.finish()
        ended = events.next(PlaybackEnded)
        assert len(sounding(recording.samples())) > 1.1 * RATE_HZ, "the end was reported too soon"
    assert (ended.tag, ended.outcome, ended.played_s) == (5, Outcome.FINISHED, pytest.approx(1.2, abs=0.001))
    heard = sounding(recording.samples())
    assert len(heard) == pytest.approx(1.2 * RATE_HZ, abs=100)
    assert roughness(heard, 440, RATE_HZ) < 0.02


def test_two_outputs_sound_apart_each_at_its_volume(sound_card, events, open_output):
    speaker, headset = open_output("rig_speaker"), open_output("rig_headset", volume=0.5, private=True)
    with sound_card.record("speaker") as loud, sound_card.record("headset") as private:
        speaker.play(1, sine(1000, 0.3, 16_000), 16_000)
        headset.play(2, sine(440, 0.3, 48_000), 48_000)
        wait_until(lambda: len(events.of(PlaybackEnded)) == 2)
    for recording, pitch, peak in ((loud, 1000, 0.5), (private, 440, 0.125)):
        assert roughness(sounding(recording.samples()), pitch, RATE_HZ) < 0.02
        assert recording.samples().max() == pytest.approx(peak, rel=0.1)


@pytest.fixture(params=["rig_speaker", "speaker", "simulated"])
def any_output(request, events):
    """An output, with a way to let it play and a way to pull it out."""
    if request.param == "simulated":
        output = SimulatedOutput("out", events)
        return output, output.advance, output.unplug
    output = request.getfixturevalue("open_output")(request.param)
    return output, lambda seconds: None, request.getfixturevalue("sound_card").kill


def test_every_playback_ends_once_and_in_order(events, any_output):
    output, let_play, pull_out = any_output
    first = output.begin(1)
    output.play(2, sine(440, 0.05, 8_000), 8_000)
    output.begin(3).finish()
    output.play(4, sine(440, 30, 8_000), 8_000)
    unfinished = output.begin(5)
    first.write(sine(440, 0.05, 16_000), 16_000)
    first.write(sine(440, 0.05, 44_100), 44_100)
    first.finish()
    let_play(0.2)
    events.next(PlaybackEnded, tag=3)
    output.stop()
    assert not unfinished.write(sine(440, 1, 8_000), 8_000)
    events.next(PlaybackEnded, tag=5)
    output.play(6, sine(440, 30, 8_000), 8_000)
    pull_out()
    events.next(PlaybackEnded, tag=6)
    assert not output.available
    assert not output.begin(7).write(sine(440, 1, 8_000), 8_000)
    endings = events.of(PlaybackEnded)
    assert [ending.tag for ending in endings] == [1, 2, 3, 4, 5, 6, 7]
    assert [ending.outcome for ending in endings] == ["finished"] * 3 + ["stopped"] * 2 + ["lost"] * 2
    assert [ending.played_s for ending in endings[:3]] == pytest.approx([0.1, 0.05, 0], abs=0.001)
    assert events.all.index(events.next(DeviceLost)) < events.all.index(endings[5])


def test_stop_silences_the_device_and_says_how_much_was_heard(sound_card, events, open_output):
    output = open_output("rig_speaker")
    with sound_card.record("speaker") as recording:
        output.play(1, sine(440, 60, 8_000), 8_000)
        wait_until(lambda: len(sounding(recording.samples())))
        output.stop()
        ended = events.next(PlaybackEnded)
    assert ended.played_s < 30
    assert len(sounding(recording.samples())) / RATE_HZ == pytest.approx(ended.played_s, abs=0.02)


def test_private_sound_is_not_rescued_to_the_loudspeaker(sound_card, events, open_output):
    headset, ordinary = open_output("rig_headset", private=True), open_output("rig_headset")
    with sound_card.record("speaker") as recording:
        headset.play(1, sine(440, 30, 8_000), 8_000)
        with sound_card.record("headset") as private:
            wait_until(lambda: len(sounding(private.samples())))
        sound_card.unplug("headset")
        assert events.next(PlaybackEnded).outcome is Outcome.LOST
        recording.catch_up()
        assert not recording.samples().any()
        # The server does rescue a stream that is not private.
        ordinary.play(2, sine(440, 0.1, 8_000), 8_000)
        wait_until(lambda: recording.samples().any())
    sound_card.plug_in("headset")
    events.next(DeviceReady)
    with sound_card.record("headset") as private:
        headset.play(3, sine(700, 0.2, 8_000), 8_000)
        events.next(PlaybackEnded, tag=3)
    assert roughness(sounding(private.samples()), 700, RATE_HZ) < 0.02


def test_the_default_device_is_never_private(sound_card, events):
    with closing(DeviceOutput("headset", "default", events, private=True)):
        assert "not private" in events.next(DeviceLost).reason


@pytest.mark.parametrize("fault", ["stall", "freeze", "restart", "suspend"])
def test_a_fault_is_reported_once_and_the_devices_come_back(sound_card, events, open_output, monkeypatch, fault):
    cause, cure = {
        "stall": [lambda on=on: [sound_card.stall(name, on) for name in ("mic", "speaker")] for on in (True, False)],
        "freeze": (sound_card.freeze, sound_card.thaw),
        "restart": (sound_card.kill, sound_card.start),
        "suspend": (lambda: monkeypatch.setattr("hw.sound.supervisor.asleep_s", lambda: 1e9), lambda: None),
    }[fault]
    with closing(DeviceMicrophone("mic", "rig_mic", events)) as microphone:
        output = open_output("rig_speaker")
        events.next(DeviceReady, device="mic")
        output.play(1, sine(440, 60, 8_000), 8_000)
        cause()
        assert events.next(PlaybackEnded).outcome is Outcome.LOST
        events.next(DeviceLost, device="mic")
        cure()
        events.next(DeviceReady, device="mic")
        events.next(DeviceReady, device="rig_speaker")
        output.play(2, sine(440, 0.05, 8_000), 8_000)
        microphone.start(3, time.monotonic())
        assert events.next(PlaybackEnded).outcome is Outcome.FINISHED
        events.next(Captured)
    assert len(events.of(DeviceLost)) == 2


def test_closing_does_not_wait_for_a_frozen_server(sound_card, events, open_output):
    output = open_output("rig_speaker")
    output.play(1, sine(440, 60, 8_000), 8_000)
    sound_card.freeze()
    output.close()
    assert events.next(PlaybackEnded).tag == 1
    wait_until(lambda: not any(thread.name == "rig_speaker" for thread in threading.enumerate()))


def test_a_device_that_is_absent_at_first_is_found_later(sound_card, events):
    sound_card.unplug("headset")
    assert "headset" not in list_sound_devices().outputs
    with closing(DeviceOutput("headset", "rig_headset", events, private=True)):
        assert events.next(DeviceLost).reason.startswith("'rig_headset': it is not connected")
        sound_card.plug_in("headset")
        events.next(DeviceReady)
    devices = list_sound_devices()
    assert {"headset", "rig_headset"} <= set(devices.outputs)
    assert devices.microphones == ["rig_mic", "rig_mic2"]


def test_a_crash_in_portaudio_is_only_a_lost_device(sound_card, events):
    (sound_card.folder / "asound.conf").write_text("pcm.only { type pulse; device speaker }\nnonsense {")
    with closing(DeviceOutput("speaker", None, events)):
        assert events.next(DeviceLost).reason.startswith("the default device: ")

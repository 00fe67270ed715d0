import json
import os
import shutil
import subprocess
import threading
from contextlib import closing
from itertools import islice

import pytest

from device_app.cli import main
from device_app.config import Config, SerialButton, load_config
from device_app.doctor import hardware, learn
from device_app.doctor.models import WarningTrial, check_packs, try_warning
from device_app.errors import InputError
from device_app.packs.record import write_receipt
from device_app.packs.store import open_pack
from device_app.pipeline import Pipeline
from tests.rigs.screen import Screen
from tests.rigs.serial_port import SerialPort
from tests.rigs.signals import sine, sounding
from tests.rigs.sound_card import RATE_HZ


@pytest.fixture
def doctor(tmp_path, capsys):
    def run(*options, config=""):
        (tmp_path / "config.toml").write_text(config)
        status = main(["doctor", "--json", "--config", str(tmp_path / "config.toml"), *options])
        answer = json.loads(capsys.readouterr().out)
        assert status == (not answer["passed"])
        return status, {check["check"]: f"{check['status']} {check['detail']}" for check in answer["checks"]}

    return run


def test_a_healthy_device_passes_aloud(home, sound_card, doctor):
    with sound_card.record("speaker") as speaker, sound_card.record("headset") as headset:
        status, checks = doctor(config="quiet = true\n[sound]\nheadset = 'rig_headset'\n")
    assert status == 0, checks
    assert sum(detail.startswith("pass whisper") for detail in checks.values()) == 2
    assert checks["en-fa phrases"].startswith("pass")
    assert checks["microphone"].startswith("warn it gives no signal")
    assert not speaker.samples().any(), "the quiet profile keeps the loudspeaker silent"
    recognizer = Pipeline(open_pack("en-fa")).recognizer("en")
    recognizer.feed(sounding(headset.samples(16_000)))
    assert "test" in recognizer.finish().best.text.lower()


def test_missing_parts_fail_aloud(sound_card, doctor, monkeypatch):
    monkeypatch.setattr(hardware, "_SECOND_CHANCE_S", 0)
    config = "pairs = ['en-zz']\n[sound]\nmicrophone = 'x'\n[buttons.operator]\ndriver='evdev'\ndevice='y'\ncode=1"
    monkeypatch.setattr("device_app.cli.doctor._spoken", lambda verdict: verdicts.append(verdict))
    verdicts = []
    with sound_card.record("speaker") as speaker:
        status, checks = doctor(config=config)
    assert status == 1
    assert checks["microphone"].startswith("fail 'x': it is not connected")
    assert verdicts == ["The self-test failed: en-zz files, microphone, operator button."]
    assert len(sounding(speaker.samples())) > 0.6 * RATE_HZ


def test_a_warning_that_is_no_phrase_fails(home):
    with pytest.raises(InputError, match="is not a phrase"):
        try_warning(WarningTrial("en-fa", "Mind the giraffe"))


def test_a_bad_config_is_a_finding(doctor):
    status, checks = doctor("--silent", config="colour = 1")
    assert status == 1
    assert "unknown key 'colour'" in checks["config"]


def test_a_damaged_model_fails_by_its_checksum_and_by_being_run(home, doctor, tmp_path, monkeypatch):
    copy = tmp_path / "home"
    shutil.copytree(home, copy, copy_function=os.link)
    monkeypatch.setenv("DRAGOMAN_HOME", str(copy))
    voice = open_pack("en-fa").english.voice
    for weights in list(voice.folder.glob("*.onnx")):
        weights.unlink()
        weights.write_bytes(b"not a model")
    status, checks = doctor("--only", "models")
    assert status == 1
    assert ".onnx is damaged" in checks["en-fa files"]
    (voice.folder / "checksums.json").unlink()
    write_receipt(voice.folder)
    assert any(
        voice.name in finding.detail and finding.status == "fail" for finding in islice(check_packs(Config()), 2)
    )


@pytest.fixture
def port(tmp_path):
    port = SerialPort(tmp_path / "port")
    port.plug_in()
    yield port
    port.unplug()


def test_one_button_is_learnt_and_the_other_settings_stay(sound_card, doctor, port, tmp_path, monkeypatch):
    def obey(request):
        if request.startswith("Hold"):
            presses.append(threading.Timer(0.5, port.send, [b"0"]))
            port.send(b"1")
        else:
            presses.append(threading.Timer(0, sound_card.say, [sine(300, 1, 16_000), 16_000]))
        presses[-1].start()

    presses = []
    monkeypatch.setattr("device_app.cli.doctor._ask", obey)
    monkeypatch.setattr(hardware, "_SENTENCE_S", 1.5)
    options = ["--only", "hardware", "--silent", "--loudspeaker", "rig_speaker", "--port", str(port.path), "--learn"]
    status, checks = doctor(*options, config="# ours\nidle_s = 9\n[timings]\nhold_s = 0.1\n")
    presses[-1].join()
    assert (status, checks["microphone"]) == (0, "pass it hears"), checks
    config = load_config(tmp_path / "config.toml")
    assert config.buttons.by_role() == {"operator": SerialButton(str(port.path), "data")}
    assert (config.layout, config.idle_s, config.sound.loudspeaker) == ("one-button", 9, "rig_speaker")


def test_a_button_that_only_clicks_gets_the_toggle_layout(port):
    changes = learn.learn_buttons(Config(), ["operator"], str(port.path), lambda request: port.send(b"10"))
    assert (changes["layout"], changes["buttons.operator"]["clicks"]) == ("toggle", True)


def test_a_key_is_learnt_where_no_input_device_can_be_read(monkeypatch):
    def hold(request):
        holds.append(subprocess.Popen(["xdotool", "keydown", "F8", "sleep", "0.6", "keyup", "F8"]))

    holds = []
    with closing(Screen()) as screen:
        monkeypatch.setenv("DISPLAY", screen.name)
        monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
        monkeypatch.setattr(learn, "input_devices", list)
        assert learn.learn_buttons(Config(), ["warning"], None, hold)["buttons.warning"]["key"] == "f8"
        holds[-1].wait()


def test_learning_gives_up_when_nobody_presses(doctor, port, tmp_path, monkeypatch):
    monkeypatch.setattr(learn, "PATIENCE_S", 0.05)
    status, checks = doctor("--port", str(port.path), "--learn", config="quiet = true\n")
    assert status == 1
    assert "No button was pressed" in checks["config"]
    assert (tmp_path / "config.toml").read_text() == "quiet = true\n"

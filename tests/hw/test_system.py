"""Tones, the battery and systemd's notifications."""

import os
import socket
from itertools import combinations

import numpy as np
import pytest

from device_app.audio import Audio
from device_app.hear.gate import SpeechGate
from hw.interfaces import Charge
from hw.power import SysfsBattery
from hw.systemd import ServiceNotifier
from hw.tones import TONE_RATE_HZ, Tone, tone
from tests.rigs.signals import pitch_hz


@pytest.mark.parametrize("which", Tone)
@pytest.mark.parametrize("gain", [0.05, 1, 3])
def test_no_tone_is_taken_for_speech(which, gain):
    sound = np.pad(Audio(tone(which) * np.float32(gain), TONE_RATE_HZ).resampled(16_000).samples, 8_000)
    for noise in (0, 0.003):
        gate = SpeechGate()
        gate.feed((sound + np.random.default_rng(0).normal(0, noise, len(sound))).astype(np.float32))
        gate.flush()
        assert not gate.speech_started


def test_any_two_tones_differ_in_length_or_by_three_semitones():
    for first, second in combinations(map(tone, Tone), 2):
        pitches = [pitch_hz(samples[:1200], TONE_RATE_HZ) for samples in (first, second)]
        assert abs(np.log2(len(first) / len(second))) > 0.4 or abs(np.log2(pitches[0] / pitches[1])) > 3 / 12


MAINS = {"type": "Mains", "online": 1}
HEADSET = {"type": "Battery", "scope": "Device", "capacity": 3}


def battery(status="Discharging", **files):
    return {"type": "Battery", "status": status, **files}


@pytest.mark.parametrize(
    ("supplies", "charge"),
    [
        ([], None),
        ([MAINS, HEADSET], None),
        ([battery(capacity="")], None),
        ([battery(capacity=40), HEADSET, battery(present=0, capacity=0)], Charge(40, False)),
        ([battery(energy_now=0, energy_full=20), battery("Unknown", energy_now=60, energy_full=60)], Charge(75, False)),
        ([battery("Charging", charge_now=51, charge_full=50)], Charge(100, True)),
        ([battery("Not charging", capacity=80, energy_now=0, energy_full=0), MAINS], Charge(80, True)),
        ([battery(capacity=9), MAINS], Charge(9, False)),
    ],
)
def test_battery(tmp_path, supplies, charge):
    for index, files in enumerate(supplies):
        (tmp_path / str(index)).mkdir()
        for name, value in files.items():
            (tmp_path / str(index) / name).write_text(f"{value}\n")
    assert SysfsBattery(tmp_path).read() == charge


def test_systemd_hears_of_readiness_and_is_not_flooded_with_progress(monkeypatch):
    name = f"dragoman-test-{os.getpid()}"
    monkeypatch.setenv("NOTIFY_SOCKET", f"@{name}")
    monkeypatch.setenv("WATCHDOG_USEC", "600000000")
    notifier = ServiceNotifier()
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0{name}")
        notifier.ready()
        notifier.progress()
        notifier.progress()
        notifier.stopping()
        assert [systemd.recv(99) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"STOPPING=1"]
    notifier.stopping()

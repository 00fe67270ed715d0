"""Short signals, told apart by rhythm and contour as well as pitch.

They are pure sine notes, with none of the harmonics of a voice, so a speech gate lets them pass unheeded.
"""

from enum import StrEnum
from functools import cache

import numpy as np

from hw.events import Samples

TONE_RATE_HZ = 48_000
_AMPLITUDE = 0.3
_FADE_S = 0.008


class Tone(StrEnum):
    START = "start"
    STOP = "stop"
    LISTENING = "listening"
    WORKING = "working"
    UNSURE = "unsure"
    FAILED = "failed"
    HEADSET_LOST = "headset-lost"
    TICK = "tick"


# Pitch in hertz (0 is a rest) and length in milliseconds.
_NOTES = {
    Tone.START: ((1320, 40), (1760, 40)),
    Tone.STOP: ((1760, 40), (1320, 40)),
    Tone.LISTENING: ((1047, 70), (1319, 70), (1568, 120)),
    Tone.WORKING: ((880, 30), (0, 120), (880, 30)),
    Tone.UNSURE: ((1175, 110), (988, 110), (0, 40), (1397, 200)),
    Tone.FAILED: ((784, 180), (0, 50), (587, 400)),
    Tone.HEADSET_LOST: ((2093, 90), (1480, 90), (0, 60)) * 3,
    Tone.TICK: ((2349, 25),),
}


@cache
def tone(which: Tone) -> Samples:
    """At `TONE_RATE_HZ`."""
    return np.concatenate([_note(pitch_hz, length_ms / 1000) for pitch_hz, length_ms in _NOTES[which]])


def _note(pitch_hz: float, length_s: float) -> Samples:
    times = np.arange(round(length_s * TONE_RATE_HZ)) / TONE_RATE_HZ
    fade = np.sin(np.pi / 2 * np.minimum(1, np.minimum(times, length_s - times) / _FADE_S)) ** 2
    note: Samples = (_AMPLITUDE * fade * np.sin(2 * np.pi * pitch_hz * times)).astype(np.float32)
    return note

"""Real synthesized speech for tests, at the hearing rate."""

import functools
import re

import numpy as np

from device_app.audio import HEARING_RATE_HZ, join
from device_app.packs.store import open_pack
from device_app.speak.speech import Speech
from device_app.turn import Clause, Utterance


@functools.cache
def said(text, language="en", spoken=None):
    """Needs the `pack` fixture. A new voice each time, since Piper's noise depends on what it has said before."""
    chunks = Speech(open_pack("en-fa").side(language)).stream(Utterance(language, (Clause(text, spoken),)))
    return join(list(chunks)).resampled(HEARING_RATE_HZ).samples


def quiet(seconds):
    return np.random.default_rng(0).normal(0, 1e-4, int(seconds * HEARING_RATE_HZ)).astype(np.float32)


def words(text):
    return re.findall(r"[\w']+", text.lower())

"""Listens to an output of the virtual sound card as a person would: sound by sound."""

import subprocess
from contextlib import contextmanager

import numpy as np
from rapidfuzz import fuzz, utils

from device_app.audio import HEARING_RATE_HZ, Audio, join
from device_app.hear.recognizer import hear
from hw.tones import TONE_RATE_HZ, Tone, tone
from tests.rigs.sound_card import RATE_HZ
from tests.rigs.waiting import wait_until

_FRAMES_PER_S = 500
_FRAME = RATE_HZ // _FRAMES_PER_S
ALIKE = 0.95
_AUDIBLE = 1e-3
_PATIENCE_S = 60


def voice(pipeline, utterance):
    return join(list(pipeline.speech(utterance.language).stream(utterance)))


def padded(audio, before_s=0.0, after_s=0.0):
    return np.pad(audio.samples, (round(before_s * audio.rate_hz), round(after_s * audio.rate_hz))), audio.rate_hz


def envelope(samples):
    """The loudness of every frame, smoothed over a voice's pitch period."""
    power = np.square(samples[: len(samples) // _FRAME * _FRAME].reshape(-1, _FRAME), dtype=float).mean(axis=1)
    return np.sqrt(np.convolve(np.pad(power, (0, 1)), np.ones(10) / 10, "same"))


def likeness(heard, wanted):
    """For each place in `heard`, how well its loudness follows all of `wanted`. A dropout or a lost word spoils it."""
    long, short = envelope(heard), envelope(np.pad(wanted.resampled(RATE_HZ).samples, 10 * _FRAME))
    long, short, window = np.pad(long, (10, len(short))), short - short.mean(), np.ones(len(short))
    spread = np.correlate(long**2, window) - np.correlate(long, window) ** 2 / len(short)
    return np.correlate(long, short) / (np.sqrt(np.maximum(spread, 1e-6)) * np.linalg.norm(short))


def signal(which: Tone):
    return Audio(tone(which), TONE_RATE_HZ)


class Ear:
    def __init__(self, recording):
        self._recording = recording
        self._position = 0

    def rest(self):
        """Everything since the last thing that was waited for."""
        return self._recording.samples()[self._position :]

    def skip(self):
        self._position += len(self.rest())

    def hears(self, wanted):
        """Waits until it has been played from its first word to its last."""

        def end():
            self._recording.catch_up(0.1)
            scores = likeness(rest := self.rest(), wanted)
            at = int(scores.argmax()) * _FRAME + round(wanted.duration_s * RATE_HZ)
            return scores.max() > ALIKE and at < len(rest) and at

        self._position += wait_until(end, _PATIENCE_S)

    def sentence(self, pause_s=0.6, at_least_s=0.45):
        """Waits for the next run of sound that is longer than a tone, and for the pause after it."""

        def bounds():
            self._recording.catch_up(0.1)
            levels = envelope(self.rest())
            loud = np.flatnonzero(levels > _AUDIBLE)
            for run in np.split(loud, np.flatnonzero(np.diff(loud) > pause_s * _FRAMES_PER_S) + 1):
                if len(run) > at_least_s * _FRAMES_PER_S and len(levels) - run[-1] > pause_s * _FRAMES_PER_S:
                    return max(0, run[0] - 25) * _FRAME, (run[-1] + 25) * _FRAME
            return None

        start, end = wait_until(bounds, _PATIENCE_S)
        sound = Audio(self.rest()[start:end], RATE_HZ).resampled(HEARING_RATE_HZ)
        self._position += end
        return sound


def says(pipeline, sound, english):
    """As the pack's own recognizer hears it. Where it misspells a lone word, the right one must fit too."""
    hearing = hear(pipeline.recognizer("en"), sound.samples)
    spelt_alike = fuzz.ratio(hearing.best.text, english, processor=utils.default_process) > 80
    assert spelt_alike or hearing.force([english])[0].log_prob > hearing.best.log_prob - 10, hearing.best.text
    return True


@contextmanager
def room_noise(card):
    """A live microphone is never perfectly silent."""
    path = card.folder / "noise.raw"
    (0.001 * np.random.default_rng(0).standard_normal(8000 * 300, np.float32)).tofile(path)
    options = ["--raw", "--channels=1", "--format=float32le", "--rate=8000", "--latency-msec=500"]
    player = subprocess.Popen(["pacat", "-d", "mic", *options, path])
    try:
        yield
    finally:
        player.kill()
        player.wait()

"""Lets only speech through, in stretches short enough for a recognizer."""

import functools
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

import numpy as np
import onnxruntime as ort

from device_app.audio import HEARING_RATE_HZ, Samples
from device_app.neural.session import open_session

_FRAME = 512
_CONTEXT = 64
_FRAME_S = _FRAME / HEARING_RATE_HZ

STARTS_ABOVE = 0.5
ENDS_BELOW = 0.3
ONSET_FRAMES = 3
# Soft first and last sounds, such as "s" and "h", lie outside what the detector calls speech.
LEAD_FRAMES = 8
TAIL_FRAMES = 4
# The longer a stretch is, the shorter the pause that ends it: (from this many seconds, this many frames).
_SPLITTING_PAUSES = ((9.5, TAIL_FRAMES), (8.5, 8), (7.5, 16))
# Whisper takes 30 s, but its memory grows with the square of the length: a full window costs 700 MB more.
_LAST_CHANCE_FRAMES = int(10 / _FRAME_S)
LONGEST_S = 11.5
_MAX_FRAMES = int(LONGEST_S / _FRAME_S)


@dataclass(frozen=True, eq=False)
class Piece:
    """More of the current stretch of speech."""

    samples: Samples
    ends_stretch: bool = False


class SpeechDetector:
    """Silero VAD, frame by frame."""

    def __init__(self) -> None:
        self._state = {name: np.zeros((1, 1, 128), np.float32) for name in "hc"}
        self._buffer = np.zeros(_CONTEXT, np.float32)

    def feed(self, samples: Samples) -> list[tuple[Samples, float]]:
        """Each whole frame that is now available, with the chance that it is speech."""
        buffer = np.concatenate([self._buffer, samples], dtype=np.float32)
        starts = range(0, len(buffer) - _CONTEXT - _FRAME + 1, _FRAME)
        self._buffer = buffer[len(starts) * _FRAME :]
        if not starts:
            return []
        windows = np.stack([buffer[start : start + _CONTEXT + _FRAME] for start in starts])
        chances, self._state["h"], self._state["c"] = _silero().run(None, {"input": windows, **self._state})
        return list(zip(windows[:, _CONTEXT:], chances.tolist(), strict=True))


@functools.cache
def _silero() -> ort.InferenceSession:
    return open_session(Path(str(resources.files("models_quantized") / "common" / "silero_vad.onnx")), threads=1)


class SpeechGate:
    """Trims both ends, shortens long pauses, and splits at pauses so that no stretch passes `LONGEST_S`."""

    def __init__(self) -> None:
        self._detector = SpeechDetector()
        self._held: list[Samples] = []
        self._frames_passed = 0
        self._onset_frames = 0
        self._silent_frames = 0
        self.speaking = False
        self.speech_started = False

    @property
    def silence_s(self) -> float:
        """Since the last speech, or since the start."""
        return self._silent_frames * _FRAME_S

    @property
    def settled(self) -> bool:
        """True while everything heard so far has been passed on, its tail included, and nothing new has begun."""
        return self.speech_started and self._silent_frames >= TAIL_FRAMES and not self._onset_frames

    def feed(self, samples: Samples) -> list[Piece]:
        return [piece for frame, chance in self._detector.feed(samples) for piece in self._step(frame, chance)]

    def flush(self) -> list[Piece]:
        """Ends the input, with whatever of the last word is still held."""
        return self.feed(np.zeros(_FRAME * (TAIL_FRAMES + ONSET_FRAMES), np.float32)) + (
            [self._pass(len(self._held))] if self._held and self._silent_frames < TAIL_FRAMES else []
        )

    def _step(self, frame: Samples, chance: float) -> list[Piece]:
        self._held.append(frame)
        self._track(chance)
        if not self.speech_started or self._silent_frames > TAIL_FRAMES:
            del self._held[: -(LEAD_FRAMES + ONSET_FRAMES)]
            return [self._pass(0, ends_stretch=True)] if self._pause_splits() else []
        if self._frames_passed < _LAST_CHANCE_FRAMES:
            return [self._pass(len(self._held))]
        if self._silent_frames == TAIL_FRAMES:
            return [self._pass(len(self._held), ends_stretch=True)]
        if self._frames_passed + len(self._held) < _MAX_FRAMES:
            return []
        # Someone who never pauses is split where they are quietest, which is between two words.
        quietest = int(np.argmin([np.square(frame).sum() for frame in self._held]))
        return [self._pass(quietest + 1, ends_stretch=True)]

    def _track(self, chance: float) -> None:
        if self.speaking:
            self.speaking = chance >= ENDS_BELOW
        else:
            # A click or a knock is shorter than any word.
            rising = chance >= (ENDS_BELOW if self._onset_frames else STARTS_ABOVE)
            self._onset_frames = self._onset_frames + 1 if rising else 0
            self.speaking = self._onset_frames >= ONSET_FRAMES
        if self.speaking:
            self.speech_started, self._onset_frames, self._silent_frames = True, 0, 0
        else:
            self._silent_frames += 1

    def _pause_splits(self) -> bool:
        passed_s = self._frames_passed * _FRAME_S
        return any(passed_s > from_s and self._silent_frames >= frames for from_s, frames in _SPLITTING_PAUSES)

    def _pass(self, frames: int, ends_stretch: bool = False) -> Piece:
        samples = np.concatenate([np.zeros(0, np.float32), *self._held[:frames]])
        del self._held[:frames]
        self._frames_passed = 0 if ends_stretch else self._frames_passed + frames
        return Piece(samples, ends_stretch)


def speech_in(samples: Samples) -> list[Samples]:
    """The stretches of a whole recording."""
    gate = SpeechGate()
    stretches: list[list[Samples]] = [[]]
    for piece in gate.feed(samples) + gate.flush():
        stretches[-1].append(piece.samples)
        if piece.ends_stretch:
            stretches.append([])
    return [np.concatenate(pieces) for pieces in stretches if pieces]

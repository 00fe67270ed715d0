"""Clusters stretches by voice as they come, looking a little ahead. A label that has been given never changes."""

import itertools
import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from device_app.transcribe.stretches import Stretch
from device_app.transcribe.voiceprint import Voiceprint, likeness

REMEMBERED = 24
"""Without a bound on the speakers, one who has been silent while this many others spoke gets a new number."""

_LOOK_AHEAD = 10
_SAME_SPEAKER = 0.75
# Neighbours are likely to be one speaker, which decides where there is too little of a voice to go by.
_NEIGHBOUR, _CLOSE_NEIGHBOUR, _CLOSE_S = 0.15, 0.3, 0.7
_LEAST_FOR_A_SPEAKER_S = 0.6
# A second label for one person takes their speech for the rest of the recording, and every stretch is a chance of
# one. So the longer the known speakers have talked, the more it takes to believe in another.
_DOUBT_OF_A_NEWCOMER, _FAMILIAR_S = 0.3, 10.0


def label_speakers(stretches: Iterable[Stretch], most: int | None = None) -> Iterator[tuple[Stretch, int]]:
    """Speakers count from 1, in order of appearance."""
    speakers, stretches = _Speakers(most), iter(stretches)
    window = deque(itertools.islice(stretches, _LOOK_AHEAD))
    while window:
        window.extend(itertools.islice(stretches, 1))
        speaker = speakers.label_first(window)
        yield window.popleft(), speaker


class _Speakers:
    def __init__(self, most: int | None) -> None:
        self._most = most
        self._voices: dict[int, Voiceprint] = {}
        """The last to speak comes last."""
        self._count = 0
        self._last_end_s = 0.0

    def label_first(self, window: Sequence[Stretch]) -> int:
        place, voice = self._known_place(window), window[0].voice
        if not self._voices and voice.seconds < _LEAST_FOR_A_SPEAKER_S:
            # A cough before the first word would otherwise keep one of the speakers' places for itself.
            return 1
        if place is None:
            self._count += 1
            speaker = self._count
        else:
            speaker = list(self._voices)[place]
            voice += self._voices.pop(speaker)
        self._voices[speaker], self._last_end_s = voice, window[0].end_s
        if not self._most and len(self._voices) > REMEMBERED:
            del self._voices[next(iter(self._voices))]
        return speaker

    def _known_place(self, window: Sequence[Stretch]) -> int | None:
        """Merges the likest two of the known speakers and the coming stretches, until the first stretch has joined
        a speaker or nothing is alike. Two known speakers are never merged."""
        first = len(self._voices)
        if not first:
            return None
        voices = [*self._voices.values(), *(stretch.voice for stretch in window)]
        ends_s = [self._last_end_s, *(stretch.end_s for stretch in window)]
        bonus = np.zeros((len(voices), len(voices)))
        for place, (stretch, end_s) in enumerate(zip(window, ends_s, strict=False), first):
            close = stretch.start_s - end_s < _CLOSE_S
            bonus[place - 1, place] = bonus[place, place - 1] = _CLOSE_NEIGHBOUR if close else _NEIGHBOUR
        while len(voices) > first:
            seconds = np.maximum([voice.seconds for voice in voices], 1)
            scores = likeness(voices) + np.minimum(bonus, _CLOSE_NEIGHBOUR) / np.minimum.outer(seconds, seconds)
            scores[np.tril_indices(len(voices))] = scores[:, :first] = -np.inf
            kept, merged = divmod(int(scores.argmax()), len(voices))
            if scores[kept, merged] < _SAME_SPEAKER and len(voices) <= (self._most or len(voices)):
                likest = int(scores[:first, first].argmax())
                return None if self._is_newcomer(voices[first], scores[likest, first]) else likest
            if merged == first:
                return kept
            voices[kept] += voices.pop(merged)
            bonus[kept] += bonus[merged]
            bonus[:, kept] += bonus[:, merged]
            bonus = np.delete(np.delete(bonus, merged, 0), merged, 1)
        return None

    def _is_newcomer(self, voice: Voiceprint, best_score: float) -> bool:
        usual_s = sum(known.seconds for known in self._voices.values()) / len(self._voices)
        doubt = _DOUBT_OF_A_NEWCOMER * math.log1p(usual_s / _FAMILIAR_S)
        return voice.seconds >= _LEAST_FOR_A_SPEAKER_S and (_SAME_SPEAKER - best_score) * voice.seconds >= doubt

"""Joins clips into a long recording whose words, speakers and sentences are known, and scores a transcript of it."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile

from device_app.audio import HEARING_RATE_HZ, Samples
from device_app.hear.gate import SpeechDetector
from dragoman_build.noises import excerpt
from dragoman_build.recordings import Clip

_SPEAKERS, _CLIPS_EACH, _LONGEST_TURN = 4, 8, 3
_PAUSE_IN_A_TURN_S, _PAUSE_BETWEEN_TURNS_S, _PAUSE_BETWEEN_CONVERSATIONS_S = (0.3, 1.2), (0.3, 2.0), (3.0, 8.0)
_LEVEL, _LEVEL_SPREAD_DB, _NOISE_DB = 0.05, 3, -20
_MARGIN_S = 0.1
_BOUNDARY_SLACK_S = 0.5


@dataclass(frozen=True)
class Span:
    start_s: float
    end_s: float
    speaker: str
    text: str
    conversation: int = 0


def write_recording(path: Path, clips: Sequence[Clip], noises: Sequence[Samples], minutes: float) -> list[Span]:
    """Conversations of a few speakers, each in one noise. A shorter recording is the start of a longer one."""
    random, spans = np.random.default_rng(0), []
    with soundfile.SoundFile(path, "w", HEARING_RATE_HZ, 1, "PCM_16") as file:
        for number, conversation in enumerate(_conversations(clips, random)):
            for clip, pause_s in conversation:
                before = np.zeros(int((pause_s - 2 * _MARGIN_S) * HEARING_RATE_HZ), np.float32)
                speech = _trimmed(clip.audio().samples)
                gain = _LEVEL / (speech.std() + 1e-9) * 10 ** (random.uniform(-1, 1) * _LEVEL_SPREAD_DB / 20)
                samples = np.concatenate([before, gain * speech])
                if noises:
                    noise = noises[number % len(noises)]
                    samples += excerpt(noise, len(samples), random) * _LEVEL / noise.std() * 10 ** (_NOISE_DB / 20)
                start_s = (file.frames + len(before)) / HEARING_RATE_HZ + _MARGIN_S
                file.write(np.clip(samples, -1, 1))
                end_s = file.frames / HEARING_RATE_HZ - _MARGIN_S
                spans.append(Span(start_s, end_s, clip.speaker, clip.transcript, number))
                if end_s >= 60 * minutes:
                    return spans
    return spans


def _conversations(clips: Sequence[Clip], random: np.random.Generator) -> Iterator[list[tuple[Clip, float]]]:
    """Each clip with the pause before it. None comes again until all have been used."""
    while True:
        unused = defaultdict(list)
        for index in random.permutation(len(clips)):
            unused[clips[index].speaker].append(clips[index])
        while speakers := [speaker for speaker in unused if unused[speaker]][:_SPEAKERS]:
            left = {speaker: unused[speaker][:_CLIPS_EACH] for speaker in speakers}
            for speaker in speakers:
                unused[speaker] = unused.pop(speaker)[_CLIPS_EACH:]
            yield list(_turns(left, random))


def _turns(left: dict[str, list[Clip]], random: np.random.Generator) -> Iterator[tuple[Clip, float]]:
    speaker, pause = "", _PAUSE_BETWEEN_CONVERSATIONS_S
    while any(left.values()):
        others = [other for other in left if left[other] and other != speaker] or [speaker]
        speaker = others[random.integers(len(others))]
        for _ in range(min(int(random.integers(1, _LONGEST_TURN + 1)), len(left[speaker]))):
            yield left[speaker].pop(), math.exp(random.uniform(*np.log(pause)))
            pause = _PAUSE_IN_A_TURN_S
        pause = _PAUSE_BETWEEN_TURNS_S


def _trimmed(samples: Samples) -> Samples:
    """A clip's own silences would make every sentence's end too easy to find."""
    frames = SpeechDetector().feed(samples)
    speech = [place for place, (_, chance) in enumerate(frames) if chance >= 0.3]
    if not speech:
        return samples
    size, margin = len(frames[0][0]), int(_MARGIN_S * HEARING_RATE_HZ)
    return samples[max(speech[0] * size - margin, 0) : (speech[-1] + 1) * size + margin]


def speaker_error(truth: Sequence[Span], found: Sequence[Span], by_conversation: bool) -> float:
    """The percentage of speech under a wrong label. Labels are paired with speakers one to one, the longest first."""
    shared: Counter[tuple[int, str, str]] = Counter()
    for real, ours in itertools.product(truth, found):
        if (overlap_s := min(real.end_s, ours.end_s) - max(real.start_s, ours.start_s)) > 0:
            shared[real.conversation * by_conversation, real.speaker, ours.speaker] += round(1000 * overlap_s)
    right, speakers, labels = 0, set(), set()
    for (group, speaker, label), ms in shared.most_common():
        if (group, speaker) not in speakers and (group, label) not in labels:
            speakers.add((group, speaker))
            labels.add((group, label))
            right += ms
    return 100 * (1 - right / max(shared.total(), 1))


def boundary_errors(truth: Sequence[Span], found: Sequence[Span]) -> tuple[float, float]:
    """The percentages of the real boundaries that were missed, and of those found that are false."""
    real, ours = ([(one.end_s, other.start_s) for one, other in itertools.pairwise(spans)] for spans in (truth, found))
    hits = sum(
        any(start_s < last_s + _BOUNDARY_SLACK_S and end_s > first_s - _BOUNDARY_SLACK_S for start_s, end_s in ours)
        for first_s, last_s in real
    )
    return 100 * (1 - hits / max(len(real), 1)), 100 * max(len(ours) - hits, 0) / max(len(ours), 1)

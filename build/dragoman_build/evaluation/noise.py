"""Noise alone must never be spoken, and noise over speech may raise the questions but not the wrong sentences."""

import numpy as np

from device_app.audio import HEARING_RATE_HZ, Audio
from device_app.turn import ENGLISH, Decision
from dragoman_build import progress
from dragoman_build.evaluation.findings import Findings, Line, Subject, percent
from dragoman_build.hearing_calibration import CLOSE_ENOUGH
from dragoman_build.noises import excerpt, read_noises, with_noise
from dragoman_build.recordings import evenly
from dragoman_build.scoring import wer, wrong_characters

_TURNS_S = (1, 2, 3, 5, 8)
_TURNS_A_NOISE = 20
_RATIOS_DB = (20, 10, 5)
_CLIPS = 30


def evaluate_alone(subject: Subject) -> Findings:
    findings = Findings("Noise alone", ("Noise", "Turns", "Silence", "Rephrase", "Confirm", "Spoken"))
    random = np.random.default_rng(0)
    noises = [*read_noises(subject.data).items(), ("silence", np.zeros(1, np.float32))]
    for name, noise in progress.each(noises, "Noise"):
        lines = []
        for turn in range(min(subject.limit or _TURNS_A_NOISE, _TURNS_A_NOISE)):
            audio = Audio(excerpt(noise, _TURNS_S[turn % len(_TURNS_S)] * HEARING_RATE_HZ, random), HEARING_RATE_HZ)
            lines += [
                Line(name, "", "", subject.pipeline.translate_audio(audio, language))
                for language in (ENGLISH, subject.other)
            ]
        decisions = [line.result.decision for line in lines]
        counts = map(decisions.count, (Decision.SILENCE, Decision.REPHRASE, Decision.CONFIRM, Decision.SPEAK))
        findings.rows.append((name, len(lines), *counts))
        findings.lines += [line for line in lines if line.result.transcript]
    return findings


def evaluate_with_speech(subject: Subject) -> Findings:
    findings = Findings("Speech in noise", ("Recordings", "Noise", "dB", "WER", "Spoken %", "Spoken and misheard"))
    noises = read_noises(subject.data)
    conditions = [("none", 0), *((name, ratio_db) for name in subject.noises or noises for ratio_db in _RATIOS_DB)]
    for language in ENGLISH, subject.other:
        for folder, all_clips in list(subject.recordings(language).items())[-1:]:
            clips = evenly(all_clips, subject.limit or _CLIPS)
            for name, ratio_db in progress.each(conditions, folder):
                random, lines = np.random.default_rng(0), []
                for clip in clips:
                    samples = clip.audio().samples
                    if name in noises:
                        samples = with_noise(samples, noises[name], ratio_db, random)
                    result = subject.pipeline.translate_audio(Audio(samples, HEARING_RATE_HZ), language)
                    heard = result.best.meaning.text if result.best else ""
                    right = (
                        min(wrong_characters(clip.transcript, text) for text in (heard, result.transcript))
                        <= CLOSE_ENOUGH
                    )
                    lines.append(Line(f"{folder}, {name} {ratio_db}", clip.transcript, "", result, right))
                rate = wer([clip.transcript for clip in clips], [line.result.transcript for line in lines])
                wrong = sum(line.spoken and not line.right for line in lines)
                findings.rows.append(
                    (folder, name, ratio_db or "", rate, percent([line.spoken for line in lines]), wrong)
                )
    return findings

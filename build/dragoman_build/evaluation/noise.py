"""Noise alone must never be spoken, and noise over speech may raise the questions but not the wrong sentences."""

import numpy as np

from device_app.audio import HEARING_RATE_HZ, Audio
from device_app.errors import InputError
from device_app.turn import ENGLISH, Decision
from dragoman_build import progress
from dragoman_build.evaluation.findings import Findings, Line, Subject, percent
from dragoman_build.evaluation.speech import ThreeBooks
from dragoman_build.noises import excerpt, read_noises, with_noise
from dragoman_build.recordings import evenly
from dragoman_build.scoring import wer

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
    """With the sentences in the phrasebook too, since little else in these recordings would ever be spoken."""
    columns = ("Recordings", "Noise", "dB", "WER", "In the book: spoken %", "Spoken and wrong, with any of three books")
    findings = Findings("Speech in noise", columns)
    noises = read_noises(subject.data)
    if unknown := set(subject.noises) - noises.keys():
        raise InputError(f"{subject.data / 'noise'} has no '{min(unknown)}': choose from {', '.join(noises)}.")
    conditions = [("none", 0), *((name, ratio_db) for name in subject.noises or noises for ratio_db in _RATIOS_DB)]
    for language in ENGLISH, subject.other:
        for folder, all_clips in list(subject.recordings(language).items())[-1:]:
            clips = evenly(all_clips, subject.limit or _CLIPS)
            books = ThreeBooks(subject, language, clips)
            for name, ratio_db in progress.each(conditions, folder):
                random, turns = np.random.default_rng(0), []
                for clip in clips:
                    samples = clip.audio().samples
                    samples = with_noise(samples, noises[name], ratio_db, random) if ratio_db else samples
                    turns.append(books.turns(f"{folder}, {name} {ratio_db}", clip, samples))
                rate = wer([clip.transcript for clip in clips], [free.result.transcript for free, _, _ in turns])
                spoken = percent([present.spoken and present.right for _, present, _ in turns])
                wrong = [line for lines in turns for line in lines if line.spoken and not line.right]
                findings.rows.append((folder, name, ratio_db or "", rate, spoken, len(wrong)))
                findings.lines += wrong
    return findings

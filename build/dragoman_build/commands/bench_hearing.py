"""`dragoman-build bench-hearing`"""

import argparse
import statistics
import time
from collections.abc import Callable
from pathlib import Path

from device_app.audio import Samples
from device_app.errors import InputError
from device_app.hear.gate import speech_in
from device_app.hear.recognizer import Recognizer, hear
from device_app.packs.pack import Model
from device_app.packs.store import open_pack
from device_app.pipeline import Pipeline
from dragoman_build import progress
from dragoman_build.arguments import positive
from dragoman_build.benchmarks.process import own_process
from dragoman_build.evaluation.findings import Findings, Subject
from dragoman_build.recordings import evenly
from dragoman_build.scoring import percentile, wer

# Each library's idle threads spin for a while, and would take a core from the other's turn.
_SETTLE_S = 0.2
_BLOCK = 10

Runs = list[tuple[float, str]]
"""Milliseconds, and what was heard."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pair", metavar="PAIR")
    parser.add_argument("data", type=Path, help="a folder with speech/: see docs/measurements.md")
    parser.add_argument("--clips", type=positive, default=150, help="for each language (%(default)s)")


def run(arguments: argparse.Namespace) -> int:
    subject = Subject(Pipeline(open_pack(arguments.pair)), arguments.data)
    findings = Findings(
        "From samples to text",
        ("Language", "Recognizer", "Clips", "Median ms", "95th percentile", "WER", "Times faster"),
    )
    for side in subject.pipeline.pack.sides:
        clips = evenly(
            [clip for clips in subject.recordings(side.language).values() for clip in clips], arguments.clips
        )
        if not clips or not side.recognizer:
            raise InputError(f"{arguments.data} has no speech/{side.language}-* folder with a manifest.tsv.")
        recognizer = subject.pipeline.recognizer(side.language)
        theirs, ours = _race(side.recognizer, recognizer, [clip.audio().samples for clip in clips])
        slowest = statistics.median(ms for ms, _ in theirs)
        for name, runs in ("faster-whisper", theirs), (side.recognizer.name, ours):
            times = sorted(ms for ms, _ in runs)
            rate = wer([clip.transcript for clip in clips], [text for _, text in runs])
            median = statistics.median(times)
            findings.rows.append(
                (
                    side.language,
                    name,
                    len(clips),
                    round(median),
                    round(percentile(times)),
                    rate,
                    slowest / median,
                )
            )
    print(findings.markdown())
    return 0


def _race(model: Model, recognizer: Recognizer, clips: list[Samples]) -> tuple[Runs, Runs]:
    """They take turns, a few clips at a time, so that a busy spell of the machine slows both alike."""
    theirs: Runs = []
    ours: Runs = []

    def transcribe(samples: Samples) -> str:
        return " ".join(hear(recognizer, stretch).best.text for stretch in speech_in(samples))

    transcribe(clips[0])
    with own_process() as process:
        process.submit(_time_theirs, model, clips[:1]).result()
        for start in progress.each(range(0, len(clips), _BLOCK), "Timing"):
            theirs += process.submit(_time_theirs, model, clips[start : start + _BLOCK]).result()
            ours += _time(transcribe, clips[start : start + _BLOCK])
    return theirs, ours


_loaded: dict[str, Callable[[Samples], str]] = {}


def _time_theirs(model: Model, clips: list[Samples]) -> Runs:
    from dragoman_build.benchmarks.faster_whisper import FasterWhisper

    if model.name not in _loaded:
        _loaded[model.name] = FasterWhisper(model).transcribe
    return _time(_loaded[model.name], clips)


def _time(transcribe: Callable[[Samples], str], clips: list[Samples]) -> Runs:
    time.sleep(_SETTLE_S)
    runs = []
    for samples in clips:
        started_s = time.perf_counter()
        text = transcribe(samples)
        runs.append((1000 * (time.perf_counter() - started_s), text))
    return runs

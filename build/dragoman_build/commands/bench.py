"""`dragoman-build bench`"""

import argparse
import multiprocessing
import resource
import statistics
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from device_app.audio import Samples
from device_app.errors import InputError
from device_app.packs.pack import Pack
from device_app.packs.store import open_pack
from device_app.pipeline import Pipeline
from device_app.sheets import write_table
from device_app.turn import ENGLISH
from dragoman_build import progress
from dragoman_build.arguments import positive
from dragoman_build.benchmarks.live import live_turns, speech_span
from dragoman_build.evaluation.findings import Findings, Subject, percent
from dragoman_build.recordings import Clip, evenly
from dragoman_build.scoring import percentile

_ROUTES = ("phrase", "free")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pair", metavar="PAIR")
    parser.add_argument("data", type=Path, help="a folder with speech/: see docs/measurements.md")
    parser.add_argument("--clips", type=positive, default=40, help="for each language (%(default)s)")
    parser.add_argument("--release-ms", type=int, default=250, help="after the speech ends (%(default)s)")
    parser.add_argument(
        "--routes",
        nargs="+",
        choices=_ROUTES,
        default=_ROUTES,
        help="phrase puts the recorded sentences in the phrasebook",
    )


def run(arguments: argparse.Namespace) -> int:
    pack = open_pack(arguments.pair)
    subject = Subject(Pipeline(pack), arguments.data)
    clips = {
        side.language: evenly(
            [clip for clips in subject.recordings(side.language).values() for clip in clips], arguments.clips
        )
        for side in pack.sides
    }
    if not all(clips.values()):
        raise InputError(f"{arguments.data} needs a speech/LANGUAGE-* folder for each language.")
    ours = {route: _ours(subject, clips, route, arguments.release_ms / 1000) for route in arguments.routes}
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 // 1_000_000
    columns = (
        "Speaker",
        "Route",
        "Spoken unasked %",
        "Median ms",
        "95th percentile",
        "Cascade's median",
        "Cascade's 95th",
        "Times sooner",
    )
    findings = Findings(
        f"From the release, {arguments.release_ms} ms after speech, to the first translated sound", columns
    )
    for language, theirs in _cascade(pack, clips).items():
        for route, times in ours.items():
            both = [(own, other) for own, other in zip(times[language], theirs, strict=True) if own is not None]
            figures = [
                round(measure(side)) for side in zip(*both, strict=True) for measure in (statistics.median, percentile)
            ]
            cells = (*figures, figures[2] / max(figures[0], 1)) if both else ("",) * 5
            findings.rows.append((language, route, percent([time is not None for time in times[language]]), *cells))
    print(f"{findings.markdown()}\nPeak resident memory, the benchmark's own included: {peak_mb} MB")
    return 0


def _ours(
    subject: Subject, clips: dict[str, list[Clip]], route: str, release_s: float
) -> dict[str, list[float | None]]:
    pack = subject.pipeline.pack
    with TemporaryDirectory() as scratch:
        sheet = Path(scratch) / "recorded.csv"
        with sheet.open("w", encoding="utf-8", newline="") as file:
            write_table(file, [[ENGLISH, subject.other], *_recorded_pairs(subject, clips)])
        with live_turns(Pipeline(pack, [sheet] if route == "phrase" else [])) as turns:
            return {
                language: [
                    turns.turn(clip.audio().samples, language, release_s)
                    for clip in progress.each(some, f"{language}, {route}")
                ]
                for language, some in clips.items()
            }


def _recorded_pairs(subject: Subject, clips: dict[str, list[Clip]]) -> Sequence[tuple[str, str]]:
    """Each with a translation of about the right length, which the voice has to synthesize."""
    pairs = {}
    for language, some in clips.items():
        for clip in some:
            best = subject.pipeline.translate_text(clip.transcript, language).best
            texts = clip.transcript, (best and best.translation.text) or clip.transcript
            pairs[clip.transcript] = texts if language == ENGLISH else texts[::-1]
    return list(pairs.values())


def _cascade(pack: Pack, clips: dict[str, list[Clip]]) -> dict[str, list[float]]:
    """In a process of its own, where none of our settings for threads and memory can slow it."""
    from dragoman_build.benchmarks.cascade import own_model
    from dragoman_build.benchmarks.ctranslate2 import convert

    times = {}
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        for language, some in clips.items():
            recordings = [samples[slice(*speech_span(samples))] for clip in some for samples in [clip.audio().samples]]
            with TemporaryDirectory() as converted:
                convert(own_model(pack.side(language)), pack.opposite(language).language, Path(converted))
                times[language] = process.submit(_time_cascade, pack, language, Path(converted), recordings).result()
    return times


def _time_cascade(pack: Pack, language: str, converted: Path, recordings: list[Samples]) -> list[float]:
    from dragoman_build.benchmarks.cascade import Cascade

    cascade = Cascade(pack, language, converted)
    cascade.turn(recordings[0])
    return [cascade.turn(samples) for samples in progress.each(recordings, f"{language}, cascade")]

"""`dragoman-build bench`"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from device_app.errors import InputError
from device_app.packs.pack import Pack
from device_app.packs.store import open_pack
from device_app.pipeline import Pipeline
from device_app.sheets import write_table
from device_app.turn import ENGLISH
from dragoman_build.arguments import positive
from dragoman_build.benchmarks import live
from dragoman_build.benchmarks.chart import chart
from dragoman_build.benchmarks.comparison import Comparison, table
from dragoman_build.benchmarks.process import in_own_process
from dragoman_build.evaluation.findings import Subject
from dragoman_build.recordings import Clip, evenly

_ROUTES = ("phrase", "free")
_Script = Sequence[tuple[str, Clip]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pair", metavar="PAIR")
    parser.add_argument("data", type=Path, help="a folder with speech/: see docs/measurements.md")
    parser.add_argument("--clips", type=positive, default=40, help="for each language (%(default)s)")
    parser.add_argument("--speakers", nargs="+", metavar="LANG", help="default: both languages")
    parser.add_argument(
        "--release-ms", type=int, nargs="+", default=[250, 0], metavar="MS", help="after the speech ends (250 0)"
    )
    parser.add_argument(
        "--routes",
        nargs="+",
        choices=_ROUTES,
        default=_ROUTES,
        help="phrase puts the recorded sentences in the phrasebook",
    )
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draw the first release time's medians, as SVG")


def run(arguments: argparse.Namespace) -> int:
    pack = open_pack(arguments.pair)
    subject = Subject(Pipeline(pack), arguments.data)
    languages = [pack.side(code).language for code in arguments.speakers or (ENGLISH, subject.other)]
    script = _script(subject, languages, arguments.clips)
    theirs, their_mb = _cascade(pack, script)
    comparisons, our_mb = [], 0
    for release_ms in arguments.release_ms:
        for route in arguments.routes:
            ours, peak_mb = _ours(subject, script, route, release_ms / 1000)
            our_mb = max(our_mb, peak_mb)
            for code in languages:
                rows = [row for row in zip(script, ours, theirs, strict=True) if row[0][0] == code]
                turns = [(clip.transcript, own, other) for (_, clip), own, other in rows]
                comparisons.append(
                    Comparison(subject.pipeline.phrasebook.languages[code].name, route, release_ms, turns)
                )
    print(f"{table(comparisons).markdown()}\nPeak resident memory: {our_mb} MB; the cascade's: {their_mb} MB")
    if arguments.chart:
        first = [each for each in comparisons if each.release_ms == arguments.release_ms[0] and each.timed]
        arguments.chart.write_text(chart(sorted(first, key=lambda each: each.speaker)), encoding="utf-8")
    return 0


def _script(subject: Subject, languages: Sequence[str], count: int) -> _Script:
    """The parties take turns, as they do in a conversation."""
    clips = [
        [(code, clip) for clip in evenly([clip for some in subject.recordings(code).values() for clip in some], count)]
        for code in languages
    ]
    if not all(clips):
        raise InputError(f"{subject.data} needs a speech/LANGUAGE-* folder for each language.")
    return [turn for exchange in zip(*clips, strict=False) for turn in exchange]


def _ours(subject: Subject, script: _Script, route: str, release_s: float) -> tuple[list[live.Turn], int]:
    with TemporaryDirectory() as scratch:
        sheet = Path(scratch) / "recorded.csv"
        with sheet.open("w", encoding="utf-8", newline="") as file:
            write_table(file, [[ENGLISH, subject.other], *_recorded_pairs(subject, script)])
        turns = [(language, clip.path, release_s) for language, clip in script]
        return in_own_process(live.play, subject.pipeline.pack.pair, [sheet] if route == "phrase" else [], turns)


def _recorded_pairs(subject: Subject, script: _Script) -> Sequence[tuple[str, str]]:
    """Each with a translation of about the right length, which the voice has to synthesize."""
    pairs = {}
    for language, clip in script:
        best = subject.pipeline.translate_text(clip.transcript, language).best
        texts = clip.transcript, (best and best.translation.text) or clip.transcript
        pairs[clip.transcript] = texts if language == ENGLISH else texts[::-1]
    return list(pairs.values())


def _cascade(pack: Pack, script: _Script) -> tuple[list[live.Turn], int]:
    # These take seconds to import, which --help should not wait for.
    from dragoman_build.benchmarks import cascade
    from dragoman_build.benchmarks.ctranslate2 import convert
    from dragoman_build.benchmarks.faster_whisper import converted_whisper

    with TemporaryDirectory() as scratch:
        converted = {language: Path(scratch) / language for language, _ in script}
        for language, folder in converted.items():
            folder.mkdir()
            convert(cascade.own_model(pack.side(language)), pack.opposite(language).language, folder)
            if recognizer := pack.side(language).recognizer:
                converted_whisper(recognizer)
        recordings = [(language, clip.audio().samples) for language, clip in script]
        spoken = [(language, samples[slice(*live.speech_span(samples))]) for language, samples in recordings]
        return in_own_process(cascade.run, pack, converted, spoken)

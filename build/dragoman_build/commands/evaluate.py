"""`dragoman-build evaluate`"""

import argparse
import pkgutil
from collections.abc import Sequence
from pathlib import Path

from device_app.errors import InputError
from device_app.packs.store import open_pack
from device_app.pipeline import Pipeline
from device_app.sheets import write_table
from dragoman_build.arguments import positive
from dragoman_build.evaluation.findings import Findings, Subject

_PARTS = {
    "text": "text:evaluate",
    "traps": "traps:evaluate",
    "speech": "speech:evaluate",
    "noise": "noise:evaluate_alone",
    "noisy-speech": "noise:evaluate_with_speech",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pair", metavar="PAIR")
    parser.add_argument("data", type=Path, help="a folder with text/test, speech and noise: see docs/measurements.md")
    parser.add_argument("--only", nargs="+", choices=_PARTS, default=list(_PARTS), help="default: all")
    parser.add_argument("--traps", type=Path, nargs="+", default=[], metavar="FILE", help="more minimal pairs")
    parser.add_argument("--noises", nargs="+", default=[], metavar="NAME", help="to mix with speech (default: all)")
    parser.add_argument("--limit", type=positive, metavar="N", help="at most N items of each set")
    parser.add_argument("--out", type=Path, metavar="DIR", help="write a sheet of every turn, to read and rate")


def run(arguments: argparse.Namespace) -> int:
    if not any((arguments.data / name).is_dir() for name in ("text/test", "speech", "noise")):
        raise InputError(f"{arguments.data} has no text/test, speech or noise folder: see docs/measurements.md.")
    subject = Subject(
        Pipeline(open_pack(arguments.pair)), arguments.data, arguments.limit, arguments.traps, arguments.noises
    )
    everything = []
    for part in arguments.only:
        findings = pkgutil.resolve_name(f"dragoman_build.evaluation.{_PARTS[part]}")(subject)
        if findings.rows:
            print(findings.markdown(), flush=True)
            everything.append(findings)
    if arguments.out:
        arguments.out.mkdir(parents=True, exist_ok=True)
        _write_sheet(arguments.out / "turns.csv", everything)
    return 0


def _write_sheet(path: Path, everything: Sequence[Findings]) -> None:
    header = [
        "set",
        "source",
        "heard",
        "translation",
        "reference",
        "decision",
        "route",
        "confidence",
        "reasons",
        "right",
    ]
    rows = [
        [
            *(line.group, line.source, line.result.transcript, line.translation, line.reference, line.result.decision),
            *((best.route, f"{best.confidence:.3f}") if (best := line.result.best) else ("", "")),
            "; ".join(map(str, line.result.reasons)),
            {True: "yes", False: "no", None: ""}[line.right],
        ]
        for findings in everything
        for line in findings.lines
    ]
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        write_table(file, [header, *rows])

"""`dragoman-build evaluate`"""

import argparse
import pkgutil
from collections.abc import Sequence
from pathlib import Path

from device_app.errors import InputError
from device_app.packs.store import open_pack
from device_app.pipeline import Pipeline
from dragoman_build.arguments import positive
from dragoman_build.evaluation.findings import Findings, Subject
from dragoman_build.evaluation.ratings import read_ratings, sheet_lines
from dragoman_build.evaluation.report import REPORT_FILE, write_report
from dragoman_build.evaluation.results import RESULTS_FILE, results_of, write_results
from dragoman_build.porting.sheet import write_sheet

_PARTS = {
    "text": "text:evaluate",
    "traps": "traps:evaluate",
    "speech": "speech:evaluate",
    "noise": "noise:evaluate_alone",
    "noisy-speech": "noise:evaluate_with_speech",
    "interviews": "interviews:evaluate",
}
_SHEET_FILE = "turns.csv"
_OUR_INTERVIEWS = Path(__file__).parents[2] / "corpora" / "interviews"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pair", metavar="PAIR")
    parser.add_argument(
        "data", type=Path, nargs="?", help="a folder with text/test, speech and noise: see docs/measurements.md"
    )
    parser.add_argument("--only", nargs="+", choices=_PARTS, help="default: all, or with no data only interviews")
    parser.add_argument("--traps", type=Path, nargs="+", default=[], metavar="FILE", help="more minimal pairs")
    parser.add_argument("--noises", nargs="+", default=[], metavar="NAME", help="to mix with speech (default: all)")
    parser.add_argument(
        "--interviews", type=Path, nargs="+", metavar="PATH", help="scripts (default: a checkout's own)"
    )
    parser.add_argument("--limit", type=positive, metavar="N", help="at most N items of each set")
    parser.add_argument("--out", type=Path, metavar="DIR", help="write a report, and a sheet of every turn to rate")


def run(arguments: argparse.Namespace) -> int:
    parts = arguments.only or (list(_PARTS) if arguments.data else ["interviews"])
    data = arguments.data or Path()
    if set(parts) != {"interviews"} and not any((data / name).is_dir() for name in ("text/test", "speech", "noise")):
        raise InputError(f"{data} has no text/test, speech or noise folder: see docs/measurements.md.")
    if arguments.out and (sheet := arguments.out / _SHEET_FILE).exists() and read_ratings(sheet):
        raise InputError(f"{sheet} has ratings, which would be lost: give another folder as --out.")
    interviews = arguments.interviews or [path for path in [_OUR_INTERVIEWS] if path.is_dir()]
    pipeline = Pipeline(open_pack(arguments.pair))
    subject = Subject(pipeline, data, arguments.limit, arguments.traps, arguments.noises, interviews)
    everything = []
    for part in parts:
        findings = pkgutil.resolve_name(f"dragoman_build.evaluation.{_PARTS[part]}")(subject)
        if findings.rows:
            print(findings.markdown(), flush=True)
            everything.append(findings)
    if not everything:
        raise InputError(f"There is no test set or script for {arguments.pair}: see docs/evaluation.md.")
    if arguments.out:
        _write(arguments.out, arguments.pair, everything)
    return 0


def _write(folder: Path, pair: str, everything: Sequence[Findings]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    results = results_of(pair, everything)
    write_results(folder / RESULTS_FILE, results)
    write_report(folder / REPORT_FILE, results, None)
    if any(findings.lines for findings in everything):
        write_sheet(folder / _SHEET_FILE, sheet_lines(everything))
    print(f"The report is {folder / REPORT_FILE}. Rate the turns in {_SHEET_FILE}, then run `dragoman-build errors`.")

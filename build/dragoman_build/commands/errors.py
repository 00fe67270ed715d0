"""`dragoman-build errors`"""

import argparse
from pathlib import Path

from device_app.errors import InputError
from device_app.terminal_text import printable
from dragoman_build.evaluation.ratings import BEST, ERRORS, RATING, analyse, read_ratings
from dragoman_build.evaluation.report import REPORT_FILE, write_report
from dragoman_build.evaluation.results import RESULTS_FILE, read_results


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sheets",
        type=Path,
        nargs="+",
        help=f"such as evaluate's turns.csv, with a '{RATING}' from 1 to {BEST} and '{ERRORS}' separated by ;",
    )
    parser.add_argument(
        "--evaluation", type=Path, metavar="DIR", help="what `evaluate --out` wrote (default: the first sheet's folder)"
    )
    parser.add_argument("--out", type=Path, metavar="FILE", help=f"the report (default: {REPORT_FILE} in that folder)")


def run(arguments: argparse.Namespace) -> int:
    folder = arguments.evaluation or arguments.sheets[0].parent
    report = arguments.out or folder / REPORT_FILE
    if report.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{report} would be a web page: name a .html file.")
    turns = [turn for sheet in arguments.sheets for turn in read_ratings(sheet)]
    if not any(turn.errors for turn in turns):
        raise InputError(f"No row has both a '{RATING}' and '{ERRORS}': rate some, and name what is wrong with them.")
    has_results = arguments.evaluation or (folder / RESULTS_FILE).exists()
    analysis = analyse(turns)
    write_report(report, read_results(folder / RESULTS_FILE) if has_results else None, analysis)
    for line in (*analysis.findings().markdown().split("\n"), *analysis.remarks(), f"The report is {report}."):
        print(printable(line))
    return 0

"""An evaluation as it is kept on disk, so that its report can be made again once the turns are rated."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import msgspec

from device_app.decide.decision import NOT_WORTH_ASKING
from device_app.errors import InputError
from device_app.packs.files import replacing
from device_app.text_files import read_text
from dragoman_build.evaluation.findings import Findings, Line

RESULTS_FILE = "evaluation.json"
FORMAT = 1


class Judged(msgspec.Struct, frozen=True, array_like=True):
    confidence: float | None
    """None for a turn that is spoken unasked at no threshold."""
    right: bool


class Table(msgspec.Struct, frozen=True):
    title: str
    columns: list[str]
    rows: list[list[str]]
    judged: dict[str, list[Judged]]
    """By set."""


class Results(msgspec.Struct, frozen=True):
    format: int
    pair: str
    tables: list[Table]


def results_of(pair: str, everything: Sequence[Findings]) -> Results:
    tables = []
    for findings in everything:
        judged = defaultdict(list)
        for line in (line for line in findings.lines if line.right is not None):
            judged[line.group].append(Judged(_confidence(line), bool(line.right)))
        tables.append(Table(findings.title, list(findings.columns), findings.cells(), dict(judged)))
    return Results(FORMAT, pair, tables)


def _confidence(line: Line) -> float | None:
    best = line.result.best
    return float(best.confidence) if best and not best.reasons and best.confidence >= NOT_WORTH_ASKING else None


def write_results(path: Path, results: Results) -> None:
    with replacing(path) as draft:
        draft.write_bytes(msgspec.json.encode(results))


def read_results(path: Path) -> Results:
    try:
        results = msgspec.json.decode(read_text(path), type=Results)
    except msgspec.DecodeError as error:
        raise InputError(f"{path} is not what `evaluate --out` writes ({error}): run that again.") from error
    if results.format != FORMAT:
        raise InputError(f"{path} has format {results.format}, and this program reads {FORMAT}: run `evaluate` again.")
    return results

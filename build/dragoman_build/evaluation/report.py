"""The evaluation and the error analysis as one self-contained HTML page."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import Path

from device_app.html_page import page
from device_app.packs.files import replacing
from device_app.terminal_text import printable
from device_app.turn import DEFAULT_THRESHOLD
from dragoman_build.evaluation import plot
from dragoman_build.evaluation.ratings import ERRORS, RATING, Analysis
from dragoman_build.evaluation.results import Results, Table

REPORT_FILE = "report.html"
_EXAMPLES = 5
_EXAMPLE_COLUMNS = ("source", "heard", "translation", "reference", "decision", RATING, ERRORS)
_STYLE = """
table { margin: 1rem 0; font-variant-numeric: tabular-nums; }
figure { display: inline-block; width: 21rem; margin: .5rem 1rem .5rem 0; vertical-align: top; }
figcaption { font-size: .85rem; }
"""


def write_report(path: Path, results: Results | None, analysis: Analysis | None) -> None:
    title = f"Dragoman evaluation{f': {_text(results.pair)}' if results else ''}"
    lines = list(_errors(analysis)) if analysis else []
    for table in results.tables if results else ():
        lines += [f"<h2>{_text(table.title)}</h2>", *_table(table.columns, table.rows), *_plots(table)]
    with replacing(path) as draft:
        draft.write_text(page(title, _STYLE, lines), encoding="utf-8")


def _errors(analysis: Analysis) -> Iterator[str]:
    findings = analysis.findings()
    yield f"<h2>{findings.title}</h2>"
    yield "<p>A weight is what one such error takes off a rating of 5, by least squares, with its standard error. "
    yield "Damage is the weight times the count."
    yield from (f"<p>{_text(remark)}" for remark in analysis.remarks())
    yield from _table(findings.columns, findings.cells())
    for category in analysis.categories:
        examples = [turn.cells for turn in category.examples[:_EXAMPLES]]
        known = any(name in examples[0] for name in ("source", "translation"))
        columns = [
            name for name in (_EXAMPLE_COLUMNS if known else examples[0]) if any(row.get(name) for row in examples)
        ]
        yield f"<h3>The worst of: <bdi>{_text(category.name)}</bdi></h3>"
        yield from _table(columns, ([cells.get(name, "") for name in columns] for cells in examples))


def _plots(table: Table) -> Iterator[str]:
    if table.judged:
        yield f"<p>Each line follows the threshold down from 1. The dot is the default, {DEFAULT_THRESHOLD}.</p>"
    for name, turns in table.judged.items():
        points = plot.curve(turns)
        default = plot.at_default(points)
        shares = f"{default.spoken_percent:.1f}% spoken, {default.wrong_percent:.1f}% spoken and wrong"
        caption = f"<b><bdi>{_text(name)}</bdi></b><br>{len(turns)} turns, {shares}"
        yield f"<figure>{plot.svg(points)}<figcaption>{caption}</figcaption></figure>"


def _table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    yield "<table><tr>" + "".join(f'<th dir="auto">{_text(name)}' for name in columns)
    for row in rows:
        yield "<tr>" + "".join(f'<td dir="auto">{_text(cell)}' for cell in row)
    yield "</table>"


def _text(text: str) -> str:
    return escape(printable(text))

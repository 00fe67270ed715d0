"""Typed sentences against reference translations."""

from collections.abc import Iterator

from device_app.language.tables import read_table
from device_app.turn import ENGLISH, Route
from dragoman_build import progress
from dragoman_build.corpus import read_parallel
from dragoman_build.evaluation.findings import Findings, Line, Subject, percent
from dragoman_build.recordings import evenly
from dragoman_build.scoring import bleu, chrf, ter

POOR_CHRF = 30


def evaluate(subject: Subject) -> Findings:
    columns = (
        "Set",
        "Into",
        "Lines",
        "chrF",
        "BLEU",
        "TER",
        "Phrase route %",
        "Spoken %",
        f"Spoken, chrF under {POOR_CHRF} %",
    )
    findings = Findings("Typed text", columns)
    directions = (ENGLISH, subject.other, 1), (subject.other, ENGLISH, -1)
    for name, code, pairs in _test_sets(subject):
        # A related language is understood but never spoken, so it is no reference for what the pack says.
        for source, target, step in directions if code == subject.other else directions[1:]:
            lines = []
            for text, reference in (pair[::step] for pair in progress.each(evenly(pairs, subject.limit), name)):
                result = subject.pipeline.translate_text(text, source)
                score = chrf([reference], [result.best.translation.text if result.best else ""])
                lines.append(Line(f"{name}, into {target}", text, reference, result, score >= POOR_CHRF))
            texts = [line.reference for line in lines], [line.translation for line in lines]
            shares = (
                percent(
                    [line.spoken and line.result.best and line.result.best.route is Route.PHRASE for line in lines]
                ),
                percent([line.spoken for line in lines]),
                percent([line.spoken and not line.right for line in lines]),
            )
            findings.rows.append((name, target, len(lines), chrf(*texts), bleu(*texts), ter(*texts), *shares))
            findings.lines += lines
    return findings


def _test_sets(subject: Subject) -> Iterator[tuple[str, str, list[tuple[str, str]]]]:
    """A table with a column for each language, or a folder with a file for each pair."""
    folder = subject.data / "text" / "test"
    for path in sorted(folder.glob("*.tsv")):
        rows = [row for _, row in read_table(path, ())]
        if rows and {ENGLISH, subject.other} <= rows[0].keys():
            yield path.stem, subject.other, [(row[ENGLISH], row[subject.other]) for row in rows]
    for code in subject.codes(subject.other):
        for path in sorted(folder.glob(f"*/{ENGLISH}-{code}.tsv")):
            name = path.parent.name if code == subject.other else f"{path.parent.name} ({code})"
            yield name, code, [(row.english, row.other) for row in read_parallel(path)]

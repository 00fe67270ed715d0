"""Minimal pairs: whatever is spoken unasked must be right."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from pathlib import Path

from device_app.audio import join
from device_app.language.tables import read_table
from device_app.pipeline import Pipeline
from device_app.turn import Clause, Hearing, Hypothesis, TurnResult, Utterance
from dragoman_build import progress
from dragoman_build.evaluation.findings import Findings, Line, Subject, percent
from dragoman_build.recordings import evenly

Trap = Mapping[str, str]

_FORMS = str.maketrans("يىك۰۱۲۳۴۵۶۷۸۹٠١٢٣٤٥٦٧٨٩٫", "ییک01234567890123456789.")


def read_traps(path: Path) -> list[Trap]:
    return [row for _, row in read_table(path, ("lang", "text", "must", "must_not"))]


def is_right(trap: Trap, translation: str) -> bool:
    """It must match every pattern in `must`, and not `must_not`."""
    text = "".join(letter for letter in translation.lower() if unicodedata.category(letter) not in ("Mn", "Cf"))
    text = re.sub(r"(?<=\d),(?=\d{3})", "", text.translate(_FORMS))
    must, must_not = (trap[column].translate(_FORMS) for column in ("must", "must_not"))
    wanted = all(re.search(pattern, text) for pattern in must.split(" && "))
    return wanted and not (must_not and re.search(must_not, text))


def without_scores(text: str) -> Hearing:
    """As Vosk would give it: no score, no capitals and no punctuation."""
    spaced = re.sub("[。，？！]", " ", text).strip()
    best = Hypothesis(re.sub(r"[?!،؟]|[.,](?!\d)", "", spaced).lower())
    return Hearing(best, alternatives=lambda _: [best])


def say_and_hear(pipeline: Pipeline, text: str, language: str) -> TurnResult:
    speech = pipeline.speech(language).stream(Utterance(language, (Clause(text),)))
    return pipeline.translate_audio(join(list(speech)), language)


def evaluate(subject: Subject) -> Findings:
    pipeline = subject.pipeline
    ways: dict[str, Callable[[str, str], TurnResult]] = {
        "typed": pipeline.translate_text,
        "no scores": lambda text, language: pipeline.route([without_scores(text)], language),
        "spoken": lambda text, language: say_and_hear(pipeline, text, language),
    }
    findings = Findings("Traps", ("Set", "Given as", "Traps", "Spoken and right %", "Spoken and wrong"))
    for path in [*subject.data.glob("text/test/traps.tsv"), *subject.traps]:
        traps = read_traps(path)
        if not {trap["lang"] for trap in traps} <= pipeline.phrasebook.languages.keys():
            continue
        name = f"{path.parent.name}/{path.name}"
        for way, turn in ways.items():
            lines = []
            for trap in progress.each(evenly(traps, subject.limit), f"{name}, {way}"):
                result = turn(trap["text"], trap["lang"])
                right = bool(result.best and is_right(trap, result.best.translation.text))
                lines.append(Line(f"{name}, {way}", trap["text"], trap.get("good", ""), result, right))
            wrong = sum(line.spoken and not line.right for line in lines)
            findings.rows.append(
                (name, way, len(lines), percent([line.spoken and line.right for line in lines]), wrong)
            )
            findings.lines += lines
    return findings

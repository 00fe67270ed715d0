"""The sheet of turns that a bilingual rates, and what each kind of error costs."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from device_app.errors import InputError
from device_app.sheets import read_columns
from dragoman_build.evaluation.findings import Findings

BEST = 5
RATING, ERRORS = "rating", "errors"
_SEPARATOR = re.compile("[;,|،؛，、]")
_TIMES = re.compile(r"(.+?) [x×] ?(\d{1,2})")
_RATING = re.compile(r"(\d(?:[.,٫]\d+)?)(?: ?/ ?5)?")
_NO_ERROR = {"", "none", "ok", "n/a", "no errors"}
_MAX_CATEGORIES = 200


@dataclass(frozen=True)
class Rated:
    rating: float
    errors: Counter[str]
    cells: Mapping[str, str]


@dataclass(frozen=True)
class Category:
    name: str
    count: int
    weight: float
    """What one such error takes off a rating."""
    standard_error: float | None
    """None where the sheet cannot separate it from another category, or is too short to tell."""
    examples: Sequence[Rated]
    """The worst first."""

    @property
    def damage(self) -> float:
        return self.count * self.weight


@dataclass(frozen=True)
class Analysis:
    turns: Sequence[Rated]
    categories: Sequence[Category]
    """By total damage."""
    inseparable: Sequence[str]
    misfit: float
    """Root mean square, in points of the rating."""

    def findings(self) -> Findings:
        total = sum(max(category.damage, 0) for category in self.categories) or 1
        findings = Findings("Errors by total damage", ("Category", "Count", "Weight", "±", "Damage", "Share %"))
        for each in self.categories:
            spread = "" if each.standard_error is None else f"{each.standard_error:.2f}"
            share = 100 * max(each.damage, 0) / total
            findings.rows.append((each.name, each.count, f"{each.weight:.2f}", spread, each.damage, share))
        return findings

    def remarks(self) -> Iterator[str]:
        mean = sum(turn.rating for turn in self.turns) / len(self.turns)
        yield f"Turns rated: {len(self.turns)}. Mean rating: {mean:.2f}. RMS error of the fit: {self.misfit:.2f}."
        if unexplained := sum(turn.rating < BEST and not turn.errors for turn in self.turns):
            yield f"Rated under {BEST} with no error named: {unexplained}."
        if self.inseparable:
            yield f"These only occur together, so their weights cannot be told apart: {', '.join(self.inseparable)}."


def sheet_lines(everything: Sequence[Findings]) -> Iterator[list[str]]:
    yield [
        *("set", "source", "heard", "translation", "reference", RATING, ERRORS),
        *("decision", "route", "confidence", "reasons", "right"),
    ]
    for line in (line for findings in everything for line in findings.lines):
        result, best = line.result, line.result.best
        yield [
            *(line.group, line.source, result.transcript, line.translation, line.reference, "", "", result.decision),
            *((best.route, f"{best.confidence:.3f}") if best else ("", "")),
            "; ".join(map(str, result.reasons)),
            {True: "yes", False: "no", None: ""}[line.right],
        ]


def read_ratings(path: Path) -> list[Rated]:
    """A row with neither a rating nor an error has not been judged."""
    turns = []
    for line, cells in read_columns(path, (RATING, ERRORS)):
        errors = _errors(cells[ERRORS])
        if not cells[RATING] and not errors:
            continue
        found = _RATING.fullmatch(cells[RATING])
        rating = float(re.sub("[,٫]", ".", found[1])) if found else 0
        if not 1 <= rating <= BEST:
            raise InputError(f"{path}, line {line}: the rating is '{cells[RATING][:20]}': give one from 1 to {BEST}.")
        turns.append(Rated(rating, errors, cells))
    return turns


def _errors(cell: str) -> Counter[str]:
    errors: Counter[str] = Counter()
    for part in _SEPARATOR.split(cell.casefold()):
        name = " ".join(re.sub("[-–—_]", " ", part).split()).rstrip(".")
        name, times = found.groups() if (found := _TIMES.fullmatch(name)) else (name, "1")
        if name not in _NO_ERROR:
            errors[name] += int(times)
    return +errors


def analyse(turns: Sequence[Rated]) -> Analysis:
    """Least squares for: the best rating minus a turn's rating is the sum of its errors' weights."""
    names = sorted({name for turn in turns for name in turn.errors})
    if len(names) > _MAX_CATEGORIES:
        raise InputError(f"The sheet names over {_MAX_CATEGORIES} categories: put comments in another column.")
    counts = np.array([[turn.errors[name] for name in names] for turn in turns], float)
    losses = np.array([BEST - turn.rating for turn in turns])
    inverse = np.linalg.pinv(counts, 1e-10)
    weights = inverse @ losses
    squares = float(np.square(losses - counts @ weights).sum())
    # On the diagonal of this projection, 1 marks a weight that the sheet determines.
    determined = np.diag(inverse @ counts)
    freedom = len(turns) - round(determined.sum())
    spreads = np.sqrt(np.square(inverse).sum(axis=1) * squares / max(freedom, 1))
    separable = dict(zip(names, np.isclose(determined, 1), strict=True))
    categories = [
        Category(
            name,
            int(count),
            round(float(weight), 9) + 0.0,
            float(spread) if freedom and separable[name] else None,
            sorted((turn for turn in turns if name in turn.errors), key=lambda turn: (turn.rating, len(turn.errors))),
        )
        for name, count, weight, spread in zip(names, counts.sum(axis=0), weights, spreads, strict=True)
    ]
    categories.sort(key=lambda category: -category.damage)
    return Analysis(turns, categories, [name for name in names if not separable[name]], (squares / len(turns)) ** 0.5)

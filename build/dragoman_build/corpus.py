"""Parallel text: tab-separated, English first, with an optional third column of colloquial wording."""

import itertools
import math
import re
import statistics
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from device_app.errors import InputError
from device_app.language import Language
from device_app.sheets import read_tsv
from device_app.text_files import read_lines
from dragoman_build.scoring import sentence_key

_DEVELOPMENT_ONE_IN = 40
_MAX_WORDS = 40
_LENGTH_FACTOR = 2.4
_LENGTH_SLACK = 8
_MIN_ROWS_TO_ALIGN = 30
_MIN_LENGTH_CORRELATION = 0.45
_WINDOW = 60
_ROWS_TO_TELL_SCRIPT = 100


@dataclass(frozen=True)
class Sentence:
    english: str
    other: str
    colloquial: str = ""
    place: str = ""
    into_english_only: bool = False

    @property
    def held_out(self) -> bool:
        """For development. It depends on the English alone, so it is the same in every round and every language."""
        return zlib.crc32(sentence_key(self.english).encode()) % _DEVELOPMENT_ONE_IN == 0


def corpus_files(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        files = sorted(path.glob("*.tsv")) if path.is_dir() else [path]
        if not files:
            raise InputError(f"{path} holds no .tsv files.")
        yield from files


def read_parallel(path: Path) -> list[Sentence]:
    sentences = []
    for number, cells in read_tsv(path):
        if any(cells):
            english, other, colloquial, *_ = *cells, "", ""
            sentences.append(Sentence(english, other, colloquial, f"{path}:{number}"))
    if not sentences:
        raise InputError(f"{path} is empty: give it a sentence, a tab and its translation on each line.")
    if not any(sentence.other for sentence in sentences):
        raise InputError(f"{path} has no second column: put a tab between each sentence and its translation.")
    return sentences


def read_oriented(path: Path, english: Language, other: Language) -> list[Sentence]:
    """For a command that uses every row, and does not `screen` them."""
    rows = read_parallel(path)
    advice = _column_advice(other)
    require_script(f"{path}, column 1,", [row.english for row in rows], english, advice)
    require_script(f"{path}, column 2,", [row.other for row in rows], other, advice)
    require_script(f"{path}, column 3,", [row.colloquial for row in rows], other, advice)
    return rows


def require_script(place: str, texts: Iterable[str], language: Language, advice: str) -> None:
    own, foreign = language.letters("".join(itertools.islice(filter(None, texts), _ROWS_TO_TELL_SCRIPT)))
    if foreign > own:
        raise InputError(f"{place} is not in {language.name}. {advice}")


def _column_advice(other: Language) -> str:
    return f"Put English first, {other.name} second, and nothing third but its colloquial form."


def screen(sentences: Sequence[Sentence], english: Language, other: Language) -> tuple[list[Sentence], list[str]]:
    """One file's usable sentences, and what is wrong with each of the rest. A slipped column is an error."""
    filled = [sentence for sentence in sentences if sentence.english and sentence.other]
    _require_aligned(filled)
    ratio = statistics.median([len(sentence.other) / len(sentence.english) for sentence in filled] or [1])
    kept, faults = [], []
    for sentence in sentences:
        if fault := _fault(sentence, ratio, english, other):
            faults.append(f"{sentence.place}: {fault}")
        elif len(sentence.english.split()) <= _MAX_WORDS:
            kept.append(sentence)
    if len(faults) > len(sentences) / 2:
        raise InputError(f"{faults[0]}, as in most of the file. {_column_advice(other)}")
    return kept, faults


def _fault(sentence: Sentence, ratio: float, english: Language, other: Language) -> str | None:
    if not sentence.english or not sentence.other:
        return "one side is empty"
    for text, language in (sentence.english, english), (sentence.other, other), (sentence.colloquial, other):
        own, foreign = language.letters(text)
        if foreign > own:
            return f"the {language.name} is in the wrong script"
    lengths = ratio * (len(sentence.english) + _LENGTH_SLACK), len(sentence.other) + ratio * _LENGTH_SLACK
    return "one side is far longer than the other" if max(lengths) > _LENGTH_FACTOR * min(lengths) else None


def _require_aligned(sentences: Sequence[Sentence]) -> None:
    """Lengths go together. Where they go far better with the row above or below, a cell was lost or added."""
    english, other = ([math.log(len(getattr(row, side))) for row in sentences] for side in ("english", "other"))
    for start in range(0, len(sentences) - _MIN_ROWS_TO_ALIGN + 1, _WINDOW):
        ours, theirs = english[start : start + _WINDOW], other[start : start + _WINDOW]
        fit = _correlation(ours, theirs)
        slipped = max(_correlation(ours[1:], theirs[:-1]), _correlation(ours[:-1], theirs[1:]))
        if fit < _MIN_LENGTH_CORRELATION and slipped > fit + _MIN_LENGTH_CORRELATION and slipped > 0.7:
            raise InputError(f"{sentences[start].place}: from about here the columns are one row apart. Realign them.")


def _correlation(first: Sequence[float], second: Sequence[float]) -> float:
    return statistics.correlation(first, second) if len(set(first)) > 1 and len(set(second)) > 1 else 0.0


def forbidden_keys(paths: Iterable[Path]) -> set[str]:
    """Every cell of every table or text under the paths, and each sentence in it, to be kept out of training."""
    files = [
        file for path in paths for file in ([*path.rglob("*.tsv"), *path.rglob("*.txt")] if path.is_dir() else [path])
    ]
    cells = {cell for file in files for line in read_lines(file) for cell in line.split("\t")}
    return {sentence_key(text) for cell in cells for text in (cell, *re.split(r"(?<=[.?!؟。]) ", cell))} - {""}

"""Reads and writes phrases as CSV or TSV, the way spreadsheets save them."""

import csv
import hashlib
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from device_app.errors import InputError
from device_app.phrasebook.user_phrase import UserPhrase
from device_app.text_files import read_text

MAX_FILE_MB = 50
MAX_CELL_CHARACTERS = 2000
VARIANT_SEPARATOR = " | "
_MAX_TITLE_LINES = 50
_DELIMITERS = "\t,;|"
_FLAGS = ("reviewed", "disabled", "insist")
_YES = {"yes", "y", "true", "1", "x", "✓", "✔"}
_NO = {"no", "n", "false", "0"}
# An apostrophe makes a spreadsheet show the cell as text. Text that already starts so gets one more.
_FORMULA = re.compile("'*[=+@＝＋－＠-]")
_SPREADSHEET_ERROR = re.compile(r"#(?:NAME\?|VALUE!|REF!|N/A|ERROR!|DIV/0!)|Err:\d+")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")


@dataclass(frozen=True)
class Row:
    """Each mapping is by language code, and holds the cells that are filled in. A blank flag is None."""

    line: int
    id: str | None
    text: Mapping[str, str]
    spoken: Mapping[str, str]
    variants: Mapping[str, tuple[str, ...]]
    """Also holds an empty cell, which clears the user's variants."""
    reviewed: bool | None = None
    disabled: bool | None = None
    insist: bool | None = None

    @property
    def phrase(self) -> UserPhrase:
        wording = "\n".join(text for _, text in sorted(self.text.items()))
        id_ = self.id or hashlib.sha256(wording.encode()).hexdigest()[:12]
        full_id = id_ if "/" in id_ else f"user/{id_}"
        return UserPhrase(full_id, self.text, self.spoken, self.variants, bool(self.disabled), bool(self.reviewed))


def read_rows(path: Path, languages: Sequence[str]) -> list[Row]:
    """`languages` are the pack's two codes, which head the columns."""
    lines = io.StringIO(read_text(path, MAX_FILE_MB), newline=None).readlines()
    header_line, delimiter, header = _find_header(path, lines, languages)
    rows: dict[str, Row] = {}
    for line, raw_cells in _records(path, lines[header_line:], header_line, delimiter):
        cells = list(map(_clean, raw_cells))
        if not any(cells) or _column_names(cells) == header:
            continue
        try:
            row = _row(line, header, cells, languages)
            phrase = row.phrase
            if (first := rows.setdefault(phrase.id, row)).phrase != phrase:
                raise ValueError(f"it repeats the phrase of line {first.line} with other cells: keep one of them")
        except ValueError as error:
            raise InputError(f"{path}, line {line}: {error}.") from error
    if not rows:
        raise InputError(f"{path} has no phrases below its header: add a row for each.")
    return list(rows.values())


def write_table(file: TextIO, table: Iterable[Sequence[str]], delimiter: str = ",") -> None:
    safe = ([f"'{cell}" if _FORMULA.match(cell.lstrip()) else cell for cell in row] for row in table)
    csv.writer(file, delimiter=delimiter).writerows(safe)


def _find_header(path: Path, lines: Sequence[str], languages: Sequence[str]) -> tuple[int, str, list[str]]:
    if not any(line.strip() for line in lines):
        raise InputError(f"{path} is empty: give it the columns {' and '.join(languages)}, and a row for each phrase.")
    known = {"id", *_FLAGS, *(f"{code}{column}" for code in languages for column in ("", "_spoken", "_variants"))}
    for number, line in enumerate(lines[:_MAX_TITLE_LINES], 1):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line[:MAX_CELL_CHARACTERS]], delimiter=delimiter, skipinitialspace=True), [])
            header = _column_names(map(_clean, cells))
            used = [name for name in header if name in known]
            if set(languages) <= set(used) or ("id" in used and len(used) > 1):
                if twice := next((name for name in used if used.count(name) > 1), None):
                    raise InputError(f"{path}, line {number}: two columns are headed '{twice}'. Remove one.")
                return number, delimiter, header
    number, first = next((number, line.strip()) for number, line in enumerate(lines, 1) if line.strip())
    raise InputError(
        f"{path} has no header row with the columns '{languages[0]}' and '{languages[1]}'; "
        f"line {number} is '{first[:60]}'. Add that row above the phrases."
    )


def _column_names(cells: Iterable[str]) -> list[str]:
    return [re.sub("[ -]", "_", cell.casefold()) for cell in cells]


def _records(path: Path, lines: Sequence[str], offset: int, delimiter: str) -> list[tuple[int, list[str]]]:
    """Each row with its first line's number."""
    records: list[tuple[int, list[str]]] = []
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = offset + 1
    try:
        for cells in reader:
            if delimiter == "\t" and any("\t" in cell and "\n" in cell for cell in cells):
                raise csv.Error
            records.append((line, cells))
            line = offset + reader.line_num + 1
    except csv.Error as error:
        if delimiter == "\t":
            # Spreadsheets quote their TSV, and people and scripts do not: there a quotation mark is only text.
            return [(number, text.split("\t")) for number, text in enumerate(lines, offset + 1)]
        raise InputError(
            f'{path}, line {line}: a quotation mark is not closed, or a cell is far too long. Inside a cell write "".'
        ) from error
    return records


def _clean(cell: str) -> str:
    cell = " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFC", cell)).split())
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _row(line: int, header: Sequence[str], cells: Sequence[str], languages: Sequence[str]) -> Row:
    if any(cell and not name for name, cell in zip(header, cells, strict=False)) and not _is_index(header, cells):
        raise ValueError("it has text in a column with no heading: put quotes round a cell that holds a comma")
    if any(cells[len(header) :]):
        raise ValueError("it has more cells than the header: put quotes round a cell that holds a comma")
    named = dict(zip(header, cells, strict=False))
    row = Row(
        line,
        named.get("id") or None,
        dict(_filled(named, languages, "")),
        dict(_filled(named, languages, "_spoken")),
        {
            code: tuple(variant.strip() for variant in cell.split("|") if variant.strip())
            for code in languages
            if (cell := _checked(named, f"{code}_variants")) is not None
        },
        *(_flag(name, named.get(name, "")) for name in _FLAGS),
    )
    if row.id is None and (missing := [code for code in languages if code not in row.text]):
        raise ValueError(f"the '{missing[0]}' cell is empty: fill it in or delete the row")
    return row


def _is_index(header: Sequence[str], cells: Sequence[str]) -> bool:
    """Row numbers are often saved under an empty heading."""
    return all(cell.isdigit() for name, cell in zip(header, cells, strict=False) if cell and not name)


def _filled(named: Mapping[str, str], languages: Sequence[str], suffix: str) -> Iterator[tuple[str, str]]:
    return ((code, cell) for code in languages if (cell := _checked(named, code + suffix)))


def _checked(named: Mapping[str, str], column: str) -> str | None:
    cell = named.get(column)
    if not cell:
        return cell
    if len(cell) > MAX_CELL_CHARACTERS:
        raise ValueError(f"the '{column}' cell has over {MAX_CELL_CHARACTERS} characters: split the phrase")
    if _SPREADSHEET_ERROR.fullmatch(cell):
        raise ValueError(f"the '{column}' cell holds the spreadsheet error {cell}: type its text again")
    if "\ufffd" in cell or ("??" in cell and not any(letter.isalpha() for letter in cell)):
        raise ValueError(f"the letters of the '{column}' cell were lost in saving: save the sheet as CSV UTF-8")
    return cell


def _flag(column: str, cell: str) -> bool | None:
    if cell and cell.casefold() not in _YES | _NO:
        raise ValueError(f"the '{column}' cell is '{cell[:20]}': write yes or no")
    return cell.casefold() in _YES if cell else None

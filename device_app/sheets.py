"""Reads and writes CSV and TSV, the way spreadsheets save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TextIO

from device_app.errors import InputError
from device_app.text_files import read_text

MAX_FILE_MB = 50
MAX_CELL_CHARACTERS = 2000
_MAX_TITLE_LINES = 50
_DELIMITERS = "\t,;|"
# An apostrophe makes a spreadsheet show the cell as text. Text that already starts so gets one more.
_FORMULA = re.compile("'*[=+@＝＋－＠-]")
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")


def read_columns(
    path: Path, required: Sequence[str], optional: Collection[str] = (), key: str = ""
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line number, and its cells by lower-case heading. With the `key` column, any one other will do."""
    lines = _lines(read_text(path, MAX_FILE_MB))
    header_line, delimiter, header = _find_header(path, lines, required, {*required, *optional}, key)
    found = False
    for line, raw_cells in _records(path, lines[header_line:], header_line, delimiter):
        cells = list(map(_clean, raw_cells))
        if not any(cells) or _column_names(cells) == header:
            continue
        advice = "put quotes round a cell that holds a comma"
        if any(cell and not name for name, cell in zip(header, cells, strict=False)) and not _is_index(header, cells):
            raise InputError(f"{path}, line {line}: it has text in a column with no heading: {advice}.")
        if any(cells[len(header) :]):
            raise InputError(f"{path}, line {line}: it has more cells than the header: {advice}.")
        found = True
        yield line, dict.fromkeys(required if key not in header else (), "") | dict(zip(header, cells, strict=False))
    if not found:
        raise InputError(f"{path} has nothing below its header: add a row for each entry.")


def read_tsv(path: Path) -> list[tuple[int, list[str]]]:
    """Each row's line number and cells, for a file with no header."""
    records = _records(path, _lines(read_text(path)), 0, "\t")
    return [(line, [" ".join(cell.split()) for cell in cells]) for line, cells in records]


def write_table(file: TextIO, table: Iterable[Sequence[str]], delimiter: str = ",") -> None:
    safe = ([f"'{cell}" if _FORMULA.match(cell.lstrip()) else cell for cell in row] for row in table)
    csv.writer(file, delimiter=delimiter).writerows(safe)


def sheet_bytes(table: Iterable[Sequence[str]], suffix: str) -> bytes:
    """Without the byte-order mark, Excel would read the file in the computer's old code page."""
    text = io.StringIO()
    write_table(text, table, "\t" if suffix.lower() == ".tsv" else ",")
    return text.getvalue().encode("utf-8-sig")


def _lines(text: str) -> list[str]:
    return io.StringIO(text, newline=None).readlines()


def _find_header(
    path: Path, lines: Sequence[str], required: Sequence[str], known: Collection[str], key: str
) -> tuple[int, str, list[str]]:
    wanted = " and ".join(f"'{name}'" for name in required)
    if not any(line.strip() for line in lines):
        raise InputError(f"{path} is empty: give it the columns {wanted}, and a row for each entry.")
    for number, line in enumerate(lines[:_MAX_TITLE_LINES], 1):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line[:MAX_CELL_CHARACTERS]], delimiter=delimiter, skipinitialspace=True), [])
            header = _column_names(map(_clean, cells))
            used = [name for name in header if name in known]
            if set(required) <= set(used) or (key in used and len(used) > 1):
                if twice := next((name for name in used if used.count(name) > 1), None):
                    raise InputError(f"{path}, line {number}: two columns are headed '{twice}'. Remove one.")
                return number, delimiter, header
    number, first = next((number, line.strip()) for number, line in enumerate(lines, 1) if line.strip())
    raise InputError(
        f"{path} has no header row with the columns {wanted}; line {number} is '{first[:60]}'. Add that row first."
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
            # Spreadsheets quote their TSV, and people and scripts do not: there a quotation mark may be only text.
            return [(number, [*map(_unquoted, text.split("\t"))]) for number, text in enumerate(lines, offset + 1)]
        raise InputError(
            f'{path}, line {line}: a quotation mark is not closed, or a cell is far too long. Inside a cell write "".'
        ) from error
    return records


def _unquoted(cell: str) -> str:
    quoted = _QUOTED.fullmatch(cell.strip())
    return quoted[1].replace('""', '"') if quoted else cell


def _clean(cell: str) -> str:
    cell = " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFC", cell)).split())
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _is_index(header: Sequence[str], cells: Sequence[str]) -> bool:
    """Row numbers are often saved under an empty heading."""
    return all(cell.isdigit() for name, cell in zip(header, cells, strict=False) if cell and not name)

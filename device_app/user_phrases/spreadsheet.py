"""Reads phrases from a spreadsheet."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from device_app.errors import InputError
from device_app.phrasebook.user_phrase import UserPhrase
from device_app.sheets import MAX_CELL_CHARACTERS, read_columns

VARIANT_SEPARATOR = " | "
FEMININE, SPOKEN_FEMININE = "_f", "_spoken_f"
"""After a language's code, they head the wording for a woman addressed."""
_FLAGS = ("reviewed", "disabled", "insist")
_YES = {"yes", "y", "true", "1", "x", "✓", "✔"}
_NO = {"no", "n", "false", "0"}
_SPREADSHEET_ERROR = re.compile(r"#(?:NAME\?|VALUE!|REF!|N/A|ERROR!|DIV/0!)|Err:\d+")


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
    text_f: Mapping[str, str] = field(default_factory=dict)
    spoken_f: Mapping[str, str] = field(default_factory=dict)

    @property
    def phrase(self) -> UserPhrase:
        wording = "\n".join(text for _, text in sorted(self.text.items()))
        id_ = self.id or hashlib.sha256(wording.encode()).hexdigest()[:12]
        full_id = id_ if "/" in id_ else f"user/{id_}"
        flags = bool(self.disabled), bool(self.reviewed)
        # A script without vowels may write both wordings alike.
        text_f = {code: self.text[code] for code in self.spoken_f if code in self.text} | dict(self.text_f)
        return UserPhrase(full_id, self.text, self.spoken, self.variants, *flags, text_f, self.spoken_f)


def wording_columns(languages: Sequence[str]) -> list[str]:
    """`languages` are English and then the other, in which alone a woman may be addressed differently."""
    both = [f"{code}{column}" for code in languages for column in ("", "_spoken", "_variants")]
    return [*both, languages[-1] + FEMININE, languages[-1] + SPOKEN_FEMININE]


def read_rows(path: Path, languages: Sequence[str]) -> list[Row]:
    """`languages` are the pack's two codes, which head the columns."""
    known = {"id", *_FLAGS, *wording_columns(languages)}
    rows: dict[str, Row] = {}
    for line, named in read_columns(path, languages, known, key="id"):
        try:
            row = parse_row(line, named, languages)
            phrase = row.phrase
            if (first := rows.setdefault(phrase.id, row)).phrase != phrase:
                raise ValueError(f"it repeats the phrase of line {first.line} with other cells: keep one of them")
        except ValueError as error:
            raise InputError(f"{path}, line {line}: {error}.") from error
    return list(rows.values())


def parse_row(line: int, named: Mapping[str, str], languages: Sequence[str]) -> Row:
    reviewed, disabled, insist = (parse_flag(name, named.get(name, "")) for name in _FLAGS)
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
        reviewed,
        disabled,
        insist,
        dict(_filled(named, languages[-1:], FEMININE)),
        dict(_filled(named, languages[-1:], SPOKEN_FEMININE)),
    )
    if row.id is None and (missing := [code for code in languages if code not in row.text]):
        raise ValueError(f"the '{missing[0]}' cell is empty: fill it in or delete the row")
    return row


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


def parse_flag(column: str, cell: str) -> bool | None:
    if cell and cell.casefold() not in _YES | _NO:
        raise ValueError(f"the '{column}' cell is '{cell[:20]}': write yes or no")
    return cell.casefold() in _YES if cell else None

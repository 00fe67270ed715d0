"""The sheets that a bilingual fills. Each row has an id, which says where it goes on its return."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from device_app.errors import InputError
from device_app.packs.files import replacing
from device_app.sheets import read_columns, sheet_bytes
from device_app.turn import ENGLISH
from device_app.user_phrases.spreadsheet import Row, parse_row, wording_columns

GENDER = "gender"


@dataclass(frozen=True)
class Answer:
    """A row that has come back."""

    path: Path
    language: str
    row: Row
    cells: Mapping[str, str]

    @property
    def id(self) -> str:
        return self.row.id or ""

    @property
    def place(self) -> str:
        return f"{self.path}, line {self.row.line}"

    @property
    def english(self) -> str:
        return self.row.text.get(ENGLISH, "")

    @property
    def text(self) -> str:
        return self.row.text.get(self.language, "")

    @property
    def spoken(self) -> str:
        return self.row.spoken.get(self.language, "")

    @property
    def variants(self) -> tuple[str, ...]:
        return self.row.variants.get(self.language, ())

    @property
    def text_f(self) -> str:
        return self.row.phrase.text_f.get(self.language, "")

    @property
    def spoken_f(self) -> str:
        return self.row.spoken_f.get(self.language, "")

    @property
    def gender(self) -> str:
        return self.cells.get(GENDER, "").casefold()

    @property
    def content(self) -> tuple[str, ...]:
        return self.text, self.spoken, self.text_f, self.spoken_f, self.gender, *self.variants

    def fault(self, problem: str) -> InputError:
        return InputError(f"{self.place}: {problem}. Nothing was changed.")


def read_answers(path: Path, language: str) -> Iterator[Answer]:
    optional = [*wording_columns((ENGLISH, language)), GENDER]
    for line, cells in read_columns(path, ("id", ENGLISH, language), optional):
        try:
            row = parse_row(line, cells, (ENGLISH, language))
        except ValueError as error:
            raise InputError(f"{path}, line {line}: {error}.") from error
        yield Answer(path, language, row, cells)


def require_new(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".tsv"):
        raise InputError(f"{path} would be plain text: name a .csv file, which spreadsheets open too.")
    if path.exists():
        raise InputError(f"{path} exists already, and may hold someone's work: name a new file.")


def write_sheet(path: Path, table: Iterable[Sequence[str]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.write_bytes(sheet_bytes(table, path.suffix))


def text_id(kind: str, text: str) -> str:
    return f"{kind}/{hashlib.sha256(text.encode()).hexdigest()[:10]}"

"""The rows of a side's tables."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from device_app.language.tables import read_table
from device_app.turn import Clause


def rows(folder: Path, pattern: str) -> Iterator[dict[str, str]]:
    """Of every file that matches, so a side may lack a table."""
    for path in sorted(folder.glob(pattern)):
        yield from (row for _, row in read_table(path, ["text"]))


def clause_of(row: Mapping[str, str], female: bool = False) -> Clause:
    """The wording for a woman addressed has no text where she hears the same as a man."""
    suffix = "_f" if female else ""
    return Clause(row.get(f"text{suffix}", ""), row.get(f"spoken{suffix}") or None)


def phrase_rows(english_folder: Path, folder: Path) -> Iterator[tuple[dict[str, str], dict[str, str]]]:
    """Each phrase's English row, which has its tags, with its row in `folder`."""
    for path in sorted(english_folder.glob("phrases/*.tsv")):
        english = {row["id"]: row for row in rows(english_folder, f"phrases/{path.name}")}
        yield from ((english[row["id"]], row) for row in rows(folder, f"phrases/{path.name}") if row["id"] in english)

"""The two notations of a pack's text: tab-separated tables and `(a/b)` choices."""

import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from device_app.errors import PackError
from device_app.text_files import read_lines

_CHOICE = re.compile(r"\(([^()]*)\)")


def read_table(path: Path, required: Sequence[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row, after its place as `file:line`. Cells missing from the end of a row are empty."""
    header, *lines = read_lines(path, fault=PackError)
    columns = [name.strip().lower() for name in header.split("\t")]
    if missing := [name for name in required if name not in columns]:
        advice = "It must be the first line, with tabs between the columns and no quotes."
        raise PackError(f"{path}:1: the header lacks {', '.join(missing)}. {advice}")
    for number, line in enumerate(lines, 2):
        if not line.strip():
            continue
        cells = [cell.strip() for cell in line.split("\t")]
        if any(cells[len(columns) :]):
            raise PackError(f"{path}:{number}: {len(cells)} cells under {len(columns)} columns. Remove the extra tab.")
        yield f"{path}:{number}", dict(itertools.zip_longest(columns, cells[: len(columns)], fillvalue=""))


def expand_choices(text: str) -> list[str]:
    """`(a/b) c (d/)` gives `a c d`, `a c`, `b c d` and `b c`."""
    options = [piece.split("/") if place % 2 else [piece] for place, piece in enumerate(_CHOICE.split(text))]
    return [" ".join("".join(chosen).split()) for chosen in itertools.product(*options)]


def listed(items: str) -> list[str]:
    """The entries of a comma-separated list, with their choices expanded."""
    return [entry for item in items.split(",") for entry in expand_choices(item) if entry]

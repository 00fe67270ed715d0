"""A large table of token embeddings, of which only the rows in use are ever read.

The decoder's output layer holds the same numbers, but packed so that no row can be looked up. Mapped into memory, this
second copy would soon be resident too, since the system maps whole blocks around each row that is touched.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

EMBEDDINGS_FILE = "embeddings.bin"
_STORED = np.dtype("<f2")


def write_embeddings(folder: Path, table: NDArray[np.float32]) -> None:
    table.astype(_STORED).tofile(folder / EMBEDDINGS_FILE)


def read_embeddings(folder: Path, tokens: Sequence[int], width: int) -> NDArray[np.float32]:
    rows, row_bytes = [], width * _STORED.itemsize
    with (folder / EMBEDDINGS_FILE).open("rb", buffering=0) as file:
        for token in tokens:
            file.seek(token * row_bytes)
            rows.append(file.read(row_bytes))
    return np.frombuffer(b"".join(rows), _STORED).reshape(len(tokens), width).astype(np.float32)

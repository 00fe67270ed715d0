"""libsndfile stops reading an MP3 at the length that it expects, and says nothing.

With no length header it guesses from the first frame, and of several files joined together it sees only the first.
From a pipe it expects nothing, and reads to the end.
"""

import contextlib
import os
import re
import shutil
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

_FIRST_FRAME_BYTES = 64
_ID3_HEADER_BYTES = 10
# Its flags say that the counts of frames and of bytes follow.
_LENGTH_HEADER = re.compile(rb"(?:Xing|Info)\0\0\0(?P<flags>.)....(?P<bytes>....)", re.DOTALL)
_HAS_FRAMES, _HAS_BYTES = 1, 2
_CLOSING_TAGS_BYTES = 4096


def states_its_length(path: Path) -> bool:
    with path.open("rb") as file:
        start = _skip_tags(file)
        header = _LENGTH_HEADER.search(file.read(_FIRST_FRAME_BYTES))
    if not header or not header["flags"][0] & _HAS_FRAMES:
        return False
    stated = int.from_bytes(header["bytes"])
    return not header["flags"][0] & _HAS_BYTES or path.stat().st_size - start <= stated + _CLOSING_TAGS_BYTES


@contextlib.contextmanager
def frames_through_pipe(path: Path) -> Iterator[int]:
    """Gives the end to read from, which its reader must close."""
    with path.open("rb") as file:
        reading, writing = os.pipe()

        def feed() -> None:
            with contextlib.suppress(BrokenPipeError), os.fdopen(writing, "wb") as pipe:
                _skip_tags(file)
                pipe.write(_LENGTH_HEADER.sub(lambda header: bytes(len(header[0])), file.read(_FIRST_FRAME_BYTES)))
                shutil.copyfileobj(file, pipe)

        feeder = threading.Thread(target=feed, daemon=True)
        feeder.start()
        try:
            yield reading
        finally:
            feeder.join()


def _skip_tags(file: BinaryIO) -> int:
    """Goes to the first frame."""
    start = 0
    while len(header := file.read(_ID3_HEADER_BYTES)) == _ID3_HEADER_BYTES and header.startswith(b"ID3"):
        start = file.seek(sum(byte << 7 * place for place, byte in enumerate(reversed(header[6:]))), os.SEEK_CUR)
    return file.seek(start)

"""Keeps `setup` from removing a version of a pack that a running program has opened.

A lease is a shared lock on the version's record. It needs no write access, and ends with its process.
"""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from device_app.packs.record import RECORD

if sys.platform != "win32":
    import fcntl

# Models load on first use, long after `open_pack`, so a lease is never given back.
_held: dict[Path, BinaryIO] = {}


def hold(version: Path) -> None:
    """Raises FileNotFoundError if the version has been removed."""
    record = version / RECORD
    if version not in _held:
        _held[version] = record.open("rb")
        if sys.platform != "win32":
            fcntl.flock(_held[version], fcntl.LOCK_SH)
    # It may have gone while we waited for the lock.
    record.stat()


@contextlib.contextmanager
def exclusive(version: Path) -> Iterator[None]:
    """Raises BlockingIOError if the version is leased. Windows needs no lock: it will not move a folder in use."""
    if sys.platform == "win32" or not (version / RECORD).exists():
        yield
        return
    with (version / RECORD).open("rb") as record:
        fcntl.flock(record, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield

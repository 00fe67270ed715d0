"""Checksums, and writes that survive a kill or a power cut."""

import contextlib
import errno
import hashlib
import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

MEGABYTE = 1_000_000
_DISK_FULL = (errno.ENOSPC, errno.EDQUOT)


def digest(path: Path, algorithm: str = "sha256") -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.new(algorithm, usedforsecurity=False)).hexdigest()


def digests(folder: Path) -> dict[str, str]:
    """The SHA-256 of every file below `folder`, by relative path."""
    return {path.relative_to(folder).as_posix(): digest(path) for path in sorted(folder.rglob("*")) if path.is_file()}


def differing(folder: Path, expected: Mapping[str, str]) -> list[Path]:
    """The files that are missing, unreadable or changed."""

    def intact(name: str) -> bool:
        try:
            return digest(folder / name) == expected[name]
        except OSError:
            return False

    return [folder / name for name in expected if not intact(name)]


def is_disk_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in _DISK_FULL


def disk_full(needed_bytes: int | None = None) -> OSError:
    return OSError(errno.ENOSPC, f"{needed_bytes // MEGABYTE + 1} MB more is needed" if needed_bytes else "it is full")


def require_space(folder: Path, needed_bytes: int) -> None:
    """Fails now, not after a long transfer."""
    if (missing := needed_bytes - shutil.disk_usage(folder).free) > 0:
        raise disk_full(missing)


def sync(path: Path) -> None:
    """Puts one file, or one folder's list of names, on the disk."""
    windows = sys.platform == "win32"
    if windows and path.is_dir():
        return
    descriptor = os.open(path, os.O_RDWR if windows else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def sync_tree(folder: Path) -> None:
    for path in [*folder.rglob("*"), folder, folder.parent]:
        sync(path)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a path to write to, which then takes the place of `path` whole or not at all."""
    draft = path.with_name(f"{path.name}.part")
    try:
        yield draft
        sync(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    sync(path.parent)


def copy_files(source: Path, target: Path, skip: tuple[str, ...] = ()) -> None:
    """Copies contents only, as a source's modes can be read-only or private. `skip` names top-level entries."""
    target.mkdir(parents=True, exist_ok=True)
    for path in source.iterdir():
        if path.name.startswith(".") or path.name in (*skip, "__pycache__"):
            continue
        if path.is_dir():
            copy_files(path, target / path.name)
        elif path.is_file():
            shutil.copyfile(path, target / path.name)

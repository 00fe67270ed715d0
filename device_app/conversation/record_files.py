"""The record on disk: a file of JSON lines for each conversation, and for each turn saved for review."""

import os
import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TypeVar

import msgspec

from device_app.errors import InputError
from device_app.packs.files import sync
from device_app.packs.home import homes

FORMAT = 1
CONVERSATION = "conversation"
SAVED = "saved"
SERVICE_FOLDER = Path("/var/lib/dragoman/record")


class Header(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    pair: str = ""
    started: str = ""


class Entry(msgspec.Struct, frozen=True, kw_only=True):
    at: str
    speaker: str
    language: str
    transcript: str
    meaning: str = ""
    translation: str = ""
    translation_language: str = ""
    route: str = ""
    standing: str = ""
    """Empty for a turn that was not passed on."""
    outcome: str = ""
    repeated: bool = False
    reasons: tuple[str, ...] = ()


_Line = TypeVar("_Line", Header, Entry)


@dataclass(frozen=True)
class RecordFile:
    path: Path
    header: Header
    entries: tuple[Entry, ...]
    unreadable_lines: int

    @property
    def is_saved_turn(self) -> bool:
        return self.path.name.startswith(SAVED)

    @property
    def audio_path(self) -> Path:
        return self.path.with_suffix(".wav")


def record_folder() -> Path:
    """A systemd service may write only to its state directory."""
    state = os.environ.get("STATE_DIRECTORY", "").partition(":")[0]
    return (Path(state) if state else homes()[0].root) / "record"


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def new_path(folder: Path, kind: str) -> Path:
    """A device with no clock battery boots into the same second again and again."""
    return folder / f"{kind}-{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(3)}.jsonl"


def encode(*lines: Header | Entry) -> bytes:
    return b"".join(msgspec.json.encode(line) + b"\n" for line in lines)


def append(path: Path, data: bytes) -> None:
    """On the disk when it returns, and readable by its owner alone. A full disk leaves no half line."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(path, "ab", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        size = file.tell()
        try:
            while data:
                data = data[file.write(data) :]
            os.fsync(file.fileno())
        except OSError:
            file.truncate(size)
            raise
    if not size:
        sync(path.parent)


def own_files(folder: Path) -> list[Path]:
    names = (f"{kind}-*-*-*.{suffix}" for kind, suffix in ((CONVERSATION, "jsonl"), (SAVED, "jsonl"), (SAVED, "wav")))
    if folder.exists():
        # A glob would take a folder that may not be read for an empty one.
        next(folder.iterdir(), None)
    return sorted(path for name in names for path in folder.glob(name))


def size_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in own_files(folder))


def read_record(folder: Path) -> list[RecordFile]:
    files = [_read(path) for path in own_files(folder) if path.suffix == ".jsonl"]
    return sorted((file for file in files if file.entries or file.unreadable_lines), key=lambda f: f.header.started)


def wipe(folder: Path) -> int:
    """Overwrites each file before removing it, and gives their number."""
    paths = own_files(folder)
    for path in paths:
        if not path.is_symlink():
            with path.open("r+b") as file:
                file.write(bytes(path.stat().st_size))
                file.flush()
                os.fsync(file.fileno())
        path.unlink()
    if paths:
        sync(folder)
    return len(paths)


def _read(path: Path) -> RecordFile:
    first, *rest = path.read_bytes().splitlines() or [b"{}"]
    header = next(_decode([first], Header), None)
    if header and header.format != FORMAT:
        raise InputError(f"{path} has format {header.format}, and this program reads {FORMAT}: upgrade Dragoman.")
    lines = [line for line in rest if line.strip()]
    entries = tuple(_decode(lines, Entry))
    return RecordFile(path, header or Header(), entries, len(lines) - len(entries) + (header is None))


def _decode(lines: list[bytes], kind: type[_Line]) -> Iterator[_Line]:
    """A power cut can leave the last line torn."""
    for line in lines:
        try:
            yield msgspec.json.decode(line.decode("utf-8-sig"), type=kind)
        except (msgspec.DecodeError, UnicodeDecodeError):
            continue

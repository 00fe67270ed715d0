"""Where the sentences go: standard output, or a file that is valid at every moment and can be carried on."""

import contextlib
import os
import stat
import sys
import time
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, Protocol

import msgspec

from device_app.errors import DragomanError, InputError
from device_app.packs.files import replacing
from device_app.transcribe.formats import Layout
from device_app.transcribe.sentence import Position, Sentence

if sys.platform != "win32":
    import fcntl

PROGRESS_SUFFIX = ".dragoman-progress"
FORMAT = 1
START_AGAIN = "name another file, or add --overwrite to start again"

_SAVE_EVERY_S = 1.0
_BLOCK_BYTES = 1 << 20


class Output(Protocol):
    after: Position | None
    """Where an earlier run got to."""

    def add(self, sentence: Sentence) -> None: ...

    def close(self, complete: bool) -> None: ...


class StandardOutput:
    after: Position | None = None

    def __init__(self, layout: Layout) -> None:
        self._layout, self._count = layout, 0
        print(layout.header(), end="")

    def add(self, sentence: Sentence) -> None:
        self._count += 1
        print(self._layout.entry(self._count, sentence), end="", flush=True)

    def close(self, complete: bool) -> None:
        print(self._layout.footer(complete), end="", flush=True)


class _Mark(msgspec.Struct, frozen=True):
    """The start of the file, up to the end of a sentence."""

    size: int = 0
    checksum: int = 0
    sentences: int = 0
    position: Position | None = None

    def then(self, data: bytes, sentences: int, position: Position | None) -> "_Mark":
        return _Mark(self.size + len(data), zlib.crc32(data, self.checksum), self.sentences + sentences, position)


class _Progress(msgspec.Struct, frozen=True):
    """Saved before each write, so that whatever became of the write, the file is known for ours."""

    format: int
    job: str
    before: _Mark
    after: _Mark
    writing: bytes
    """What follows `before` once the write is done."""


class FileOutput:
    def __init__(self, path: Path, file: BinaryIO, layout: Layout, job: str, overwrite: bool) -> None:
        """`job` names whatever else decides the sentences. Nothing in the file changes until there is one to write."""
        self._path, self._file, self._layout, self._job = path, file, layout, f"{job}, as {layout.format}"
        self._progress_path = path.with_name(path.name + PROGRESS_SUFFIX)
        is_empty = not os.fstat(file.fileno()).st_size
        self._saved = _Mark() if overwrite or is_empty else self._earlier_work()
        self.after = self._saved.position
        # What lies past `_firm` is written, but done again by a run that carries on.
        self._firm = self._end = self._saved
        self._unsaved = b""
        self._saved_s = -_SAVE_EVERY_S
        self._has_news = is_empty
        if not self._saved.size:
            self._append(layout.header(), 0, None)
            self._firm = self._end
        if is_empty:
            self._save(complete=False)

    def add(self, sentence: Sentence) -> None:
        self._append(self._layout.entry(self._end.sentences + 1, sentence), 1, sentence.position)
        self._has_news = True
        if sentence.position:
            self._firm = self._end
            if time.monotonic() - self._saved_s >= _SAVE_EVERY_S:
                self._save(complete=False)

    def close(self, complete: bool) -> None:
        if complete or self._has_news:
            self._save(complete)
        if complete:
            self._progress_path.unlink()

    def _append(self, text: str, sentences: int, position: Position | None) -> None:
        self._unsaved += text.encode()
        self._end = self._end.then(text.encode(), sentences, position)

    def _save(self, complete: bool) -> None:
        writing = self._unsaved + self._layout.footer(complete).encode()
        progress = _Progress(FORMAT, self._job, self._saved, self._firm, writing)
        self._has_news = False
        try:
            if os.fstat(self._file.fileno()).st_size != self._saved.size + len(self._open_footer()):
                self._roll_back()
            with replacing(self._progress_path) as draft:
                draft.write_bytes(msgspec.json.encode(progress))
            self._write(writing)
        except OSError as error:
            with contextlib.suppress(OSError):
                self._roll_back()
            raise DragomanError(
                f"Cannot write {self._path}: {error.strerror}. Mend that, and the same command carries on."
            ) from error
        self._unsaved = self._unsaved[self._firm.size - self._saved.size :]
        self._saved, self._saved_s = self._firm, time.monotonic()

    def _roll_back(self) -> None:
        """It needs no more space than the file had."""
        self._write(self._open_footer())

    def _open_footer(self) -> bytes:
        return self._layout.footer(complete=False).encode() if self._saved.size else b""

    def _write(self, data: bytes) -> None:
        self._file.seek(self._saved.size)
        while data:
            data = data[self._file.write(data) :]
        self._file.truncate()
        os.fsync(self._file.fileno())

    def _earlier_work(self) -> _Mark:
        try:
            progress = msgspec.json.decode(self._progress_path.read_bytes(), type=_Progress)
        except FileNotFoundError:
            raise InputError(f"{self._path} already exists: name another file, or add --overwrite.") from None
        except msgspec.DecodeError as error:
            raise InputError(f"{self._progress_path} is damaged: {START_AGAIN}.") from error
        if progress.format != FORMAT or progress.job != self._job:
            raise InputError(f"{self._path} was begun otherwise ({progress.job}): do the same, {START_AGAIN}.")
        checksum = 0
        for start in range(0, progress.before.size, _BLOCK_BYTES):
            checksum = zlib.crc32(self._file.read(min(_BLOCK_BYTES, progress.before.size - start)), checksum)
        rest = self._file.read(len(progress.writing) + _BLOCK_BYTES)
        if checksum == progress.before.checksum:
            footer = self._layout.footer(complete=False).encode()
            if rest in (progress.writing, progress.writing[: progress.after.size - progress.before.size] + footer):
                return progress.after
            if progress.writing.startswith(rest) or rest == footer:
                return progress.before
        raise InputError(f"{self._path} has been changed since it was begun: {START_AGAIN}.")


@contextlib.contextmanager
def open_for_transcript(path: Path, audio: Path) -> Iterator[BinaryIO]:
    """Creates the file if need be and locks it, but leaves what it holds."""
    try:
        if path.exists() and path.samefile(audio):
            raise InputError(f"{path} is the recording itself: name another file.")
        if path.exists() and not stat.S_ISREG(path.stat().st_mode):
            raise InputError(f"{path} is not an ordinary file: name one, or leave out --out for standard output.")
        file = open(path, "r+b", 0, opener=lambda name, flags: os.open(name, flags | os.O_CREAT, 0o666))  # noqa: SIM115
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Check the path.") from error
    with file:
        if sys.platform != "win32":
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError as error:
                raise InputError(f"{path} is being written by another run: wait for it, or stop it.") from error
        yield file

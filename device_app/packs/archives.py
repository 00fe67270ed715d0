"""Unpacks archives from outside: plain files only, inside their folder, within a limit."""

import contextlib
import gzip
import re
import shutil
import stat
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from device_app.packs.download import MAX_FILE_BYTES, WrongFileError
from device_app.packs.files import require_space

MAX_MEMBERS = 200_000
_GZIP_MAGIC = b"\x1f\x8b"
_CHUNK_BYTES = 1 << 20
# Also what only Windows reads as a way out: a backslash, a drive, a device, dots and spaces alone.
_UNSAFE_PART = re.compile(r"[. ]*|.*[\\:\x00-\x1f].*|(con|prn|aux|nul|com\d|lpt\d)(\..*)?|.{201,}", re.I | re.S)
_READ_ERRORS = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)


@contextlib.contextmanager
def open_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    """Checks every member before any is read."""
    with _reading(path), zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        if len(members) > MAX_MEMBERS or sum(member.file_size for member in members) > MAX_FILE_BYTES:
            raise WrongFileError(f"{path.name} unpacks to more than {MAX_MEMBERS} files or {MAX_FILE_BYTES} bytes")
        for member in members:
            if not _is_plain(member):
                raise WrongFileError(f"{path.name} holds {member.filename!r}, which is no plain file inside it")
        yield archive


def extract(archive: zipfile.ZipFile, prefix: str, target: Path) -> None:
    """Writes the members whose names start with `prefix`, without it."""
    members = [member for member in archive.infolist() if member.filename.startswith(prefix) and not member.is_dir()]
    target.mkdir(parents=True, exist_ok=True)
    require_space(target, sum(member.file_size for member in members))
    archive_path = Path(archive.filename or "")
    for member in members:
        path = target / member.filename.removeprefix(prefix)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with _reading(archive_path), archive.open(member) as source, path.open("xb") as file:
                shutil.copyfileobj(source, file)
        except (FileExistsError, NotADirectoryError) as error:
            raise WrongFileError(f"{archive_path.name} holds {member.filename!r} twice") from error


def unzip(path: Path, target: Path) -> None:
    """Leaves out the one folder that everything is wrapped in, if there is one."""
    with open_zip(path) as archive:
        tops = {"".join(name.partition("/")[:2]) for name in archive.namelist()} - {"__MACOSX/"}
        wrapper = tops.pop() if len(tops) == 1 else ""
        extract(archive, wrapper if wrapper.endswith("/") else "", target)


def gunzip(path: Path, target: Path) -> None:
    """Copies a file that a browser or a server has unpacked already."""
    with path.open("rb") as file:
        packed = file.read(len(_GZIP_MAGIC)) == _GZIP_MAGIC
    with _reading(path), gzip.open(path) if packed else path.open("rb") as source, target.open("wb") as file:
        while chunk := source.read(_CHUNK_BYTES):
            if file.tell() > MAX_FILE_BYTES:
                raise WrongFileError(f"{path.name} unpacks to more than {MAX_FILE_BYTES} bytes")
            file.write(chunk)


def _is_plain(member: zipfile.ZipInfo) -> bool:
    encrypted = member.flag_bits & 1
    return (
        stat.S_IFMT(member.external_attr >> 16) in (0, stat.S_IFREG, stat.S_IFDIR)
        and member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        and member.header_offset >= 0
        and not encrypted
        and not any(_UNSAFE_PART.fullmatch(part) for part in member.filename.removesuffix("/").split("/"))
    )


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except _READ_ERRORS as error:
        raise WrongFileError(f"{path.name} is damaged or cut short ({error})") from error

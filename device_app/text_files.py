"""Reads a text file: a user's, or with `fault`, a pack's."""

from pathlib import Path

from device_app.errors import DragomanError, InputError


def read_text(path: Path, max_mb: int = 500, fault: type[DragomanError] = InputError) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(max_mb * 1_000_000 + 1)
    except OSError as error:
        raise fault(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if len(data) > max_mb * 1_000_000:
        raise fault(f"{path} is over {max_mb} MB: split it.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise fault(f"{path} is a workbook or document, not text: save it as CSV UTF-8 or as UTF-8 text.")
    # A zero byte is valid UTF-8, but only UTF-16 text has one.
    bad_at = data.find(b"\0")
    try:
        if bad_at < 0:
            return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        bad_at = error.start + len(data) - len(error.object)
    line = data.count(b"\n", 0, bad_at) + 1
    raise fault(f"{path}, line {line}: the text is not UTF-8. Save it as CSV UTF-8 or as UTF-8 text.")


def read_lines(path: Path, max_mb: int = 500, fault: type[DragomanError] = InputError) -> list[str]:
    """Not `splitlines`, which also breaks at characters that a line may hold."""
    return read_text(path, max_mb, fault).replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n")

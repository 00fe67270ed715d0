"""Errors whose message is one line that tells the user what to do."""

from pathlib import Path


class DragomanError(Exception):
    """Shown to the user as it is, without a traceback."""


class InputError(DragomanError):
    """A file, option or text from the user cannot be used."""


class PackError(DragomanError):
    """A language pack or one of its models is missing, damaged or cannot be installed."""


def require_model_format(folder: Path, found: int, wanted: int) -> None:
    if found != wanted:
        raise PackError(f"The model {folder} is from another version of Dragoman: run `dragoman setup` again.")

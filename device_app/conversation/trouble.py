"""Describes an exception without its message, which may quote the conversation."""

import traceback
from pathlib import Path

from device_app.conversation.actions import Trouble
from device_app.errors import PackError


def trouble(doing: str, error: BaseException) -> Trouble:
    if isinstance(error, PackError):
        return Trouble(f"{doing}: {error}")
    if isinstance(error, OSError) and error.strerror:
        return Trouble(f"{doing}: {error.strerror}")
    frames = traceback.extract_tb(error.__traceback__)[-3:]
    places = " < ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in reversed(frames))
    return Trouble(f"{doing}: {type(error).__name__} at {places}")

"""Removes what no pack and no running program needs any more. Call it only under the home's setup lock."""

import contextlib
import secrets
import shutil
from pathlib import Path

from device_app.errors import PackError
from device_app.packs import lease
from device_app.packs.home import Home
from device_app.packs.record import read_record
from device_app.packs.store import current_version


def fresh_name() -> str:
    return secrets.token_hex(6)


def discard(home: Home, folder: Path) -> None:
    """Moves it away first, so that a kill cannot leave half of it under its own name."""
    shutil.rmtree(folder.rename(home.scratch / fresh_name()), ignore_errors=True)


def versions(home: Home) -> list[Path]:
    return [path for path in home.packs.glob("en-*/*") if path.is_dir()]


def remove_leftovers(home: Home) -> None:
    """Unfinished work, and versions that have been replaced and that nothing has open."""
    for path in home.scratch.iterdir():
        shutil.rmtree(path, ignore_errors=True)
    for version in versions(home):
        if version != current_version(home, version.parent.name):
            with contextlib.suppress(OSError), lease.exclusive(version):
                discard(home, version)


def remove_unused_models(home: Home) -> None:
    try:
        used = {entry.folder for version in versions(home) for entry in read_record(version).models}
    except (OSError, PackError):
        # A pack that cannot be read may need any of them once it is mended.
        return
    for folder in home.models.iterdir():
        if folder.is_dir() and folder.name not in used:
            with contextlib.suppress(OSError):
                discard(home, folder)

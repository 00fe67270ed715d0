"""Adds one user folder's corrections and recordings to another's. The installer runs it in the new release."""

import sys
from pathlib import Path

from device_app.errors import DragomanError
from device_app.packs.files import copy_files
from device_app.user_phrases.store import PhraseStore


def merge_user_folder(source: Path, target: Path) -> None:
    """`source` wins where both have an entry. Nothing else in it is taken, since it may hold conversations."""
    if phrases := PhraseStore(source).phrases():
        with PhraseStore(target).editing("the fleet kit") as existing:
            existing.update({phrase.id: phrase for phrase in phrases})
    for recordings in source.glob("recordings-*"):
        copy_files(recordings, target / recordings.name)


if __name__ == "__main__":
    try:
        merge_user_folder(*map(Path, sys.argv[1:]))
    except (DragomanError, OSError) as error:
        sys.exit(str(error))

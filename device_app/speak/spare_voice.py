"""The voice that can still say that a pack's own is damaged."""

from pathlib import Path

from device_app.errors import PackError
from device_app.packs.manifest import read_manifest
from device_app.packs.pack import Model, Side
from device_app.turn import ENGLISH


def spare_voice(side: Side | None = None) -> Model:
    """espeak-ng's, which needs no file that could be missing or damaged. English, unless a side lists its own."""
    listed = read_manifest(side.folder, side.language).voice if side and side.language != ENGLISH else ()
    options = next((voice.options for voice in listed if voice.backend == "espeak"), None)
    if listed and options is None:
        raise PackError("The pack's voice is damaged, and it has no other: run `dragoman setup` again.")
    return Model("espeak-ng", "espeak", Path(), options or {"voice": "en-us"})

"""A pack's source folder, which the workshop reads and writes. `dragoman setup --from` installs it."""

import argparse
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import tomlkit

from device_app.errors import InputError
from device_app.language import Language
from device_app.packs.files import replacing
from device_app.packs.manifest import MANIFEST
from device_app.packs.pack import Pack, Side
from device_app.packs.store import other_language
from device_app.packs.supply import SHIPPED
from device_app.phrasebook import Phrasebook
from device_app.text_files import read_text
from device_app.turn import ENGLISH


def add_pack_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pack", type=Path, help="the pack's source folder, named as its pair, such as en-fa")


@dataclass(frozen=True)
class SourcePack:
    folder: Path

    def __post_init__(self) -> None:
        if not (self.folder / MANIFEST).is_file() or not self.pair.startswith(f"{ENGLISH}-"):
            raise InputError(f"{self.folder} is not a pack's source folder: `dragoman-build new` makes one.")

    @property
    def pair(self) -> str:
        return self.folder.resolve().name

    @property
    def how_to_install(self) -> str:
        return f"Install it with `dragoman setup {self.pair} --from {shlex.quote(str(self.folder))}`."

    @cached_property
    def pack(self) -> Pack:
        """Its text, with no models."""
        beside = self.folder.resolve().with_name(ENGLISH)
        english = Side(ENGLISH, beside if (beside / MANIFEST).is_file() else SHIPPED / ENGLISH)
        return Pack(self.pair, english, Side(other_language(self.pair), self.folder), self.folder / "no-user")

    @cached_property
    def english(self) -> Language:
        return Language.load(self.pack.english.folder)

    @cached_property
    def other(self) -> Language:
        return Language.load(self.folder)

    @cached_property
    def phrasebook(self) -> Phrasebook:
        return Phrasebook.load(self.pack)

    def set_candidate(self, role: str, name: str, keys: Mapping[str, object], first: bool = False) -> None:
        """Changes a model's entry in the manifest, or adds it. The file's comments are kept."""
        path = self.folder / MANIFEST
        manifest = tomlkit.parse(read_text(path))
        candidates = manifest.setdefault(role, tomlkit.aot())
        if existing := next((entry for entry in candidates if entry["name"] == name), None):
            existing.update(keys)
        else:
            candidates.insert(0 if first else len(candidates), {"name": name, **keys})
        with replacing(path) as draft:
            draft.write_text(tomlkit.dumps(manifest), encoding="utf-8")

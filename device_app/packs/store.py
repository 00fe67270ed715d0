"""Finds and opens installed packs. Nothing here writes, so it works on a read-only disk."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from device_app.errors import PackError
from device_app.packs import lease
from device_app.packs.files import differing
from device_app.packs.home import Home, homes
from device_app.packs.manifest import Role
from device_app.packs.pack import Model, Pack, Side
from device_app.packs.record import CACHE, InstalledModel, PackRecord, damaged_model_files, read_record
from device_app.turn import ENGLISH


@dataclass(frozen=True)
class Installation:
    home: Home
    folder: Path
    record: PackRecord

    @property
    def model_folders(self) -> list[Path]:
        return sorted({self.home.models / entry.folder for entry in self.record.models})

    def damaged_files(self) -> list[Path]:
        """Reads the whole pack and its models, and compares them with what `setup` wrote."""
        in_models = [path for folder in self.model_folders for path in damaged_model_files(folder)]
        return differing(self.folder, self.record.files) + in_models


def installed_pairs(searched: Sequence[Home] = ()) -> list[str]:
    """In the order of their first installation, so that a new pack never changes which one a kiosk starts with."""
    searched = searched or homes()
    present = [pair for home in searched for pair in home.pairs()]
    listed = [pair for home in searched for pair in home.listed_pairs() if pair in present]
    return list(dict.fromkeys([*listed, *present]))


def open_pack(pair: str) -> Pack:
    """The pack's files then stay in place for as long as this process runs, whatever `setup` does."""
    found = open_installation(pair)
    return assemble(found.home, pair, found.folder, found.record.models)


def open_installation(pair: str) -> Installation:
    for home in homes():
        while (version := current_version(home, pair)) is not None:
            try:
                lease.hold(version)
                return Installation(home, version, read_record(version))
            except FileNotFoundError as error:
                # If the pointer has moved on, `setup` switched over at this very moment.
                if version == current_version(home, pair):
                    raise PackError(f"The pack in {version.parent} is damaged: run `dragoman setup {pair}`.") from error
    others = f" Installed: {', '.join(pairs)}." if (pairs := installed_pairs()) else ""
    raise PackError(f"The pack {pair} is not installed: run `dragoman setup {pair}`.{others}")


def current_version(home: Home, pair: str) -> Path | None:
    pointer = home.pointer(pair)
    try:
        name = pointer.read_text(encoding="ascii", errors="replace").strip()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return pointer.with_name(name if name.isalnum() else "damaged")


def other_language(pair: str) -> str:
    return pair.partition("-")[2]


def assemble(home: Home, pair: str, version: Path, entries: Sequence[InstalledModel]) -> Pack:
    other = other_language(pair)

    def models(language: str, role: Role) -> tuple[Model, ...]:
        return tuple(entry.model(home.models) for entry in entries if (entry.language, entry.role) == (language, role))

    def side(language: str, folder: str, translation: Role) -> Side:
        recognizer, second, *_ = *models(language, Role.RECOGNIZER), None, None
        voice = next(iter(models(language, Role.VOICE)), None)
        return Side(language, version / folder, recognizer, voice, models(other, translation), second)

    english, foreign = side(ENGLISH, ENGLISH, Role.FROM_ENGLISH), side(other, pair, Role.TO_ENGLISH)
    return Pack(pair, english, foreign, home.user_folder(pair), version / CACHE)

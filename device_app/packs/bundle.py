"""A bundle: one zip file with an installed pack and its converted models, for a device with no network."""

import contextlib
import zipfile
from collections.abc import Iterator
from pathlib import Path

from device_app.errors import PackError
from device_app.packs.archives import extract, open_zip
from device_app.packs.download import UnavailableError, WrongFileError
from device_app.packs.files import MEGABYTE, digests, replacing, require_space
from device_app.packs.manifest import Candidate, Manifest, read_manifest
from device_app.packs.pack import Model
from device_app.packs.record import CACHE, RECEIPT, RECORD, Selection, decode_record, read_receipt, text_digests
from device_app.packs.store import Installation, other_language
from device_app.packs.supply import model_folder_name
from device_app.turn import ENGLISH

SUFFIX = ".dragoman"
_PACK, _MODELS = "pack/", "models/"
_MAX_RECORD_BYTES = 50 * MEGABYTE


def write_bundle(installation: Installation, target: Path) -> None:
    pair = installation.record.pair
    if damaged := installation.damaged_files():
        raise PackError(f"{damaged[0]} is damaged: run `dragoman setup {pair}` first.")
    cached = [f"{CACHE}/{name}" for name in digests(installation.folder / CACHE)]
    members = {RECORD: installation.folder / RECORD}
    members |= {_PACK + name: installation.folder / name for name in [*installation.record.files, *cached]}
    for folder in installation.model_folders:
        members |= {
            f"{_MODELS}{folder.name}/{name}": folder / name for name in [RECEIPT, *(read_receipt(folder) or ())]
        }
    require_space(target.parent, sum(path.stat().st_size for path in members.values()))
    # Stored, since int8 weights hardly compress. A device with no clock dates its files before zip's 1980.
    with replacing(target) as draft, zipfile.ZipFile(draft, "w", strict_timestamps=False) as archive:
        for name, path in members.items():
            archive.write(path, name)


@contextlib.contextmanager
def open_bundle(path: Path, pair: str) -> Iterator["BundleSupply"]:
    try:
        with open_zip(path) as archive:
            yield BundleSupply(archive, path, pair)
    except WrongFileError as error:
        raise _unusable(path, error) from error


def _unusable(path: Path, cause: object) -> PackError:
    return PackError(f"{path} is no usable bundle: {cause}. Copy it again, or make a new one with `dragoman bundle`.")


class BundleSupply:
    def __init__(self, archive: zipfile.ZipFile, path: Path, pair: str) -> None:
        if RECORD not in archive.namelist() or archive.getinfo(RECORD).file_size > _MAX_RECORD_BYTES:
            raise PackError(f"{path} is not a bundle. If it is a model, give `--from` the folder that holds it.")
        self._record = decode_record(archive.read(RECORD), path)
        if self._record.pair != pair:
            raise PackError(f"{path} holds {self._record.pair}, not {pair}: check the pair.")
        self._archive = archive
        self._path = path
        self.selection: Selection | None = self._record.selection

    def write_text(self, version: Path) -> dict[str, Manifest]:
        pair = self._record.pair
        extract(self._archive, _PACK, version)
        if text_digests(version) != self._record.files:
            raise WrongFileError("its text does not have the listed checksums")
        folders = {ENGLISH: ENGLISH, other_language(pair): pair}
        return {language: read_manifest(version / folder, language) for language, folder in folders.items()}

    def folder_name(self, language: str, candidate: Candidate) -> str:
        name, bundled = model_folder_name(language, candidate), self._bundled(language, candidate)
        # A shipped model's name depends on its files, which only the bundle has.
        return bundled if bundled and (candidate.folder or candidate.adaptation) else name

    def write_model(self, language: str, candidate: Candidate, target: Path, english_voice: Model | None) -> None:
        bundled = self._bundled(language, candidate)
        if bundled is None:
            raise UnavailableError("it is not in the bundle")
        # These are PackErrors, because a bad copy must stop `setup`, not quietly install a lesser model.
        if bundled != self.folder_name(language, candidate):
            raise PackError(f"{self._path} was made by another version of Dragoman: use the same on both machines.")
        try:
            extract(self._archive, f"{_MODELS}{bundled}/", target)
        except WrongFileError as error:
            raise _unusable(self._path, error) from error
        receipt = read_receipt(target)
        if receipt is None or receipt != {name: value for name, value in digests(target).items() if name != RECEIPT}:
            raise _unusable(self._path, f"{candidate.name} does not have the listed checksums")

    def _bundled(self, language: str, candidate: Candidate) -> str | None:
        wanted = language, candidate.name
        return next((entry.folder for entry in self._record.models if (entry.language, entry.name) == wanted), None)

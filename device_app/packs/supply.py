"""Where `setup` gets a pack's text and models."""

import hashlib
import shutil
from pathlib import Path
from typing import Protocol

import msgspec

import models_quantized
from device_app.errors import PackError
from device_app.packs.child import run_in_child
from device_app.packs.download import UnavailableError
from device_app.packs.fetch import Fetcher
from device_app.packs.files import copy_files, digests
from device_app.packs.manifest import MANIFEST, SHIPPED_MODELS, Candidate, Manifest, read_manifest
from device_app.packs.pack import Model
from device_app.packs.prepare import Conversion, conversion_key, convert
from device_app.packs.record import Selection
from device_app.packs.report import Reporter
from device_app.packs.store import other_language
from device_app.turn import ENGLISH

SHIPPED = Path(models_quantized.__file__).parent


class Supply(Protocol):
    selection: Selection | None
    """How its models were chosen, if they have been already."""

    def write_text(self, version: Path) -> dict[str, Manifest]:
        """Gives each language's manifest, English first."""

    def folder_name(self, language: str, candidate: Candidate) -> str:
        """The same wherever the model's files would be the same."""

    def write_model(self, language: str, candidate: Candidate, target: Path, english_voice: Model | None) -> None:
        """Fills the empty `target`, or raises UnavailableError. It may put temporary files beside `target`."""


def shipped_pairs() -> list[str]:
    return sorted(path.parent.name for path in SHIPPED.glob(f"en-*/{MANIFEST}"))


def model_folder_name(language: str, candidate: Candidate, shipped_files: dict[str, str] | None = None) -> str:
    """Options that only matter at run time are left out, so that changing them costs no download or conversion."""
    sources = [(file.installed_name, file.sha256 or file.md5 or file.url) for file in candidate.files]
    recipe = [language, candidate.backend, sources, shipped_files, conversion_key(candidate)]
    return f"{candidate.name[:80]}-{hashlib.sha256(msgspec.json.encode(recipe)).hexdigest()[:12]}"


class SourceSupply:
    """A pack's source folder, shipped or the user's own, and the downloads that its manifest names."""

    selection: Selection | None = None

    def __init__(self, pair: str, folder: Path | None, fetcher: Fetcher, reporter: Reporter) -> None:
        places = [folder, folder / pair, SHIPPED / pair] if folder else [SHIPPED / pair]
        source = next((place for place in places if (place / MANIFEST).is_file()), None)
        if source is None:
            raise PackError(
                f"Dragoman ships {', '.join(shipped_pairs())}, and not {pair}: "
                f"give a bundle, or a folder with its {MANIFEST}, to `setup {pair} --from`."
            )
        english = folder / ENGLISH if folder and (folder / ENGLISH / MANIFEST).is_file() else SHIPPED / ENGLISH
        self._sources = {ENGLISH: english, other_language(pair): source}
        self._pair = pair
        self._fetcher = fetcher
        self._reporter = reporter

    def write_text(self, version: Path) -> dict[str, Manifest]:
        manifests = {language: read_manifest(folder, language) for language, folder in self._sources.items()}
        for name, source in zip((ENGLISH, self._pair), self._sources.values(), strict=True):
            if version.resolve().is_relative_to(source.resolve()):
                raise PackError(f"Packs are installed inside the source folder {source}: set DRAGOMAN_HOME elsewhere.")
            copy_files(source, version / name, skip=(SHIPPED_MODELS,))
        return manifests

    def folder_name(self, language: str, candidate: Candidate) -> str:
        shipped = self._shipped(language, candidate.folder or candidate.adaptation)
        return model_folder_name(language, candidate, digests(shipped) if shipped else None)

    def write_model(self, language: str, candidate: Candidate, target: Path, english_voice: Model | None) -> None:
        if shipped := self._shipped(language, candidate.folder):
            copy_files(shipped, target)
        elif conversion_key(candidate) is None:
            self._fetcher.fetch(candidate, target)
        else:
            weights = target.with_name("weights")
            weights.mkdir()
            self._fetcher.fetch(candidate, weights, borrow=True)
            with self._reporter.step(f"Converting {candidate.name}"):
                adaptation = self._shipped(language, candidate.adaptation)
                job = Conversion(weights, target, language, candidate, english_voice, adaptation)
                run_in_child(convert, job, target.parent)
            shutil.rmtree(weights)
        self._fetcher.forget(candidate)

    def _shipped(self, language: str, name: str | None) -> Path | None:
        if name is None:
            return None
        folder = self._sources[language] / SHIPPED_MODELS / name
        if not folder.is_dir():
            raise UnavailableError(f"there is no folder {folder}")
        return folder

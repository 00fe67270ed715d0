"""Gets a candidate's files: from the user's folder, else the Hugging Face cache, else the network."""

import functools
import hashlib
import os
import re
import shutil
from pathlib import Path

from device_app.packs.archives import gunzip, unzip
from device_app.packs.download import HUB, Downloader, UnavailableError, WrongFileError
from device_app.packs.files import copy_files, digest
from device_app.packs.manifest import Candidate, RemoteFile
from device_app.packs.report import Reporter

_HUB_FILE = re.compile(rf"{re.escape(HUB)}([^/]+)/([^/]+)/resolve/[^/]+/(.+)")
_SEARCH_DEPTH = 4


class Fetcher:
    def __init__(self, downloads: Path, downloader: Downloader | None, by_hand: Path | None, reporter: Reporter):
        """With no `downloader`, it stays off the network. `by_hand` is a folder of files that the user downloaded."""
        self._downloads = downloads
        self._downloader = downloader
        self._by_hand = by_hand
        self._reporter = reporter

    def fetch(self, candidate: Candidate, target: Path, *, borrow: bool = False) -> None:
        """Puts every file into `target`, checked and unpacked. With `borrow`, links will do."""
        for file in candidate.files:
            if not self._take_local(file, target, candidate.untried, borrow):
                self._take_download(file, target, borrow, f"Downloading {candidate.name}: {file.name}")

    def forget(self, candidate: Candidate) -> None:
        for file in candidate.files:
            shutil.rmtree(self._download_path(file).parent, ignore_errors=True)

    @functools.cached_property
    def _hand_paths(self) -> list[Path]:
        folder = self._by_hand
        return [path for depth in range(_SEARCH_DEPTH) for path in folder.glob("*/" * depth + "*")] if folder else []

    def _take_local(self, file: RemoteFile, target: Path, untried: bool, borrow: bool) -> bool:
        named = [path for path in self._hand_paths if path.name in (file.name, file.installed_name) and path.is_file()]
        # A browser saves the second model.safetensors under another name.
        renamed = [path for path in self._hand_paths if _has_size(path, file.bytes) and (file.sha256 or file.md5)]
        for path in dict.fromkeys([*named, *renamed, *_in_hub_cache(file)]):
            try:
                _place(file, path, target, borrow)
                return True
            except WrongFileError:
                continue
        if untried:
            # Its checksums are second-hand. If they are wrong or out of date, this is the only way to install it.
            unzipped = [path for path in self._hand_paths if f"{path.name}.zip" == file.name and path.is_dir()]
            for path in [*named, *unzipped][:1]:
                self._reporter.note(f"{path} does not have the listed checksum; only the acceptance test checks it.")
                if path.is_dir():
                    copy_files(path / path.name if (path / path.name).is_dir() else path, target)
                else:
                    _place(RemoteFile(file.url), path, target, borrow)
                return True
        for path in named:
            self._reporter.note(f"{path} is not {file.url}: it is another model's, or damaged.")
        return False

    def _take_download(self, file: RemoteFile, target: Path, borrow: bool, label: str) -> None:
        if self._downloader is None:
            raise UnavailableError(f"{file.name} is not on this machine")
        path = self._download_path(file)
        path.parent.mkdir(parents=True, exist_ok=True)
        gzipped = file.name.endswith(".gz")
        if not (file.sha256 or file.md5 or gzipped):
            # Nothing would notice the halves of two versions.
            path.unlink(missing_ok=True)
        resumed = path.exists() and path.stat().st_size > 0
        way_out = f"download {file.url} yourself, and give its folder to `setup --from`"
        try:
            with self._reporter.transfer(label) as on_progress:
                self._downloader.download(file.url, path, None if gzipped else file.bytes, on_progress)
        except WrongFileError as error:
            raise UnavailableError(f"{file.name}: {error}; {way_out}") from error
        try:
            _place(file, path, target, borrow)
        except WrongFileError as error:
            path.unlink()
            if not resumed:
                raise UnavailableError(f"{error}; {way_out}") from error
            self._take_download(file, target, borrow, label)

    def _download_path(self, file: RemoteFile) -> Path:
        return self._downloads / hashlib.sha256(repr(file).encode()).hexdigest()[:16] / file.name


def _has_size(path: Path, size: int | None) -> bool:
    return path.is_file() and path.stat().st_size == size


def _in_hub_cache(file: RemoteFile) -> list[Path]:
    if (match := _HUB_FILE.fullmatch(file.url)) is None:
        return []
    owner, repository, name = match.groups()
    environment = os.environ
    hub_home = environment.get("HF_HOME") or Path(environment.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    cache = Path(environment.get("HF_HUB_CACHE") or Path(hub_home, "hub")).expanduser()
    snapshots = cache.glob(f"models--{owner}--{repository}/snapshots/*")
    return [snapshot / name for snapshot in snapshots if (snapshot / name).is_file()]


def _check(file: RemoteFile, path: Path) -> None:
    algorithm, expected = ("sha256", file.sha256) if file.sha256 else ("md5", file.md5)
    wrong_size = file.bytes is not None and not _has_size(path, file.bytes)
    if wrong_size or (expected and digest(path, algorithm) != expected.lower()):
        raise WrongFileError(f"{file.name} does not have the listed checksum")


def _place(file: RemoteFile, source: Path, target: Path, borrow: bool) -> None:
    path = target / file.installed_name
    if file.name.endswith(".gz"):
        gunzip(source, path)
        _check(file, path)
        return
    _check(file, source)
    if file.name.endswith(".zip"):
        unzip(source, target)
    elif borrow and os.name == "posix":
        path.symlink_to(source.resolve())
    else:
        shutil.copyfile(source, path)

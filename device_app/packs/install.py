"""Builds a new version of a pack beside the one in use, and switches over in one rename."""

import contextlib
import dataclasses
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import filelock
import msgspec

from device_app.errors import PackError
from device_app.packs import tidy
from device_app.packs.child import run_in_child
from device_app.packs.choose import Chooser, check_chosen
from device_app.packs.download import UnavailableError
from device_app.packs.files import copy_files, differing, digests, is_disk_full, replacing, sync_tree
from device_app.packs.home import Home, homes
from device_app.packs.manifest import Role
from device_app.packs.prepare import finish_pack
from device_app.packs.record import CACHE, FORMAT, RECORD, PackRecord, Selection, encode, read_record, text_digests
from device_app.packs.report import Miss, Reporter
from device_app.packs.store import Installation, assemble, current_version, installed_pairs
from device_app.packs.supply import Supply


@dataclass(frozen=True)
class Outcome:
    record: PackRecord
    misses: tuple[Miss, ...]
    changed: bool


def install(home: Home, pair: str, supply: Supply, wishes: Mapping[str, Any], reporter: Reporter) -> Outcome:
    """`wishes` are fields of Selection; the others stay as they were."""
    try:
        with _working_in(home, reporter):
            outcome = _install(home, pair, supply, wishes, reporter)
            tidy.remove_leftovers(home)
            # Only after a success: a failed run's models are what lets the next one go on from there.
            tidy.remove_unused_models(home)
            return outcome
    except OSError as error:
        if is_disk_full(error):
            raise PackError(
                f"There is no room on the disk that holds {home.root} ({error.strerror}). "
                "Nothing was changed: free some space, and run `setup` again."
            ) from error
        raise


@contextlib.contextmanager
def _working_in(home: Home, reporter: Reporter) -> Iterator[None]:
    lock = filelock.FileLock(home.setup_lock)
    try:
        for folder in (home.packs, home.models, home.scratch):
            folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except filelock.Timeout:
        with reporter.step("Waiting for another `setup` to finish"):
            lock.acquire()
    except OSError as error:
        if is_disk_full(error):
            raise
        raise PackError(f"Cannot write to {home.root} ({error.strerror}): use sudo, or set DRAGOMAN_HOME.") from error
    try:
        tidy.remove_leftovers(home)
        yield
    except BaseException:
        tidy.remove_leftovers(home)
        raise
    finally:
        lock.release()


def _install(home: Home, pair: str, supply: Supply, wishes: Mapping[str, Any], reporter: Reporter) -> Outcome:
    previous = _previous(home, pair)
    remembered = supply.selection or (previous.record.selection if previous else Selection())
    selection = msgspec.structs.replace(remembered, **wishes)
    version = home.pointer(pair).with_name(tidy.fresh_name())
    (version / CACHE).mkdir(parents=True)
    manifests = supply.write_text(version)
    check_chosen(wishes.get("chosen", ()), manifests)
    chooser = Chooser(home, pair, version, supply, selection, reporter)
    for role in Role:
        for manifest in manifests.values():
            chooser.fill(manifest, role)
    if previous and (previous.folder / CACHE).is_dir() and not any((version / CACHE).iterdir()):
        # So that only new sentences need synthesis.
        copy_files(previous.folder / CACHE, version / CACHE)
    # The user's own phrases are no part of a pack, which may be bundled and passed on.
    pack = dataclasses.replace(assemble(home, pair, version, chooser.installed), user_folder=version / "no-user")
    try:
        with reporter.step("Checking the phrasebook and preparing speech"):
            run_in_child(finish_pack, pack, home.scratch)
    except UnavailableError as error:
        problem = str(error).replace(f"{version}/", "")
        raise PackError(f"The text of {pair} cannot be used: {problem}. Nothing was changed.") from error
    record = PackRecord(FORMAT, pair, selection, tuple(chooser.installed), text_digests(version))
    changed = previous is None or not _is_the_same(previous, version, record)
    if changed:
        _switch_over(home, version, record)
    return Outcome(record, tuple(chooser.misses), changed)


def _previous(home: Home, pair: str) -> Installation | None:
    version = current_version(home, pair)
    try:
        return Installation(home, version, read_record(version)) if version else None
    except (OSError, PackError):
        return None


def _is_the_same(previous: Installation, version: Path, record: PackRecord) -> bool:
    intact = record == previous.record and not differing(previous.folder, record.files)
    return intact and digests(previous.folder / CACHE) == digests(version / CACHE)


def _switch_over(home: Home, version: Path, record: PackRecord) -> None:
    (version / RECORD).write_bytes(encode(record))
    sync_tree(version)
    # The system's order must not depend on the packs of whoever installs there.
    pairs = dict.fromkeys([*installed_pairs([home, homes()[-1]]), record.pair])
    with replacing(home.order) as draft:
        draft.write_text("".join(f"{pair}\n" for pair in pairs), encoding="ascii")
    with replacing(home.pointer(record.pair)) as draft:
        draft.write_text(f"{version.name}\n", encoding="ascii")

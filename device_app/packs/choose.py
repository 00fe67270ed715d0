"""Fills each role of a pack with the best candidate that can be had and that passes the acceptance test."""

import contextlib
import shutil
from collections.abc import Mapping
from pathlib import Path

import msgspec

from device_app.errors import InputError, PackError
from device_app.packs import tidy
from device_app.packs.acceptance import Trial, accept
from device_app.packs.child import run_in_child
from device_app.packs.download import UnavailableError
from device_app.packs.files import sync, sync_tree
from device_app.packs.home import Home
from device_app.packs.manifest import Candidate, Manifest, Role
from device_app.packs.record import RECEIPT, InstalledModel, Selection, damaged_model_files, read_record, write_receipt
from device_app.packs.report import Miss, Reporter, describe
from device_app.packs.store import assemble
from device_app.packs.supply import Supply

_TEST_LIMIT_S = 900
_NEEDED = (Role.VOICE, Role.RECOGNIZER)


def ranked(manifest: Manifest, role: Role, selection: Selection) -> list[Candidate]:
    def wanted(candidate: Candidate) -> bool:
        barred = candidate.opt_in or (candidate.untried and selection.baseline)
        return selection.profile in candidate.profiles and not barred

    candidates = manifest.candidates(role)
    chosen = [candidate for candidate in candidates if candidate.name in selection.chosen]
    return chosen + [candidate for candidate in candidates if candidate not in chosen and wanted(candidate)]


def check_chosen(names: tuple[str, ...], manifests: Mapping[str, Manifest]) -> None:
    known = {candidate.name for side in manifests.values() for role in Role for candidate in side.candidates(role)}
    for name in names:
        if name not in known:
            raise InputError(f"The pack has no model '{name}': choose from {', '.join(sorted(known))}.")


class Chooser:
    def __init__(self, home: Home, pair: str, version: Path, supply: Supply, selection: Selection, reporter: Reporter):
        self.installed: list[InstalledModel] = []
        self.misses: list[Miss] = []
        self._home = home
        self._pair = pair
        self._version = version
        self._supply = supply
        self._selection = selection
        self._reporter = reporter
        self._accepted_before: list[InstalledModel] = []
        for other in tidy.versions(home):
            with contextlib.suppress(OSError, PackError):
                self._accepted_before += read_record(other).models

    def fill(self, manifest: Manifest, role: Role) -> None:
        """Voices come first, because they speak the recognizers' test."""
        filled, misses = False, []
        for candidate in ranked(manifest, role, self._selection):
            if filled and not candidate.always:
                continue
            try:
                self.installed.append(self._install(manifest, role, candidate))
                filled = True
            except UnavailableError as error:
                misses.append(Miss(manifest.language, role, candidate, str(error)))
        self.misses += misses
        if not filled and role in _NEEDED and manifest.candidates(role):
            reasons = "; ".join(f"{miss.candidate.name}: {miss.reason}" for miss in misses) or "the options leave none"
            raise PackError(
                f"No model to {describe(manifest.language, role)} could be installed ({reasons}). "
                "Nothing was changed: run `setup` again, or bring a bundle to `setup --from`."
            )

    def _install(self, manifest: Manifest, role: Role, candidate: Candidate) -> InstalledModel:
        self._check_memory(manifest, role, candidate.memory_mb)
        language = manifest.language
        folder = self._home.models / self._supply.folder_name(language, candidate)
        # Through JSON, so that it compares equal to what a record holds.
        options = msgspec.json.decode(msgspec.json.encode(candidate.options))
        entry = InstalledModel(
            language, role, candidate.name, candidate.backend, folder.name, options, candidate.licence, memory_mb=0
        )
        if damaged_model_files(folder):
            self._write(language, candidate, folder)
        try:
            entry = self._earlier_pass(entry) or self._test(manifest, entry)
        except UnavailableError as error:
            raise UnavailableError(f"it failed its test: {error}") from error
        self._check_memory(manifest, role, entry.memory_mb)
        return entry

    def _check_memory(self, manifest: Manifest, role: Role, memory_mb: int) -> None:
        budget_mb = self._selection.memory_mb or manifest.recognizer_budget_mb.get(self._selection.profile)
        beside = [entry for entry in self.installed if (entry.language, entry.role) == (manifest.language, role)]
        memory_mb += sum(entry.memory_mb for entry in beside)
        if role == Role.RECOGNIZER and budget_mb is not None and memory_mb > budget_mb:
            takes = "both take" if beside else "it takes"
            raise UnavailableError(f"{takes} {memory_mb} MB of memory, over the budget of {budget_mb} (see --memory)")

    def _write(self, language: str, candidate: Candidate, folder: Path) -> None:
        draft = self._home.scratch / tidy.fresh_name() / "model"
        draft.mkdir(parents=True)
        english_voice = assemble(self._home, self._pair, self._version, self.installed).english.voice
        try:
            self._supply.write_model(language, candidate, draft, english_voice)
            (draft / RECEIPT).unlink(missing_ok=True)
            write_receipt(draft)
            sync_tree(draft)
            if folder.exists():
                tidy.discard(self._home, folder)
            draft.rename(folder)
            sync(folder.parent)
        finally:
            shutil.rmtree(draft.parent, ignore_errors=True)
        self._accepted_before = [entry for entry in self._accepted_before if entry.folder != folder.name]

    def _earlier_pass(self, entry: InstalledModel) -> InstalledModel | None:
        for earlier in self._accepted_before:
            if (earlier.folder, earlier.role, earlier.options) == (entry.folder, entry.role, entry.options):
                return msgspec.structs.replace(entry, memory_mb=earlier.memory_mb)
        return None

    def _test(self, manifest: Manifest, entry: InstalledModel) -> InstalledModel:
        side = assemble(self._home, self._pair, self._version, self.installed).side(entry.language)
        trial = Trial(entry.role, entry.model(self._home.models), side, manifest.sentences)
        with self._reporter.step(f"Testing {entry.name}"):
            memory_mb = run_in_child(accept, trial, self._home.scratch, _TEST_LIMIT_S)
        return msgspec.structs.replace(entry, memory_mb=memory_mb)

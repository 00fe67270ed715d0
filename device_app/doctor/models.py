"""Checks packs by running them, each model in a process of its own, where a crash is only a finding."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from device_app.config import Config
from device_app.doctor.finding import Finding, Status
from device_app.errors import DragomanError, InputError
from device_app.packs.acceptance import Trial, accept
from device_app.packs.child import run_in_child
from device_app.packs.manifest import read_manifest
from device_app.packs.report import describe
from device_app.packs.store import installed_pairs, open_installation, open_pack

_LIMIT_S = 600


@dataclass(frozen=True)
class WarningTrial:
    pair: str
    warning: str


def check_packs(config: Config) -> Iterator[Finding]:
    pairs = config.pairs or installed_pairs()
    if not pairs:
        yield Finding("packs", Status.FAIL, "none is installed: run `dragoman setup en-fa`")
    # English models are shared between packs.
    tried: set[tuple[Path, str]] = set()
    for pair in pairs:
        try:
            yield from _check_pack(pair, config, tried)
        except (DragomanError, OSError) as error:
            yield Finding(f"{pair} files", Status.FAIL, str(error))


def _check_pack(pair: str, config: Config, tried: set[tuple[Path, str]]) -> Iterator[Finding]:
    installation, pack = open_installation(pair), open_pack(pair)
    cure = f"run `dragoman setup {pair}`"
    if damaged := installation.damaged_files():
        yield Finding(f"{pair} files", Status.FAIL, f"{damaged[0]} is damaged or missing: {cure}")
        return
    yield Finding(f"{pair} files", Status.PASS, "the checksums agree")
    for entry in installation.record.models:
        model, side = entry.model(installation.home.models), pack.side(entry.language)
        if (model.folder, entry.role) not in tried:
            tried.add((model.folder, entry.role))
            trial = Trial(entry.role, model, side, read_manifest(side.folder, side.language).sentences)
            yield _run(describe(entry.language, entry.role), model.name, accept, trial)
    subject = "the phrasebook, the prompts and the warning"
    yield _run(f"{pair} phrases", subject, try_warning, WarningTrial(pair, config.warning))


def _run(check: str, subject: str, function: Callable[[Any], object], job: object) -> Finding:
    try:
        run_in_child(function, job, Path(tempfile.gettempdir()), _LIMIT_S)
    except (DragomanError, OSError) as error:
        return Finding(check, Status.FAIL, f"{subject}: {error}")
    return Finding(check, Status.PASS, subject)


def try_warning(trial: WarningTrial) -> None:
    """Does what a conversation does as it starts, so it also reads the user's own phrases and recordings."""
    from device_app.conversation.script import load_script
    from device_app.pipeline import Pipeline

    pipeline = Pipeline(open_pack(trial.pair))
    warnings = load_script(pipeline, trial.warning).warnings
    if not warnings:
        raise InputError(f"the warning '{trial.warning}' is not a phrase; choose one from `dragoman phrases list`")
    for warning in warnings.values():
        list(pipeline.speech(warning.translation.language).stream(warning.translation))

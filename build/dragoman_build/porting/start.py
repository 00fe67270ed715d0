"""The first files of a pack, from nothing or from a close relative's."""

from dataclasses import dataclass
from pathlib import Path

import tomlkit

from device_app.errors import InputError, PackError
from device_app.hear.calibration import CALIBRATION_FILE
from device_app.language.rules import FILE_NAME as RULES_FILE
from device_app.packs.files import copy_files
from device_app.packs.manifest import FORMAT, MANIFEST, SHIPPED_MODELS, Role, read_manifest
from device_app.speak import espeak_library
from device_app.speak.no_voice import RECORDINGS
from device_app.speak.recordings import FOLDER as RECORDINGS_FOLDER
from device_app.text_files import read_text
from dragoman_build.porting import models
from dragoman_build.porting.rules import first_rules
from dragoman_build.source_pack import SourcePack

# Any voice can read digits, so a pack installs before anyone has translated its test sentences.
_FIRST_SAMPLES = ("1, 2, 3.", "4, 5, 6.", "7, 8, 9.")
_BUDGET_MB = {"standard": 450, "handheld": 350}


@dataclass(frozen=True)
class Wishes:
    code: str
    name: str
    script: str | None = None
    unspaced: bool = False
    voice: str | None = None
    hear: str | None = None


def from_nothing(folder: Path, wishes: Wishes) -> None:
    if not wishes.script:
        raise InputError("Give the --script that the language is written in, or a close relative's pack as --like.")
    models.alphabet(wishes.script)
    rules = first_rules(wishes.code, wishes.name, wishes.script, wishes.unspaced)
    if wishes.hear:
        rules["heard_as"] = [wishes.hear]
    manifest = tomlkit.parse("# Each role lists its candidates best first; docs/packs.md has the format.\n")
    manifest.update({"format": FORMAT, "language": wishes.code, "recognizer_budget_mb": _BUDGET_MB})
    manifest["sentences"] = [{"text": text, "english": text} for text in _FIRST_SAMPLES]
    if wishes.voice != RECORDINGS:
        manifest[Role.VOICE] = [models.espeak_voice(wishes.code, _checked_voice(wishes.voice or wishes.code))]
    _write(folder, rules, manifest)


def from_relative(folder: Path, wishes: Wishes, relative: SourcePack) -> None:
    """Its translators and calibration are left behind: their scores would be trusted in a language they never met."""
    if wishes.script or wishes.unspaced or wishes.voice or wishes.hear:
        raise InputError("--like takes the script, voice and recognizers from that pack: leave out the other options.")
    old = relative.other
    copy_files(relative.folder, folder, skip=(SHIPPED_MODELS, CALIBRATION_FILE))
    for recordings in folder.glob(f"{RECORDINGS_FOLDER}/{old.code}"):
        recordings.rename(recordings.with_name(wishes.code))
    lent = read_manifest(relative.folder, old.code)
    for name in {model.folder or model.adaptation for model in (*lent.voice, *lent.recognizer)} - {None}:
        copy_files(relative.folder / SHIPPED_MODELS / str(name), folder / SHIPPED_MODELS / str(name))
    rules, manifest = (
        tomlkit.parse(f"# {wishes.name}, begun as a copy of {relative.pair}.\n{read_text(folder / name)}")
        for name in (RULES_FILE, MANIFEST)
    )
    rules.update({"code": wishes.code, "name": wishes.name, "heard_as": old.heard_as})
    manifest["language"] = wishes.code
    for role in Role.FROM_ENGLISH, Role.TO_ENGLISH:
        manifest.pop(role, None)
    _write(folder, rules, manifest)


def _checked_voice(voice: str) -> str:
    try:
        espeak_library.check_voice(voice)
    except PackError as error:
        raise InputError(
            f"espeak-ng has no voice '{voice}': give a related language's code as --voice, or --voice {RECORDINGS}."
        ) from error
    return voice


def _write(folder: Path, rules: tomlkit.TOMLDocument, manifest: tomlkit.TOMLDocument) -> None:
    for name, document in (RULES_FILE, rules), (MANIFEST, manifest):
        (folder / name).write_text(tomlkit.dumps(document), encoding="utf-8")

"""Gathers everything that a device needs into one folder."""

import json
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import device_app
from device_app.config import load_config
from device_app.errors import DragomanError, InputError
from device_app.packs.bundle import SUFFIX, write_bundle
from device_app.packs.files import copy_files, digests, sync_tree
from device_app.packs.store import open_installation
from dragoman_build.fleet import installer
from dragoman_build.fleet.merge import merge_user_folder

KIT = "dragoman-kit"


@dataclass(frozen=True)
class Order:
    pairs: tuple[str, ...]
    config: Path | None = None
    kiosk: bool = False
    wheels: Path | None = None
    """Made earlier; without them, pip makes them from this checkout."""
    system_packages: tuple[Path, ...] = ()


def make_kit(order: Order, folder: Path) -> Path:
    """Replaces an earlier kit in `folder` only once the new one is whole, and keeps its reports."""
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}: check that the stick is mounted.")
    kit, draft = folder / KIT, folder / f"{KIT}.part"
    shutil.rmtree(draft, ignore_errors=True)
    try:
        _fill(order, draft)
        if (kit / "reports").is_dir():
            copy_files(kit / "reports", draft / "reports")
        sync_tree(draft)
        shutil.rmtree(kit, ignore_errors=True)
        return draft.rename(kit)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _fill(order: Order, kit: Path) -> None:
    installations = [open_installation(pair) for pair in order.pairs]
    for name in ("config", "system", "packs"):
        (kit / name).mkdir(parents=True)
    if order.config:
        # Here, and not on the first device in the field.
        load_config(order.config)
        shutil.copyfile(order.config, kit / "config" / "config.toml")
    for package in order.system_packages:
        shutil.copyfile(package, kit / "system" / package.name.replace(":", "_"))
    _gather_wheels(order.wheels, kit / "wheels")
    for installation in installations:
        pair = installation.record.pair
        write_bundle(installation, kit / "packs" / f"{pair}{SUFFIX}")
        merge_user_folder(installation.home.user_folder(pair), kit / "user" / pair)
    shutil.copyfile(installer.__file__, kit / "install.py")
    contents = {
        "format": installer.FORMAT,
        "version": metadata.version("dragoman"),
        "platform": installer.this_platform(),
        "kiosk": order.kiosk,
        "pairs": order.pairs,
        "files": digests(kit),
    }
    (kit / installer.CONTENTS).write_text(json.dumps(contents, indent=2), encoding="ascii")


def _gather_wheels(ready: Path | None, target: Path) -> None:
    if ready is None:
        _build_wheels(target)
        return
    target.mkdir()
    for wheel in ready.glob("[!.]*.whl"):
        shutil.copyfile(wheel, target / wheel.name)
    for name in ("dragoman", "pip"):
        if len(list(target.glob(f"{name}-*.whl"))) != 1:
            raise InputError(f"{ready} needs exactly one wheel of {name}: fill it with `pip wheel -w {ready} . pip`.")


def _build_wheels(target: Path) -> None:
    checkout = Path(device_app.__file__).parents[1]
    if not (checkout / "pyproject.toml").exists():
        raise InputError("This Dragoman was not installed from a checkout, so give its wheels with --wheels.")
    # The devices get the very versions that have been tried on this machine.
    versions = {found.name: found.version for found in reversed(list(metadata.distributions()))}
    with tempfile.TemporaryDirectory() as folder:
        pins = Path(folder, "constraints.txt")
        pins.write_text("".join(f"{name}=={versions[name]}\n" for name in versions if name != "dragoman"))
        command = [sys.executable, "-m", "pip", "wheel", "--quiet", "-c", pins, "-w", target, checkout, "pip"]
        if subprocess.run(list(map(str, command))).returncode:
            raise DragomanError("pip could not gather the wheels: see above, or give ready ones with --wheels.")

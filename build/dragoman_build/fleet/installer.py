"""Installs or upgrades Dragoman from the kit that this file lies in. Run it as root; it asks nothing.

The new release is put together beside the one in use, and takes its place only if `dragoman doctor` passes.
"""

# This file is copied into the kit and runs before anything is installed, so it imports only the standard library.
import argparse
import contextlib
import hashlib
import json
import os
import platform
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Iterator
from pathlib import Path
from typing import Any

FORMAT = 1
CONTENTS = "kit.json"
SERVICE = "dragoman.service"
_STEP_LIMIT_S = 3600
_LAUNCHER = """#!/bin/sh
export DRAGOMAN_HOME="${{DRAGOMAN_HOME:-{current}/home}}"
exec "{current}/venv/bin/dragoman" "$@"
"""


class KitError(Exception):
    pass


class Device:
    def __init__(self, root: Path) -> None:
        self.releases = root / "opt/dragoman/releases"
        self.current = root / "opt/dragoman/current"
        self.launcher = root / "usr/local/bin/dragoman"
        self.unit = root / "etc/systemd/system" / SERVICE
        self.previous = self.current.resolve() if self.current.exists() else None
        # Before its first kit, a device may have had `setup --system`.
        self.home = self.previous / "home" if self.previous else root / "usr/local/share/dragoman"
        self.config = self.home / "config.toml" if self.previous else root / "etc/dragoman/config.toml"


def this_platform() -> str:
    return f"{platform.system()} {platform.machine()}, Python {sys.version_info[0]}.{sys.version_info[1]}"


def run(*command: object, home: Path | None = None) -> str:
    # Neither the caller's Python settings nor their packs may stand in for the release's own.
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "DRAGOMAN"))}
    words = [str(word) for word in command]
    done = subprocess.run(
        words,
        env=environment | ({"DRAGOMAN_HOME": str(home)} if home else {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
        timeout=_STEP_LIMIT_S,
    )
    if done.returncode:
        raise KitError(f"`{Path(words[0]).name} {' '.join(words[1:3])}` failed:\n{(done.stdout + done.stderr).strip()}")
    return done.stdout


def dragoman(release: Path, *arguments: object) -> str:
    return run(release / "venv/bin/dragoman", *arguments, home=release / "home")


def read_kit(kit: Path) -> dict[str, Any]:
    try:
        contents: dict[str, Any] = json.loads((kit / CONTENTS).read_bytes())
        if contents["format"] != FORMAT:
            raise KitError("This installer belongs to another kit: make the kit again.")
        if contents["platform"] != this_platform():
            raise KitError(f"The kit is for {contents['platform']}, and this is {this_platform()}: make it on a twin.")
        for name, expected in contents["files"].items():
            with (kit / name).open("rb") as file:
                if hashlib.file_digest(file, "sha256").hexdigest() != expected:
                    raise KitError(f"{kit / name} has changed since the kit was made: copy or make the kit again.")
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise KitError(f"The kit is damaged ({error}): copy it again.") from error
    return contents


def listed(kit: Path, contents: dict[str, Any], folder: str) -> list[Path]:
    """Only what has been checked: a stick gathers other files, such as macOS's ._ twins."""
    return [kit / name for name in contents["files"] if name.startswith(f"{folder}/")]


def install_program(wheels: list[Path], release: Path) -> None:
    # Debian's Python comes without pip, so the kit's own runs straight from its wheel.
    venv.create(release / "venv", symlinks=True)
    pip = next(wheel for wheel in wheels if wheel.name.startswith("pip-")) / "pip"
    options = ["--isolated", "--no-index", "--no-deps", "--no-cache-dir", "--disable-pip-version-check"]
    run(release / "venv/bin/python", pip, "install", *options, *(wheel for wheel in wheels if wheel != pip.parent))


def install_packs(kit: Path, contents: dict[str, Any], device: Device, release: Path) -> None:
    """In the kit's order, since a kiosk starts with the pack that was installed first."""
    (release / "home").mkdir()
    for name in ("packs", "models"):
        if (device.home / name).is_dir():
            # Their files are never changed in place, so releases can share them.
            share = os.link if device.previous else shutil.copy
            shutil.copytree(device.home / name, release / "home" / name, copy_function=share)
    bundles = {bundle.stem: bundle for bundle in listed(kit, contents, "packs")}
    for pair in contents["pairs"]:
        print(dragoman(release, "setup", pair, "--from", bundles[pair]), end="")


def install_settings(kit: Path, contents: dict[str, Any], device: Device, release: Path) -> None:
    """The device's own first, then the kit's."""
    home = release / "home"
    if (device.home / "user").is_dir():
        shutil.copytree(device.home / "user", home / "user")
    for pair in contents["pairs"]:
        run(release / "venv/bin/python", "-Pm", "dragoman_build.fleet.merge", kit / "user" / pair, home / "user" / pair)
    for config in [device.config, *listed(kit, contents, "config")]:
        if config.exists():
            shutil.copyfile(config, home / "config.toml")


def replace_file(path: Path, content: bytes, mode: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.part")
    draft.write_bytes(content)
    draft.chmod(mode)
    draft.replace(path)


def point(link: Path, release: Path | None) -> None:
    if release is None:
        link.unlink(missing_ok=True)
        return
    draft = link.with_name(f"{link.name}.part")
    draft.unlink(missing_ok=True)
    draft.symlink_to(release)
    draft.replace(link)


@contextlib.contextmanager
def service_stopped(device: Device) -> Iterator[None]:
    """`doctor` needs the sound card and the buttons. On any failure, the service goes back to what it was."""
    unit = device.unit.read_bytes() if device.unit.exists() else None
    try:
        if unit is not None:
            run("systemctl", "stop", SERVICE)
        yield
    except BaseException:
        point(device.current, device.previous)
        with contextlib.suppress(KitError, OSError):
            if unit is not None:
                if device.unit.read_bytes() != unit:
                    replace_file(device.unit, unit, 0o644)
                    run("systemctl", "daemon-reload")
                run("systemctl", "restart", "--no-block", SERVICE)
            elif device.unit.exists():
                with contextlib.suppress(KitError):
                    run("systemctl", "disable", "--now", SERVICE)
                device.unit.unlink()
        raise


def install(kit: Path, device: Device, models_only: bool) -> str:
    """Gives what `doctor` said."""
    contents = read_kit(kit)
    if system_packages := listed(kit, contents, "system"):
        run("env", "DEBIAN_FRONTEND=noninteractive", "dpkg", "--install", "--refuse-downgrade", *system_packages)
    release = Path(tempfile.mkdtemp(prefix=f"{contents['version']}-", dir=device.releases))
    release.chmod(0o755)
    try:
        print("Installing the program and its packs", flush=True)
        install_program(listed(kit, contents, "wheels"), release)
        install_packs(kit, contents, device, release)
        with service_stopped(device):
            install_settings(kit, contents, device, release)
            print("Running the self-test", flush=True)
            verdict = dragoman(release, "doctor", *(["--only", "models"] if models_only else []))
            os.sync()
            point(device.current, release)
            if contents["kiosk"] or device.unit.exists():
                dragoman(release, "kiosk", "--install")
                # This returns once the kiosk says that it is ready.
                run("systemctl", "start", SERVICE)
            replace_file(device.launcher, _LAUNCHER.format(current=device.current).encode(), 0o755)
    except BaseException:
        if device.current.resolve() != release:
            shutil.rmtree(release, ignore_errors=True)
        raise
    remove_releases(device, release)
    os.sync()
    return verdict


def remove_releases(device: Device, newest: Path) -> None:
    for release in device.releases.iterdir():
        if release not in (newest, device.previous):
            shutil.rmtree(release, ignore_errors=True)


@contextlib.contextmanager
def locked(root: Path) -> Iterator[Device]:
    import fcntl

    releases = Device(root).releases
    releases.mkdir(parents=True, exist_ok=True)
    with releases.with_name("install.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield Device(root)


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models-only", action="store_true", help="leave sound and buttons out of the self-test")
    parser.add_argument("--root", type=Path, default=Path("/"), help="what /opt, /usr and /etc are below")
    arguments = parser.parse_args(argv)
    kit = Path(__file__).resolve().parent
    os.umask(0o022)
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        with locked(arguments.root.resolve()) as device:
            status, report = 0, f"{install(kit, device, arguments.models_only)}Installed."
    except (KitError, OSError, subprocess.TimeoutExpired, KeyboardInterrupt) as error:
        advice = " Run this with sudo." if isinstance(error, PermissionError) else ""
        status, report = 1, f"{str(error) or 'Interrupted.'}{advice}\nNot installed: the device keeps what it had."
    # The stick may be write-protected, or gone.
    with contextlib.suppress(OSError):
        (kit / "reports").mkdir(exist_ok=True)
        with (kit / "reports" / f"{platform.node()}.txt").open("a", encoding="utf-8") as log:
            log.write(f"{time.strftime('%Y-%m-%d %H:%M')}\n{report}\n\n")
        os.sync()
    print(report, file=sys.stderr if status else sys.stdout)
    return status


if __name__ == "__main__":
    sys.exit(main())

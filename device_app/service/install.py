"""Installs the kiosk as a systemd service."""

import re
import shutil
import stat
import subprocess
import sys
import sysconfig
from importlib import resources
from pathlib import Path

import device_app
from device_app.config import load_config, require_buttons
from device_app.errors import DragomanError, InputError, PackError
from device_app.packs.files import replacing
from device_app.packs.store import installed_pairs, open_installation

UNIT = "dragoman.service"
UNIT_FOLDER = Path("/etc/systemd/system")
_UNQUOTABLE = re.compile(r"""["'\\$:\x00-\x1f]""")
# The service sees nothing in these but what is bound into them.
_HIDDEN = ("/home", "/root", "/run/user", "/tmp", "/var/tmp")


def install_service(config_path: Path, unit_folder: Path = UNIT_FOLDER) -> Path:
    """Writes the unit for this very program and that config, enables it and starts it. Gives the unit's path."""
    if not shutil.which("systemctl"):
        raise DragomanError("The kiosk's service needs Linux with systemd. Here, start `dragoman kiosk` another way.")
    config_path = config_path.absolute()
    config = load_config(config_path)
    require_buttons(config, config_path)
    home = _home_of(config.pairs or tuple(installed_pairs()))
    for path in (config_path, home):
        if not path.stat().st_mode & stat.S_IROTH:
            raise InputError(f"The service has an account of its own, which cannot read {path}: run chmod o+rX on it.")
    unit = unit_folder / UNIT
    try:
        with replacing(unit) as draft:
            draft.write_text(unit_text(config_path, home), encoding="utf-8")
            draft.chmod(0o644)
    except PermissionError:
        raise DragomanError(f"Cannot write {unit}: run this as root.") from None
    for arguments in (["daemon-reload"], ["enable", UNIT], ["restart", "--no-block", UNIT]):
        done = subprocess.run(["systemctl", *arguments], capture_output=True, text=True)
        if done.returncode:
            raise DragomanError(f"{unit} is written, but `systemctl {arguments[0]}` failed: {done.stderr.strip()}")
    return unit


def unit_text(config_path: Path, home: Path) -> str:
    program = Path(sysconfig.get_path("scripts"), "dragoman")
    needed = [Path(sys.prefix), Path(sys.base_prefix), Path(device_app.__file__).parents[1], config_path, home]
    both_ends = {end for path in needed for end in (path, path.resolve())}
    hidden = sorted(path for path in both_ends if any(map(path.is_relative_to, _HIDDEN)))
    values = {
        "COMMAND": f"{_quoted(program)} kiosk --config {_quoted(config_path)}",
        "HOME": _quoted(f"DRAGOMAN_HOME={home}"),
        "PATHS": " ".join(_quoted(path) for path in hidden if not any(parent in hidden for parent in path.parents)),
    }
    template = (resources.files(__package__) / UNIT).read_text(encoding="utf-8")
    return re.sub("@([A-Z]+)@", lambda placeholder: values[placeholder[1]], template)


def _home_of(pairs: tuple[str, ...]) -> Path:
    homes = {open_installation(pair).home.root for pair in pairs}
    if len(homes) != 1:
        raise PackError("The kiosk needs its packs in one folder: run `dragoman setup PAIR --system` for each.")
    return homes.pop()


def _quoted(value: Path | str) -> str:
    if found := _UNQUOTABLE.search(str(value)):
        raise InputError(f"A service cannot use {value}, because of the {found[0]!r} in it: move or rename it.")
    return '"{}"'.format(str(value).replace("%", "%%"))

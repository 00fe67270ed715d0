"""Installing the project for real without fetching its libraries again: the developer's own stand in for them."""

import importlib.metadata
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
PIP = [sys.executable, "-m", "pip", "--quiet"]


def build_wheel(folder):
    subprocess.run(
        [*PIP, "wheel", "--no-deps", "--no-build-isolation", "--no-index", "-w", folder, CHECKOUT], check=True
    )
    return next(folder.glob("dragoman-*.whl"))


def libraries_wheel(folder):
    """Puts the developer's libraries on the path. The editable checkout stays off it, as .pth files do not nest."""
    return _write_wheel(folder, "libraries", "1", {"libraries.pth": sysconfig.get_path("purelib") + "\n"})


def pip_wheel(folder):
    pip = importlib.metadata.distribution("pip")
    sources = {str(file): file.read_binary() for file in pip.files if file.parts[0] == "pip" and file.suffix != ".pyc"}
    return _write_wheel(folder, "pip", pip.version, sources)


def _write_wheel(folder, name, version, members):
    path, about = folder / f"{name}-{version}-py3-none-any.whl", f"{name}-{version}.dist-info"
    with zipfile.ZipFile(path, "w") as wheel:
        for member, content in members.items():
            wheel.writestr(member, content)
        wheel.writestr(f"{about}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{about}/RECORD", "")
    return path

"""Installed outside the checkout, it runs."""

import json
import subprocess
import venv
import zipfile

import pytest

from tests.rigs.wheel import CHECKOUT, PIP, build_wheel, libraries_wheel

PACKAGES = ["hw", "device_app", "models_quantized", "build/dragoman_build"]


def sources():
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(listing, cwd=CHECKOUT, text=True).split("\0")
    return [name for name in names if (CHECKOUT / name).is_file()]


@pytest.fixture
def wheel(tmp_path):
    path = build_wheel(tmp_path)
    shipped = {name.removeprefix("build/") for name in sources() if name.startswith(tuple(PACKAGES))}
    with zipfile.ZipFile(path) as archive:
        assert shipped <= set(archive.namelist())
    return path


@pytest.fixture
def git_url(tmp_path):
    """Of the working tree, committed or not."""
    repository = tmp_path / "repository.git"
    subprocess.run(["git", "init", "--quiet", "--bare", repository], check=True)
    git = ["git", "--git-dir", repository, "--work-tree", CHECKOUT, "-c", "user.name=test", "-c", "user.email=test"]
    subprocess.run([*git, "add", "README.md", "pyproject.toml", *PACKAGES], cwd=CHECKOUT, check=True)
    subprocess.run([*git, "commit", "--quiet", "--no-gpg-sign", "--no-verify", "--message", "Test"], check=True)
    return f"git+{repository.as_uri()}"


@pytest.mark.parametrize("origin", ["wheel", "git_url"])
def test_it_translates(origin, request, home, tmp_path):
    programs = tmp_path / "venv" / "bin"
    venv.create(programs.parent, symlinks=True)
    install = [*PIP, "--python", programs / "python", "install", "--no-index", "--no-deps", "--no-compile"]
    subprocess.run([*install, libraries_wheel(tmp_path)], check=True)
    subprocess.run(
        [*install, "--ignore-installed", "--no-build-isolation", request.getfixturevalue(origin)], check=True
    )

    def run(program, *arguments):
        return subprocess.check_output([programs / program, *arguments], cwd=tmp_path, text=True)

    assert run("python", "-c", "import models_quantized as m; print(m.__file__)").startswith(str(programs.parent))
    assert "en-fa" in run("dragoman", "setup", "--help")
    assert "kit" in run("dragoman-build", "--help")
    turn = json.loads(run("dragoman", "translate", "en-fa", "--from", "en", "--text", "Thank you.", "--json"))
    assert (turn["decision"], turn["route"]) == ("speak", "phrase")

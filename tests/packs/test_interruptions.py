"""Whatever happens to `setup`, and whatever runs beside it, there is a whole pack."""

import json
import os
import random
import subprocess
import sys

import pytest

from device_app.packs import tidy
from device_app.packs.home import Home
from device_app.packs.store import Installation, current_version, open_installation, read_record
from tests.rigs.tiny_pack import PAIR
from tests.rigs.waiting import wait_until

DRAGOMAN = [sys.executable, "-c", "import sys; from device_app.cli import main; sys.exit(main())"]

# A kill leaves the disk as it is between two changes, so one run that copies it at every change stands for all kills.
COPY_AT_EVERY_CHANGE = """
import itertools, os, shutil, sys
from device_app.cli import main

home, copies, numbers, copying = os.environ["DRAGOMAN_HOME"], sys.argv[1], itertools.count(), []

def copy(event, details):
    writes = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
    if not copying and (writes or event in ("os.rename", "os.remove", "os.rmdir", "os.mkdir")):
        copying.append(True)
        state = f"{copies}/{next(numbers):05}"
        shutil.copytree(home, state)
        if writes and str(details[0]).startswith(home) and details[2] & os.O_TRUNC and not os.path.isdir(details[0]):
            open(state + str(details[0]).removeprefix(home), "w").close()
        copying.clear()

sys.addaudithook(copy)
sys.exit(main(sys.argv[2:]))
"""

ON_A_SMALL_DISK = """
import contextlib, io, json, os, pathlib, shutil, subprocess, sys
from device_app.cli import main

original, disk, copies = map(pathlib.Path, sys.argv[1:4])
subprocess.run(["mount", "-t", "tmpfs", "-o", "size=30m", "tmpfs", disk], check=True)
os.environ["DRAGOMAN_HOME"] = str(shutil.copytree(original, disk / "home"))
(disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free))
for step in range(12):
    with contextlib.redirect_stderr(io.StringIO()) as errors, contextlib.redirect_stdout(io.StringIO()):
        status = main(sys.argv[4:])
    print(json.dumps([status, errors.getvalue(), str(shutil.copytree(disk / "home", copies / str(step)))]))
    if status == 0:
        break
    os.truncate(disk / "filler", (disk / "filler").stat().st_size - 16384 * 2**step)
"""

KIOSK = """
from device_app.backends import load_translator
from tests.rigs.directions import direction
from device_app.packs.store import open_pack

pack = open_pack("en-xx")
print("ready", flush=True)
input()
translator = load_translator(pack.english.translators[0], direction("en"))
print((pack.other.folder / "manifest.toml").exists(), translator.translate("water").text)
"""


def whole_pack(root):
    """The name of the translator in use, once every file has been checked."""
    home = Home(root)
    version = current_version(home, PAIR)
    installation = Installation(home, version, read_record(version))
    assert installation.damaged_files() == []
    return installation.record.models[-1].name


def is_tidy(home):
    models = sorted(home.models.iterdir()) == open_installation(PAIR).model_folders
    return models and len(tidy.versions(home)) == 1 and not any(home.scratch.iterdir())


@pytest.fixture
def upgrade(source, hosted):
    source.offer(from_english=[hosted("new")])
    return source


def test_killed_at_any_moment(upgrade, tmp_path, monkeypatch):
    subprocess.run([sys.executable, "-c", COPY_AT_EVERY_CHANGE, tmp_path / "states", *upgrade.command], check=True)
    states = sorted((tmp_path / "states").iterdir())
    found = [whole_pack(state) for state in states]
    before = found.index("new")
    assert before > 20
    assert found == ["own"] * before + ["new"] * (len(found) - before)
    for state in [random.Random(0).choice(states[:before]), states[before - 1], states[before + 3]]:
        monkeypatch.setenv("DRAGOMAN_HOME", str(state))
        assert upgrade.setup() == 0
        assert whole_pack(state) == "new"
        assert is_tidy(Home(state))


def test_killed_in_a_download_it_resumes_and_a_second_setup_waits_its_turn(upgrade, server, tiny_home):
    path = next(path for path in server.files if "model" in path)
    # gzip allows trailing zeros.
    server.files[path] += bytes(300_000)
    server.cut_after, server.stall_when_cut = 1 << 17, True
    with subprocess.Popen([*DRAGOMAN, *upgrade.command, "--timeout", "600"]) as first:
        try:
            wait_until(lambda: any(part.stat().st_size == 1 << 17 for part in tiny_home.downloads.glob("*/*")))
            server.cut_after = None
            second = subprocess.Popen([*DRAGOMAN, *upgrade.command], stderr=subprocess.PIPE, text=True)
            assert "Waiting for another" in second.stderr.readline()
            assert whole_pack(tiny_home.root) == "own"
        finally:
            first.kill()
    assert second.communicate() and second.returncode == 0
    assert [start for asked, start in server.requests if asked == path] == [0, 1 << 17]
    assert whole_pack(tiny_home.root) == "new"
    assert is_tidy(tiny_home)


def test_a_disk_that_fills_up_at_any_point(upgrade, tiny_home, tmp_path):
    (tmp_path / "disk").mkdir()
    script = [sys.executable, "-c", ON_A_SMALL_DISK, tiny_home.root, tmp_path / "disk", tmp_path / "states"]
    output = subprocess.check_output(["unshare", "--map-root-user", "--mount", *script, *upgrade.command])
    *failures, (status, _, state) = map(json.loads, output.splitlines())
    assert (status, whole_pack(tmp_path / state)) == (0, "new")
    assert len(failures) >= 3
    for status, errors, state in failures:
        assert (status, whole_pack(tmp_path / state)) == (1, "own")
        assert "no room on the disk" in errors.splitlines()[-1]


def test_a_running_kiosk_keeps_its_version_until_it_ends(upgrade, tiny_home):
    with subprocess.Popen([sys.executable, "-c", KIOSK], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as kiosk:
        assert kiosk.stdout.readline() == b"ready\n"
        assert upgrade.setup() == 0
        assert whole_pack(tiny_home.root) == "new"
        assert kiosk.communicate(os.linesep.encode())[0] == b"True Wasser.\n"
    assert upgrade.setup() == 0
    assert is_tidy(tiny_home)

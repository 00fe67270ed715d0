"""The kit with the real wheel, pip, `setup`, `doctor` and `kiosk --install`. Only systemctl and dpkg are stand-ins."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from device_app.packs.home import Home
from device_app.phrasebook.user_phrase import UserPhrase
from device_app.user_phrases.store import PhraseStore
from dragoman_build.cli import main
from tests.rigs.tiny_pack import PAIR, TinyPack
from tests.rigs.wheel import build_wheel, libraries_wheel, pip_wheel

CONFIG = """layout = "one-button"
[buttons.operator]
driver = "evdev"
device = "handset"
code = 114
"""
STAND_IN = """#!/bin/sh
echo "$(basename "$0") $*" >> "$CALLS"
[ "$1" != "$REFUSE" ]
"""


def add_phrase(home, name, text):
    with PhraseStore(home.user_folder(PAIR)).editing("test") as phrases:
        phrases[name] = UserPhrase(name, {"en": f"The {name} tent.", "xx": text})


class Fleet:
    def __init__(self, folder):
        self.folder, self.root = folder, folder / "device"
        self.kit, self.units = folder / "stick/dragoman-kit", folder / "device/etc/systemd/system"
        self.current = self.root / "opt/dragoman/current"
        for path in (folder / "wheels", folder / "bin", self.kit.parent, self.units):
            path.mkdir(parents=True)
        for make in (build_wheel, libraries_wheel, pip_wheel):
            make(folder / "wheels")
        for name in ("systemctl", "dpkg"):
            (folder / "bin" / name).write_text(STAND_IN)
            (folder / "bin" / name).chmod(0o755)

    def make(self, *options, config=None):
        if config:
            (self.folder / "config.toml").write_text(config)
            options = (*options, "--config", self.folder / "config.toml")
        return main(["kit", *map(str, [self.kit.parent, "--wheels", self.folder / "wheels", *options])])

    def install(self, refuse="nothing"):
        """With no network, and with the device's folder of units in place of this machine's."""
        calls = self.folder / "calls"
        calls.write_text("")
        mounted = ["sh", "-c", 'mount --bind "$0" /etc/systemd/system && exec "$@"', self.units]
        installer = [sys.executable, "-I", "-S", self.kit / "install.py", "--root", self.root, "--models-only"]
        path = f"{self.folder / 'bin'}{os.pathsep}{os.environ['PATH']}"
        done = subprocess.run(
            ["unshare", "--map-root-user", "--mount", "--net", *mounted, *installer],
            env=os.environ | {"PATH": path, "CALLS": str(calls), "REFUSE": refuse},
            capture_output=True,
            text=True,
        )
        return done.returncode, done.stderr, calls.read_text().splitlines()

    def state(self):
        releases = sorted((self.root / "opt/dragoman/releases").iterdir())
        return self.current.resolve(), releases, (self.units / "dragoman.service").read_text()


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    """A device that has had its first kit."""
    folder = tmp_path_factory.mktemp("fleet")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DRAGOMAN_HOME", str(folder / "office"))
        assert TinyPack(folder / "source").setup() == 0
        fleet = Fleet(folder)
        (folder / "portaudio.deb").write_text("a package")
        assert fleet.make("--kiosk", "--deb", folder / "portaudio.deb", config=CONFIG) == 0
        status, errors, fleet.first_calls = fleet.install()
        assert (status, errors) == (0, "")
        yield fleet
    shutil.rmtree(folder)


def test_a_first_kit_installs_everything_and_starts_the_kiosk(fleet):
    assert fleet.first_calls[0].startswith("dpkg --install") and fleet.first_calls[0].endswith("portaudio.deb")
    assert fleet.first_calls[-1] == "systemctl start dragoman.service"
    release, _, unit = fleet.state()
    assert f'ExecStart="{release}/venv/bin/dragoman" kiosk --config "{release}/home/config.toml"' in unit
    launched = [fleet.root / "usr/local/bin/dragoman", "bundle", PAIR, fleet.folder]
    assert b"Wrote" in subprocess.check_output(launched, env={"PATH": os.environ["PATH"]})
    assert "The self-test passed.\nInstalled." in next(fleet.kit.glob("reports/*")).read_text()


@pytest.mark.parametrize(
    ("config", "refuse", "message"),
    [('pairs = ["en-qq"]\n' + CONFIG, "nothing", "The self-test failed"), (CONFIG, "start", "systemctl start")],
    ids=["doctor fails", "the kiosk does not come up"],
)
def test_it_rolls_back(fleet, config, refuse, message):
    before = fleet.state()
    assert fleet.make(config=config) == 0
    status, errors, calls = fleet.install(refuse)
    assert (status, fleet.state()) == (1, before)
    assert message in errors
    assert (calls[0], calls[-1]) == ("systemctl stop dragoman.service", "systemctl restart --no-block dragoman.service")


def test_an_upgrade_keeps_what_is_the_devices_own(fleet):
    office, device, previous = Home(fleet.folder / "office"), Home(fleet.current / "home"), fleet.current.resolve()
    add_phrase(device, "blue", "Das blaue Zelt.")
    add_phrase(device, "red", "Das rote Zelt.")
    add_phrase(office, "red", "Das rote Sanitätszelt.")
    (office.user_folder(PAIR) / "recordings-1").mkdir()
    (office.user_folder(PAIR) / "recordings-1/stop.wav").write_text("a recording")
    (office.user_folder(PAIR) / "saved-turn.txt").write_text("private")
    assert fleet.make() == 0
    assert not list(fleet.kit.rglob("saved-turn.txt"))
    assert fleet.install()[:2] == (0, "")
    release, releases, unit = fleet.state()
    assert (set(releases), str(release) in unit) == ({previous, release}, True)
    phrases = {phrase.id: phrase.text["xx"] for phrase in PhraseStore(device.user_folder(PAIR)).phrases()}
    assert phrases == {"blue": "Das blaue Zelt.", "red": "Das rote Sanitätszelt."}
    assert (device.user_folder(PAIR) / "recordings-1/stop.wav").exists()
    assert (device.root / "config.toml").read_text() == CONFIG


def test_a_bad_copy_or_another_platform_is_refused_before_anything_stops(fleet):
    assert fleet.make() == 0
    next(fleet.kit.glob("packs/*")).write_bytes(b"")
    status, errors, calls = fleet.install()
    assert (status, calls, "en-xx.dragoman has changed" in errors) == (1, [], True)
    contents = fleet.kit / "kit.json"
    contents.write_text(json.dumps(json.loads(contents.read_text()) | {"platform": "Linux riscv64, Python 3.11"}))
    assert "The kit is for Linux riscv64" in fleet.install()[1]


def test_a_bad_config_is_caught_at_the_office_and_the_old_kit_stays(fleet, capsys):
    assert fleet.make(config="layuot = 1") == 1
    assert "layuot" in capsys.readouterr().err
    assert [path.name for path in fleet.kit.parent.iterdir()] == ["dragoman-kit"]

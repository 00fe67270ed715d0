import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from device_app.errors import DragomanError
from device_app.service.install import install_service, unit_text

BUTTON = "layout = 'one-button'\n[buttons.operator]\ndriver = 'evdev'\ndevice = 'Pedal'\ncode = 256\n"


@pytest.fixture
def systemctl_log(tmp_path, monkeypatch):
    """Stands in for systemctl, so that the test leaves this machine's services alone."""
    (tmp_path / "systemctl").write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/log\n')
    (tmp_path / "systemctl").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    return tmp_path / "log"


def test_the_installed_unit_is_valid_hardened_and_started(home, tmp_path, systemctl_log):
    home.chmod(0o755)
    config = tmp_path / "my 100% config.toml"
    config.write_text(BUTTON)
    config.chmod(0o644)
    unit = install_service(config, tmp_path)
    assert systemctl_log.read_text().splitlines()[1:] == [
        "enable dragoman.service",
        "restart --no-block dragoman.service",
    ]
    assert f'kiosk --config "{tmp_path}/my 100%% config.toml"' in unit.read_text()
    assert f'"DRAGOMAN_HOME={home}"' in unit.read_text()
    # Without the option, a misspelt key passes.
    verdict = subprocess.run(["systemd-analyze", "verify", "--recursive-errors=no", unit], capture_output=True)
    assert (verdict.returncode, verdict.stderr) == (0, b"")
    command = ["systemd-analyze", "security", "--offline=true", "--threshold=20", "--json=short", unit]
    checks = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert next(check["set"] for check in checks if check["json_field"] == "PrivateNetwork")


def test_what_lies_in_a_home_folder_is_bound_in_and_nothing_more(monkeypatch):
    monkeypatch.setattr(sys, "prefix", "/home/ann/venv")
    text = unit_text(Path("/home/ann/data/config.toml"), Path("/home/ann/data"))
    bound = next(line for line in text.splitlines() if line.startswith("BindReadOnlyPaths="))
    assert [word for word in bound.split('"') if "/ann" in word] == ["/home/ann/data", "/home/ann/venv"]


@pytest.mark.parametrize(
    ("name", "content", "mode", "complaint"),
    [
        ("c", "", 0o644, "no operator button"),
        ("c", f"pairs = ['en-zz']\n{BUTTON}", 0o644, "not installed"),
        ("c", BUTTON, 0o600, "cannot read"),
        ("c\nUser=root", BUTTON, 0o644, "move or rename"),
    ],
)
def test_a_service_that_could_not_work_is_refused(home, tmp_path, systemctl_log, name, content, mode, complaint):
    home.chmod(0o755)
    (tmp_path / name).write_text(content)
    (tmp_path / name).chmod(mode)
    with pytest.raises(DragomanError, match=complaint):
        install_service(tmp_path / name, tmp_path)
    assert not systemctl_log.exists()
    assert not list(tmp_path.glob("dragoman.service*"))

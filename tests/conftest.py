import os
import shutil
import subprocess
import sys
from pathlib import Path

import filelock
import pytest

from device_app.packs.home import Home
from device_app.packs.record import read_record
from device_app.packs.store import Installation, current_version, open_pack
from tests.rigs.cache import CACHE


@pytest.fixture(scope="session", autouse=True)
def _private_home(tmp_path_factory):
    """No test may find, or change, the developer's own packs and config."""
    folder = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DRAGOMAN_HOME", str(folder))
        yield folder
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture(scope="session")
def home(_private_home):
    """DRAGOMAN_HOME, with a real en-fa pack of today's text. It is a copy, so no test can spoil the cached models."""
    cached = Home(CACHE / "home")
    setup = subprocess.run(
        [Path(sys.executable).with_name("dragoman"), "setup", "en-fa", "--reset", "--baseline"],
        env=os.environ | {"DRAGOMAN_HOME": str(cached.root)},
        capture_output=True,
        text=True,
    )
    assert setup.returncode == 0, setup.stderr
    with filelock.FileLock(cached.setup_lock):
        # Not the whole cache: another pack in it would change what the kiosk and the doctor find.
        version = current_version(cached, "en-fa")
        for folder in version.parent, *Installation(cached, version, read_record(version)).model_folders:
            shutil.copytree(folder, _private_home / folder.relative_to(cached.root), dirs_exist_ok=True)
    return _private_home


@pytest.fixture(scope="session")
def pack(home):
    return open_pack("en-fa")

import gzip
import shutil

import pytest

from device_app.packs.home import Home
from tests.rigs.file_server import serving
from tests.rigs.firefox_model import write_model
from tests.rigs.tiny_pack import WORDS, TinyPack, translator


@pytest.fixture
def server(monkeypatch, tmp_path):
    """It stands in for Hugging Face too, whose cache starts empty."""
    with serving() as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield server


@pytest.fixture(scope="session")
def _tiny_home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DRAGOMAN_HOME", str(folder / "home"))
        assert TinyPack(folder / "source").setup() == 0
    return folder / "home"


@pytest.fixture
def tiny_home(_tiny_home, tmp_path, monkeypatch):
    """DRAGOMAN_HOME, with the tiny pack installed."""
    monkeypatch.setenv("DRAGOMAN_HOME", str(tmp_path / "home"))
    return Home(shutil.copytree(_tiny_home, tmp_path / "home"))


@pytest.fixture
def source(tmp_path, tiny_home, server):
    """What is installed in `tiny_home`, ready to be changed."""
    return TinyPack(tmp_path / "source")


@pytest.fixture
def hosted(tmp_path, server):
    """Makes a translator that the server offers."""

    def hosted(name, words=WORDS, **more):
        paths = sorted(write_model(tmp_path / name, words).iterdir())
        files = [
            {"url": server.offer(f"{path.name}.gz".replace("enxx", name), gzip.compress(path.read_bytes(), 0))}
            for path in paths
        ]
        return translator(name, files=files, **more)

    return hosted

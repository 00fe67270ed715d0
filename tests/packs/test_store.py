import shutil

import pytest

from device_app.cli import main
from device_app.errors import PackError
from device_app.packs import store
from device_app.packs.home import Home, homes
from device_app.packs.record import RECORD
from device_app.packs.store import current_version, installed_pairs, open_pack
from tests.rigs.tiny_pack import PAIR


def test_a_missing_pack_names_the_command_and_what_there_is(tiny_home):
    with pytest.raises(PackError, match=f"run `dragoman setup en-fa`. Installed: {PAIR}"):
        open_pack("en-fa")


def test_the_users_folder_comes_before_the_systems(monkeypatch, tmp_path):
    monkeypatch.delenv("DRAGOMAN_HOME")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    assert [str(home.root) for home in homes()] == [f"{tmp_path}/dragoman", "/usr/local/share/dragoman"]


def test_a_pack_is_found_in_either_folder_and_keeps_its_users_phrases_there(tiny_home, tmp_path, monkeypatch):
    own = Home(tmp_path / "own")
    monkeypatch.setattr(store, "homes", lambda: [own, tiny_home])
    assert open_pack(PAIR).user_folder == tiny_home.user_folder(PAIR)
    shutil.copytree(tiny_home.root, own.root)
    assert open_pack(PAIR).user_folder == own.user_folder(PAIR)
    assert installed_pairs() == [PAIR]


def add_earlier_letter(source):
    """Installs en-aa, a copy of the tiny pack."""
    folder = shutil.copytree(source.other, source.folder / "en-aa", dirs_exist_ok=True)
    for path in folder.glob("*.toml"):
        path.write_text(path.read_text("utf-8").replace('"xx"', '"aa"'), "utf-8")
    assert main(["setup", "en-aa", "--from", str(source.folder)]) == 0


def test_neither_a_new_pack_nor_an_upgrade_changes_which_is_first(source, tiny_home):
    add_earlier_letter(source)
    assert installed_pairs() == [PAIR, "en-aa"]
    source.edit("a new version")
    assert source.setup() == 0
    assert installed_pairs() == [PAIR, "en-aa"]
    shutil.rmtree(tiny_home.packs / PAIR)
    assert installed_pairs() == ["en-aa"]


def test_a_users_own_pack_comes_after_one_that_the_system_had_first(source, tiny_home, tmp_path, monkeypatch):
    for module in "cli.setup", "packs.install", "packs.store":
        monkeypatch.setattr(f"device_app.{module}.homes", lambda: [Home(tmp_path / "own"), tiny_home])
    add_earlier_letter(source)
    assert (installed_pairs(), installed_pairs([tiny_home])) == ([PAIR, "en-aa"], [PAIR])


@pytest.mark.parametrize(
    ("content", "message"), [(b"", "damaged"), (b"\xff", "damaged"), (b'{"format": 2}', "has pack format 2")]
)
def test_a_record_that_cannot_be_read_is_named_and_setup_replaces_it(source, tiny_home, content, message):
    (current_version(tiny_home, PAIR) / RECORD).write_bytes(content)
    with pytest.raises(PackError, match=message):
        open_pack(PAIR)
    if content == b"":
        assert source.setup() == 0
        assert open_pack(PAIR).pair == PAIR


@pytest.mark.parametrize("content", [b"", b"../..", b"\0\xff", b"gone"])
def test_a_damaged_pointer(tiny_home, content):
    tiny_home.pointer(PAIR).write_bytes(content)
    with pytest.raises(PackError, match="damaged: run `dragoman setup"):
        open_pack(PAIR)

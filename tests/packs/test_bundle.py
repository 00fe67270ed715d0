import json
import zipfile

import pytest

from device_app.backends import load_translator
from device_app.cli import main
from device_app.packs.store import current_version, open_installation, open_pack
from tests.rigs.directions import direction
from tests.rigs.tiny_pack import PAIR, translator


def make_bundle(folder):
    assert main(["bundle", PAIR, str(folder)]) == 0
    return folder / f"{PAIR}.dragoman"


def test_carries_a_pack_to_a_device_that_has_never_been_online(source, hosted, server, tmp_path, monkeypatch):
    source.offer(from_english=[hosted("best"), translator("own", folder="own", always=True)])
    assert source.setup() == 0
    original, bundle = open_installation(PAIR), make_bundle(tmp_path)
    server.requests.clear()
    monkeypatch.setenv("DRAGOMAN_HOME", str(tmp_path / "device"))
    assert main(["setup", PAIR, "--from", str(bundle.parent)]) == 0
    copy = open_installation(PAIR)
    assert (copy.record.files, copy.damaged_files(), server.requests) == (original.record.files, [], [])
    assert [folder.name for folder in copy.model_folders] == [folder.name for folder in original.model_folders]
    assert (
        load_translator(open_pack(PAIR).english.translators[0], direction("en")).translate("Water.").text == "Wasser."
    )


def change_record(**changes):
    return lambda members: members | {"pack.json": json.dumps(json.loads(members["pack.json"]) | changes)}


def change_member(ending):
    return lambda members: {name: content + b"#" * name.endswith(ending) for name, content in members.items()}


def escaping_model(members):
    return members | {"pack.json": members["pack.json"].replace(b'"folder": "', b'"folder": "../../')}


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda members: members | {"pack/../../../../escaped": b""}, "no plain file"),
        (lambda members: members | {"pack/smuggled": b""}, "listed checksums"),
        (lambda members: {"readme": b""}, "not a bundle"),
        (escaping_model, "is damaged"),
        (change_member("manifest.toml"), "its text does not have the listed checksums"),
        (change_member(".bin"), "own does not have the listed checksums"),
        (change_record(format=2), "pack format 2"),
        (change_record(pair="en-yy"), "holds en-yy, not en-xx"),
    ],
)
def test_a_bad_bundle_changes_nothing(tiny_home, tmp_path, capsys, spoil, message):
    bundle, version = make_bundle(tmp_path), current_version(tiny_home, PAIR)
    with zipfile.ZipFile(bundle) as archive:
        members = spoil({name: archive.read(name) for name in archive.namelist()})
    with zipfile.ZipFile(bundle, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    # A model that is intact here would not be read from the bundle at all.
    next(tiny_home.models.glob("own-*/*.bin")).write_bytes(b"")
    before = {path for path in tmp_path.rglob("*") if path.is_file()}
    assert main(["setup", PAIR, "--from", str(bundle)]) == 1
    assert message in capsys.readouterr().err
    assert {path for path in tmp_path.rglob("*") if path.is_file()} == before
    assert current_version(tiny_home, PAIR) == version


def test_a_damaged_pack_is_not_passed_on_and_other_files_are_not_overwritten(tiny_home, tmp_path, capsys):
    (tmp_path / "notes.txt").write_text("mine")
    assert main(["bundle", PAIR, str(tmp_path / "notes.txt")]) == 1
    assert (tmp_path / "notes.txt").read_text() == "mine"
    next(tiny_home.models.glob("own-*/*.bin")).write_bytes(b"")
    assert main(["bundle", PAIR, str(tmp_path)]) == 1
    assert "is damaged" in capsys.readouterr().err

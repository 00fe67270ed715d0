import contextlib
import gzip
import random
import stat
import warnings
import zipfile

import pytest

from device_app.packs import archives
from device_app.packs.download import WrongFileError


def make_zip(path, *names, mode=stat.S_IFREG, content=b"content"):
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(path, "w") as archive:
        for name in names:
            member = zipfile.ZipInfo(name)
            member.external_attr = (mode | 0o777) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return path


def files(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir())


@pytest.mark.parametrize(
    "name",
    ["../out", "a/../../out", "{root}/out", "..\\out", "C:out", "a/.. /out", "a//out", "NUL.txt", "\x1b[2J", "x" * 300],
)
def test_a_name_that_leads_outside_is_refused_before_anything_is_written(tmp_path, name):
    archive = make_zip(tmp_path / "model.zip", "fine", name.format(root=tmp_path))
    with pytest.raises(WrongFileError, match="no plain file"):
        archives.unzip(archive, tmp_path / "in" / "target")
    assert files(tmp_path) == ["model.zip"]


@pytest.mark.parametrize("mode", [stat.S_IFLNK, stat.S_IFCHR, stat.S_IFIFO])
def test_links_and_devices_are_refused(tmp_path, mode):
    with pytest.raises(WrongFileError, match="no plain file"):
        archives.unzip(make_zip(tmp_path / "model.zip", "link", mode=mode, content=b".."), tmp_path / "target")


@pytest.mark.parametrize("names", [("a", "a"), ("a", "a/b"), ("a/b", "a")])
def test_one_member_cannot_replace_another(tmp_path, names):
    with pytest.raises(WrongFileError, match="twice"):
        archives.unzip(make_zip(tmp_path / "model.zip", *names), tmp_path / "target")


def test_nothing_comes_out_executable(tmp_path):
    archives.unzip(make_zip(tmp_path / "model.zip", "run", mode=stat.S_IFREG | stat.S_ISUID), tmp_path / "target")
    assert not (tmp_path / "target" / "run").stat().st_mode & 0o7111


def test_bombs_stop_at_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MAX_FILE_BYTES", 1_000_000)
    with pytest.raises(WrongFileError, match="more than"):
        archives.unzip(make_zip(tmp_path / "bomb.zip", "a", "b", content=bytes(600_000)), tmp_path / "target")
    (tmp_path / "bomb.gz").write_bytes(gzip.compress(bytes(10_000_000)))
    with pytest.raises(WrongFileError, match="more than"):
        archives.gunzip(tmp_path / "bomb.gz", tmp_path / "bomb")
    assert (tmp_path / "bomb").stat().st_size < 3_000_000


def test_any_damage_gives_the_right_content_or_a_clear_error(tmp_path):
    intact = make_zip(tmp_path / "model.zip", "a", "b/c").read_bytes()
    chance = random.Random(0)
    for index in range(len(intact)):
        damaged = bytearray(intact)
        damaged[index] ^= chance.randrange(1, 256)
        for kind, content in [("changed", damaged), ("cut", intact[:index])]:
            (tmp_path / "model.zip").write_bytes(content)
            target = tmp_path / f"{kind}{index}"
            with contextlib.suppress(WrongFileError):
                archives.unzip(tmp_path / "model.zip", target)
                assert all((target / name).read_bytes() == b"content" for name in files(target))

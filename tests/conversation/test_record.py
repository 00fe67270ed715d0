"""The opt-in record: what reaches the disk, and the commands that read and wipe it."""

import errno
import json
import stat
from html.parser import HTMLParser

import numpy as np
import pytest

from device_app.audio import Audio
from device_app.cli import main
from device_app.config import Record
from device_app.conversation import actions as do
from device_app.conversation.events import Notice
from device_app.conversation.record import RecordKeeper
from device_app.conversation.record_files import read_record
from tests.rigs.stage import SCRIPT, YES, Stage, sure

MARKUP = '<script>alert("x")</script> & =1+1'


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("DRAGOMAN_HOME", str(tmp_path))
    return tmp_path / "record"


def keep(stage, folder):
    """Gives what the operator is told."""
    reports = []
    keeper = RecordKeeper(stage.config.record, folder, reports.append, lambda _: Audio(np.zeros(1600, "f"), 16000))
    for news in [do.Ready(SCRIPT), *stage.log]:
        keeper(news)
    keeper.close()
    return [report.prompt_id for report in reports if isinstance(report, Notice)]


def interview(enabled=True, **settings):
    stage = Stage(record=Record(enabled=enabled, max_mb=settings.pop("max_mb", 1)), **settings)
    stage.speak(sure(MARKUP))
    stage.their_turn(YES)
    return stage


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.cells = set(), []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.language = dict(attributes).get("lang") if tag == "td" else None

    def handle_data(self, data):
        if getattr(self, "language", None):
            self.cells.append((self.language, data))


@pytest.mark.parametrize("settings", [{"enabled": False}, {"quiet": True}], ids=["not asked for", "not announced"])
def test_nothing_reaches_the_disk(folder, settings):
    keep(interview(**settings), folder)
    assert not folder.exists()


def test_the_record_is_private_versioned_and_exported_in_both_languages(folder, tmp_path):
    keep(interview(), folder)
    (path,) = folder.iterdir()
    assert json.loads(path.read_text().splitlines()[0])["format"] == 1
    assert main(["record", "export", str(tmp_path / "page.html")]) == 0
    assert [stat.S_IMODE(each.stat().st_mode) for each in (folder, path, tmp_path / "page.html")] == [
        0o700,
        0o600,
        0o600,
    ]
    page = Page((tmp_path / "page.html").read_text())
    assert page.cells == [("en", MARKUP), ("fa", f"<{MARKUP}>"), ("en", "Yes."), ("fa", "<Yes.>")]
    assert "script" not in page.tags


def test_a_power_cut_at_any_byte_keeps_every_finished_turn(folder):
    keep(interview(), folder)
    (path,) = folder.iterdir()
    whole = path.read_bytes()
    for size in range(len(whole) + 1):
        path.write_bytes(whole[:size])
        finished = max(0, whole[: size + 1].count(b"\n") - 1)
        assert sum(len(file.entries) for file in read_record(folder)) == finished


def test_a_full_record_keeps_what_it_has_and_says_so_once(folder):
    stage = interview(max_mb=0.0005)
    stage.speak(sure("More."))
    assert keep(stage, folder) == ["record-full"]
    assert [entry.meaning for entry in read_record(folder)[0].entries] == [MARKUP]


def test_a_full_disk_is_said_and_leaves_no_half_line(folder, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    assert keep(interview(), folder) == ["record-failed"]
    assert [path.stat().st_size for path in folder.iterdir()] == [0]


def test_a_saved_turn_has_its_sound_and_the_respondent_is_told(folder, capsysbinary):
    stage = interview(enabled=False)
    stage.tap(2)
    stage.choose("menu-save")
    assert keep(stage, folder) == ["saved", "saved"]
    assert main(["record", "export"]) == 0
    page = Page(capsysbinary.readouterr().out.decode())
    assert "audio" in page.tags and page.cells == [("en", "Yes."), ("fa", "<Yes.>")]


def test_a_wipe_needs_consent_and_takes_only_the_record(folder, capsys):
    keep(interview(), folder)
    (folder / "notes.jsonl").write_text("mine")
    assert main(["record", "wipe"]) == 1 and "--yes" in capsys.readouterr().err
    assert main(["record", "list"]) == 0 and "turns: 2" in capsys.readouterr().out
    assert main(["record", "wipe", "--yes"]) == 0
    assert [path.name for path in folder.iterdir()] == ["notes.jsonl"]
    assert main(["record", "export"]) == 1 and "no record" in capsys.readouterr().err


def test_a_newer_format_is_refused(folder, capsys):
    keep(interview(), folder)
    (path,) = folder.iterdir()
    path.write_text(path.read_text().replace('"format":1', '"format":2'))
    assert main(["record", "export"]) == 1 and "upgrade" in capsys.readouterr().err

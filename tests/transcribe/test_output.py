import errno
import io
import json
import random
import re

import pytest
import srt
import webvtt

from device_app.errors import DragomanError, InputError
from device_app.transcribe import output
from device_app.transcribe.formats import FORMATS, Layout
from device_app.transcribe.output import FileOutput, open_for_transcript
from device_app.transcribe.sentence import Position, Sentence, Trust

SENTENCES = [
    Sentence(3 * n, 3 * n + 2.5, 1 + n % 2, f"سلام {n}.", f"Hello {n}.", Trust.SURE, position=Position(n, 0, n))
    for n in range(6)
]
AWKWARD = "a --> b\n\n9\n<i>x</i> {\\an8} &lt; \x1b[2J\u202e\u2028\x85end"


def rendered(layout, sentences, complete=True):
    entries = "".join(layout.entry(number, sentence) for number, sentence in enumerate(sentences, 1))
    return layout.header() + entries + layout.footer(complete)


def test_text_stays_text():
    sentence = Sentence(3599.9996, 360_000.5, 2, AWKWARD, "کجا 12 است؟", Trust.UNSURE, (AWKWARD,))
    texts = {name: rendered(Layout(name, "en", "fa"), [sentence, sentence]) for name in FORMATS}
    assert not any(re.search("[\x1b\u202e\u2028\x85]", text) for text in texts.values())
    first, _ = srt.parse(texts["srt"])
    label, transcript, translation = first.content.split("\n")
    assert (first.start.total_seconds(), first.end.total_seconds(), label) == (3600, 360_000.5, "Speaker 2 [unsure]")
    assert not re.search(r"[<>{}\\&]", transcript) and translation == "\u202bکجا 12 است؟\u202c"
    first, _ = webvtt.from_string(texts["vtt"].replace("100:00:00", "10:00:00"))
    assert first.voice == "Speaker 2" and "a --> b 9 <i>x</i> {\\an8} &lt;" in first.text
    assert json.loads(texts["json"])["sentences"][1]["transcript"].startswith("a --> b 9 <i>x</i> {\\an8} &lt;")


class Killed(BaseException):
    pass


class Failing(io.FileIO):
    """Stops at a given size: a disk that is full there, or a process that dies in that write."""

    def write(self, data):
        if self.tell() >= self.limit:
            raise self.fault
        return super().write(data[: self.limit - self.tell()])


@pytest.mark.parametrize("name", FORMATS)
def test_wherever_a_write_fails_the_next_run_completes_the_file(name, tmp_path, monkeypatch):
    monkeypatch.setattr(output.os, "fsync", lambda _: None)
    layout, chance = Layout(name, "fa", "en"), random.Random(0)
    whole = rendered(layout, SENTENCES)
    valid = {"", *(rendered(layout, SENTENCES[:count], False) for count in range(len(SENTENCES) + 1))}
    for trial in range(30):
        path = tmp_path / str(trial)
        path.touch()
        for limit in [*sorted(chance.sample(range(len(whole.encode())), 3)), 10**6]:
            monkeypatch.setattr(output, "_SAVE_EVERY_S", chance.choice([0, 60]))
            with Failing(path, "r+") as file:
                file.limit, file.fault = limit, chance.choice([Killed(), OSError(errno.ENOSPC, "No space")])
                try:
                    out = FileOutput(path, file, layout, "job", overwrite=False)
                    for sentence in SENTENCES[out.after.stretch + 1 if out.after else 0 :]:
                        out.add(sentence)
                    out.close(complete=True)
                    break
                except DragomanError as error:
                    assert "No space" in str(error) and path.read_text() in valid
                except Killed:
                    pass
        assert path.read_text() == whole
    assert len([*tmp_path.iterdir()]) == 30


def test_only_our_own_unchanged_work_is_carried_on(tmp_path):
    path, layout = tmp_path / "a.srt", Layout("srt", "fa", "en")

    def begin(job="job", overwrite=False):
        with open_for_transcript(path, tmp_path) as file:
            out = FileOutput(path, file, layout, job, overwrite)
            out.add(SENTENCES[0])
            out.close(complete=False)
            with pytest.raises(InputError, match="another run"), open_for_transcript(path, tmp_path):
                pass

    begin()
    ours = path.read_text()
    with pytest.raises(InputError, match="begun otherwise"):
        begin("another job")
    for edited in ours.replace("Hello", "Howdy"), ours + "My note.":
        path.write_text(edited)
        with pytest.raises(InputError, match="has been changed"):
            begin()
        assert path.read_text() == edited
    begin(overwrite=True)
    assert path.read_text() == ours

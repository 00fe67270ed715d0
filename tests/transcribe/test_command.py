"""The real command and models, on an interview between two synthetic voices."""

import json
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr
import srt

from device_app.audio import HEARING_RATE_HZ
from device_app.cli import main
from device_app.packs.pack import Model
from device_app.speak.voice import load_voice, say
from device_app.transcribe.transcriber import Transcriber
from tests.rigs.speech import quiet, said, words
from tests.rigs.vosk_model import SENTENCES, VOICE_OPTIONS, vosk_model
from tests.rigs.waiting import wait_until

# The speaker, the sentence and the pause after it.
INTERVIEW = [
    (1, "Where does it hurt?", 0.3),
    (1, "How many children do you have?", 1.0),
    (2, "I have three children and they are at home.", 1.0),
    (1, "My brother works in a hospital.", 1.5),
    (2, "The road to the village is closed.", 1.0),
    (1, "The committee postponed the symphony until autumn.", 1.0),
]
COMMAND = ["transcribe", "en-fa", "--from", "en"]


def espeak(text, options):
    return say(load_voice(Model("espeak", "espeak", Path(), options)), text).resampled(HEARING_RATE_HZ).samples


@pytest.fixture(scope="module")
def interview(pack):
    """The samples, and when each sentence starts."""
    pieces, starts_s = [quiet(1)], []
    for speaker, text, pause_s in INTERVIEW:
        starts_s.append(sum(map(len, pieces)) / HEARING_RATE_HZ)
        pieces += [said(text) if speaker == 1 else espeak(text, {"voice": "en-us"}), quiet(pause_s)]
    return np.concatenate(pieces), starts_s


@pytest.fixture
def audio(interview, tmp_path):
    soundfile.write(tmp_path / "interview.wav", interview[0], HEARING_RATE_HZ)
    return tmp_path / "interview.wav"


def test_a_stereo_mp3_gives_both_languages_times_and_speakers_with_no_voice(interview, tmp_path, capsys, monkeypatch):
    samples, starts_s = interview
    soundfile.write(tmp_path / "a.mp3", np.outer(soxr.resample(samples, HEARING_RATE_HZ, 44_100), (0.9, 0.4)), 44_100)
    monkeypatch.delattr("device_app.speak.speech.Speech")
    assert main([*COMMAND, str(tmp_path / "a.mp3"), "--format", "json"]) == 0
    printed = capsys.readouterr()
    result = json.loads(printed.out)
    found = result["sentences"]
    assert result["complete"] and "Transcribing" in printed.err
    assert [each["speaker"] for each in found] == [speaker for speaker, _, _ in INTERVIEW]
    assert [each["start"] for each in found] == pytest.approx(starts_s, abs=0.4)
    assert words(found[1]["transcript"]) == words(INTERVIEW[1][1])
    assert "درد" in found[0]["translation"] and found[0]["trust"] == "sure"
    assert found[-1]["trust"] != "sure" and found[-1]["reasons"]


def test_a_cut_file_keeps_its_start_and_a_whole_copy_carries_on(audio, tmp_path, capsys):
    out, whole = tmp_path / "a.srt", audio.read_bytes()
    assert main([*COMMAND, str(audio), "--format", "srt"]) == 0
    unbroken = capsys.readouterr().out
    audio.write_bytes(whole[: len(whole) * 9 // 10])
    assert main([*COMMAND, str(audio), "--out", str(out)]) == 1
    assert "cut short or damaged after" in capsys.readouterr().err
    cues = list(srt.parse(out.read_text()))
    assert len(cues) == len(INTERVIEW) and "[un" in cues[-1].content
    audio.write_bytes(whole)
    assert main([*COMMAND, str(audio), "--out", str(out)]) == 0
    assert out.read_text() == unbroken and {*tmp_path.iterdir()} == {audio, out}


def test_a_stopped_and_a_killed_run_are_carried_on(interview, tmp_path, capsys):
    audio, out, repeats = tmp_path / "a.flac", tmp_path / "a.json", 5
    soundfile.write(audio, np.tile(interview[0], repeats), HEARING_RATE_HZ)
    command = [*COMMAND, str(audio), "--out", str(out), "--speakers", "2"]
    for number, status in (signal.SIGKILL, -signal.SIGKILL), (signal.SIGTERM, 128 + signal.SIGTERM):
        before = out.read_bytes().count(b'"start"') if out.exists() else 0
        with subprocess.Popen([Path(sys.executable).with_name("dragoman"), *command]) as process:
            wait_until(lambda before=before: out.exists() and out.read_bytes().count(b'"start"') > before, 120)
            process.send_signal(number)
        assert process.returncode == status and not json.loads(out.read_text())["complete"]
    soundfile.write(tmp_path / "other.flac", np.tile(interview[0] / 2, repeats), HEARING_RATE_HZ)
    kept = out.read_text()
    assert main([word.replace("a.flac", "other.flac") for word in command]) == 1
    assert "another recording" in capsys.readouterr().err and out.read_text() == kept
    assert main(command) == 0 and "Further sentences" in capsys.readouterr().err
    found = json.loads(out.read_text())["sentences"]
    assert out.read_text().startswith(kept.partition("\n]")[0])
    starts_s = [start + turn * len(interview[0]) / HEARING_RATE_HZ for turn in range(repeats) for start in interview[1]]
    assert [each["start"] for each in found] == pytest.approx(starts_s, abs=0.4)
    assert [each["speaker"] for each in found] == [speaker for speaker, _, _ in INTERVIEW] * repeats


def test_a_mistake_is_named_and_harms_no_file(audio, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("notes.txt").write_text("Mine.")
    Path("memo.m4a").write_bytes(b"\0\0\0\x20ftypM4A " + bytes(99))
    Path("link.srt").symlink_to(audio)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for arguments, cause in [
        ("interview.wav --out notes.txt", "already exists"),
        ("interview.wav --out link.srt --overwrite", "the recording itself"),
        ("interview.wav --out a.docx", "names no format"),
        ("interview.wav --out a.srt --format vtt", "ends in .srt"),
        ("memo.m4a --out notes.txt --overwrite", "M4A"),
        ("interview.wav --from de", "no language 'de'"),
    ]:
        assert main([*COMMAND, *arguments.split()]) == 1
        assert cause in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_vosk_hears_stretches_side_by_side_and_is_never_sure(pack):
    recognizer = Model("korean", "vosk", vosk_model(), {"grammar": SENTENCES})
    transcriber = Transcriber(replace(pack, english=replace(pack.english, recognizer=recognizer)), "en", listeners=2)
    found = list(transcriber.sentences(np.append(espeak(text, VOICE_OPTIONS), quiet(3)) for text in SENTENCES))
    assert [each.transcript for each in found] == SENTENCES
    assert all(each.trust != "sure" for each in found)

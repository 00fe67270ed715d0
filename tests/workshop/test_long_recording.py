import numpy as np
import pytest
import soundfile

from dragoman_build.benchmarks.long_recording import Span, boundary_errors, speaker_error, write_recording
from dragoman_build.cli import main
from dragoman_build.recordings import Clip
from dragoman_build.voiceprint_metric import fit
from tests.rigs.speech import quiet, said


def test_the_truth_says_where_the_speech_is(pack, tmp_path):
    soundfile.write(tmp_path / "a.wav", np.append(quiet(2), said("Where does it hurt?")), 16_000)
    clips = [Clip(tmp_path / "a.wav", speaker, "Where does it hurt?") for speaker in "aabbc"]
    truth = write_recording(tmp_path / "long.wav", clips, [quiet(1)], 0.4)
    samples, rate_hz = soundfile.read(tmp_path / "long.wav")
    assert truth[-1].end_s >= 24 and truth[-1].conversation and {span.speaker for span in truth} == {*"abc"}
    spoken = sum(np.square(samples[int(span.start_s * rate_hz) : int(span.end_s * rate_hz)]).sum() for span in truth)
    assert spoken > 0.9 * np.square(samples).sum() and all(span.end_s - span.start_s < 2 for span in truth)


def test_an_interview_is_scored_on_those_with_the_most_clips(pack, tmp_path, capsys):
    folder = tmp_path / "speech" / "en-read"
    folder.mkdir(parents=True)
    soundfile.write(folder / "a.wav", said("My brother works in a hospital."), 16_000)
    (folder / "manifest.tsv").write_text("file\tspeaker\ttranscript\n" + "".join(f"a.wav\t{who}\t-\n" for who in "aab"))
    command = ["bench-transcribe", "en-fa", str(tmp_path), "--from", "en", "--interview", "1", "--minutes", "1"]
    assert main(command) == 0
    assert "| not given | 1 | 0.0 |" in capsys.readouterr().out
    assert main([*command, "--speech", "en-other"]) == 1
    assert "en-read" in capsys.readouterr().err


def test_errors_of_speakers_and_boundaries():
    truth = [Span(0, 4, "a", ""), Span(5, 7, "b", ""), Span(8, 12, "a", "", conversation=1)]
    found = [Span(0, 7, "1", ""), Span(8, 10, "2", ""), Span(10, 12, "2", "")]
    assert speaker_error(truth, found, by_conversation=True) == pytest.approx(20)
    assert speaker_error(truth, found, by_conversation=False) == pytest.approx(60)
    assert boundary_errors(truth, found) == (50, 50) and boundary_errors(truth, truth) == (0, 0)


def test_the_metric_keeps_what_parts_speakers_and_drops_what_varies_within_one():
    random = np.random.default_rng(0)
    rows = [(str(who), np.array([who, 0]) + random.normal(0, (1, 50))) for who in range(20) for _ in range(30)]
    _, projection = fit(rows)
    assert projection.shape == (2, 1) and abs(projection[0, 0]) > 100 * abs(projection[1, 0])

"""`dragoman-build bench-transcribe`"""

import argparse
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import soundfile
import srt
import webvtt

from device_app.audio import Samples
from device_app.audio_files import stream_audio
from device_app.errors import DragomanError, InputError, PackError
from device_app.packs.pack import Model
from device_app.packs.store import open_pack
from device_app.pipeline import Pipeline
from device_app.transcribe.bursts import find_bursts
from device_app.transcribe.speakers import label_speakers
from device_app.transcribe.stretches import find_stretches
from dragoman_build import progress
from dragoman_build.arguments import positive
from dragoman_build.benchmarks.long_recording import Span, boundary_errors, speaker_error, write_recording
from dragoman_build.benchmarks.process import in_own_process
from dragoman_build.evaluation.findings import Findings, Subject
from dragoman_build.noises import read_noises
from dragoman_build.recordings import Clip, read_clips, split_speakers
from dragoman_build.scoring import wer

_SHORT_MINUTES = 10
_DRAGOMAN = "from device_app import cli, memory; status = cli.main(); print(memory.peak_memory_mb()); exit(status)"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pair", metavar="PAIR")
    parser.add_argument("data", type=Path, help="a folder with speech/ and noise/: see docs/measurements.md")
    parser.add_argument("--from", dest="language", required=True, metavar="LANG")
    parser.add_argument("--minutes", type=positive, default=60, help="(%(default)s)")
    parser.add_argument("--speech", metavar="NAME", help="the folder under speech/ (the one with the most clips)")
    parser.add_argument("--tuning", action="store_true", help="use the tuning speakers, as when changing the code")
    parser.add_argument(
        "--interview", type=positive, metavar="N", help="score only the labels, of N people who talk throughout"
    )


def run(arguments: argparse.Namespace) -> int:
    pack = open_pack(arguments.pair)
    model = pack.side(arguments.language).recognizer
    clips = _clips(Subject(Pipeline(pack), arguments.data), arguments)
    noises = list(read_noises(arguments.data).values())
    if arguments.interview:
        print(_interview(clips, noises, arguments.interview, arguments.minutes).markdown())
    elif model:
        _race(arguments, model, clips, noises)
    else:
        raise PackError(f"{pack.pair} has no recognizer for '{arguments.language}': run `dragoman setup` again.")
    return 0


def _clips(subject: Subject, arguments: argparse.Namespace) -> list[Clip]:
    folders = {folder.name: folder for folder in subject.folders(arguments.language)}
    chosen = [folder for name, folder in folders.items() if arguments.speech in (None, name)]
    clips = max((split_speakers(read_clips(each))[not arguments.tuning] for each in chosen), key=len, default=[])
    if not clips:
        raise InputError(
            f"{arguments.data}/speech has no such clips of '{arguments.language}'. "
            f"Its folders for that language: {', '.join(folders) or 'none'}."
        )
    return clips


def _interview(clips: Sequence[Clip], noises: Sequence[Samples], people: int, minutes: int) -> Findings:
    """Of those who have the most clips. Nothing is recognized."""
    speakers = dict(Counter(clip.speaker for clip in clips).most_common(people))
    with TemporaryDirectory() as scratch:
        audio = Path(scratch, "interview.wav")
        truth = write_recording(audio, [clip for clip in clips if clip.speaker in speakers], noises, minutes)
        stretches = list(find_stretches(find_bursts(stream_audio(audio))))
    findings = Findings(f"{len(speakers)} people for {minutes} minutes", ("--speakers", "Labels", "Wrong label, %"))
    for most in None, len(speakers):
        ours = [Span(each.start_s, each.end_s, str(label), "") for each, label in label_speakers(stretches, most)]
        labels = len({span.speaker for span in ours})
        findings.rows.append((most or "not given", labels, speaker_error(truth, ours, by_conversation=False)))
    return findings


def _race(arguments: argparse.Namespace, model: Model, clips: Sequence[Clip], noises: Sequence[Samples]) -> None:
    # This also converts its model, and brings it into the disk cache.
    in_own_process(_faster_whisper, model, None)
    with TemporaryDirectory() as scratch:
        short, full = Path(scratch, "short.wav"), Path(scratch, "full.wav")
        progress.say(f"Joining {len(clips)} clips of {clips[0].path.parent.name}")
        write_recording(short, clips, noises, min(_SHORT_MINUTES, arguments.minutes))
        truth = write_recording(full, clips, noises, arguments.minutes)
        _, short_mb = _dragoman(arguments, short, short.with_suffix(".vtt"))
        our_s, full_mb = _dragoman(arguments, full, full.with_suffix(".srt"))
        progress.say("Running faster-whisper")
        their_s, theirs = in_own_process(_faster_whisper, model, full)
        ours = _read_srt(full.with_suffix(".srt"))
        cues = len(webvtt.read(str(short.with_suffix(".vtt"))))
    reference = [" ".join(span.text for span in truth)]
    speed = Findings(f"{arguments.minutes} minutes, {model.name}", ("Program", "Seconds", "WER", "Times faster"))
    for name, seconds, spans in ("faster-whisper", their_s, theirs), ("Dragoman, with translation", our_s, ours):
        speed.rows.append((name, seconds, wer(reference, [" ".join(span.text for span in spans)]), their_s / seconds))
    rest = Findings("Dragoman", ("Measure", "Value"))
    rest.rows += [
        (f"Peak memory on {min(_SHORT_MINUTES, arguments.minutes)} minutes, MB", short_mb),
        (f"Peak memory on all {arguments.minutes}, MB", full_mb),
        ("Cues read by `srt` from the whole, and by `webvtt-py` from the shorter", f"{len(ours)}, {cues}"),
        *_structure(truth, ours),
    ]
    print(speed.markdown(), rest.markdown(), sep="\n")


def _structure(truth: Sequence[Span], ours: Sequence[Span]) -> list[tuple[str, str | float]]:
    missed, false = boundary_errors(truth, ours)
    real, found = (len({span.speaker for span in spans}) for spans in (truth, ours))
    return [
        ("Speakers, and labels given", f"{real}, {found}"),
        ("Speech under a wrong label within its conversation, %", speaker_error(truth, ours, by_conversation=True)),
        ("Speech under a wrong label over the whole recording, %", speaker_error(truth, ours, by_conversation=False)),
        ("Sentence boundaries missed, %", missed),
        ("Sentence boundaries that are false, %", false),
    ]


def _dragoman(arguments: argparse.Namespace, audio: Path, out: Path) -> tuple[float, int]:
    """Seconds from the start of its process to the end, and its peak memory in MB."""
    command = ["transcribe", arguments.pair, "--from", arguments.language, str(audio), "--out", str(out)]
    started_s = time.perf_counter()
    process = subprocess.run([sys.executable, "-c", _DRAGOMAN, *command], stdout=subprocess.PIPE, check=False)
    if process.returncode:
        raise DragomanError("`dragoman transcribe` failed: see its message above.")
    return time.perf_counter() - started_s, int(process.stdout)


def _read_srt(path: Path) -> list[Span]:
    spans = []
    for cue in srt.parse(path.read_text(encoding="utf-8")):
        label, transcript, _ = cue.content.split("\n")
        spans.append(Span(cue.start.total_seconds(), cue.end.total_seconds(), label.split()[1], transcript))
    return spans


def _faster_whisper(model: Model, audio: Path | None) -> tuple[float, list[Span]]:
    """Its time runs from loading the model: unlike ours, it leaves out starting Python and importing."""
    from dragoman_build.benchmarks.faster_whisper import FasterWhisper

    started_s = time.perf_counter()
    recognizer = FasterWhisper(model)
    if not audio:
        return 0.0, []
    samples, _ = soundfile.read(audio, dtype="float32")
    # Prompted with its own earlier text it is slower, and with no retries it cannot get out of a loop.
    segments = recognizer.segments(samples, vad_filter=True, condition_on_previous_text=False)
    return time.perf_counter() - started_s, [Span(each.start, each.end, "", each.text) for each in segments]

"""`dragoman-build adapt`"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from device_app.errors import InputError
from device_app.hear.whisper_convert import DELTA_FILE, PADDING_TEXTS
from device_app.packs.download import Downloader
from device_app.packs.fetch import Fetcher
from device_app.packs.files import replacing
from device_app.packs.manifest import SHIPPED_MODELS, read_manifest
from device_app.packs.report import Reporter
from device_app.packs.store import open_pack
from device_app.speak.voice import load_voice, say
from dragoman_build.arguments import positive
from dragoman_build.corpus import forbidden_keys
from dragoman_build.recordings import read_clips
from dragoman_build.scoring import sentence_key
from dragoman_build.source_pack import SourcePack, add_pack_argument


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pack_argument(parser)
    parser.add_argument("recordings", type=Path, nargs="+", help="folders with a manifest.tsv")
    parser.add_argument(
        "--exclude",
        type=Path,
        nargs="+",
        default=[],
        metavar="PATH",
        help="test sets; clips of their sentences are left out",
    )
    parser.add_argument("--epochs", type=positive, default=3, help="(%(default)s)")
    parser.add_argument(
        "--work", type=Path, default=Path("training"), metavar="DIR", help="for checkpoints (%(default)s)"
    )


def run(arguments: argparse.Namespace) -> int:
    from dragoman_build.adaptation.recipe import adapt

    source = SourcePack(arguments.pack)
    installed = open_pack(source.pair)
    in_use = installed.other.recognizer and installed.other.recognizer.name
    candidate = next(
        (model for model in read_manifest(source.folder, source.other.code).recognizer if model.name == in_use), None
    )
    if not candidate or candidate.backend != "whisper" or not installed.english.voice:
        raise InputError(f"Only Whisper can be adapted: run `dragoman setup {source.pair} --baseline` first.")
    tests = forbidden_keys(arguments.exclude)
    clips = [
        clip
        for folder in arguments.recordings
        for clip in read_clips(folder)
        if sentence_key(clip.transcript) not in tests
    ]
    voice = load_voice(installed.english.voice)
    utterances = [say(voice, text) for text in PADDING_TEXTS]
    arguments.work.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=arguments.work) as weights:
        Fetcher(arguments.work / "downloads", Downloader(), None, Reporter()).fetch(
            candidate, Path(weights), borrow=True
        )
        delta = adapt(Path(weights), candidate, source.other, clips, utterances, arguments.epochs, arguments.work)
    name = candidate.adaptation or f"{candidate.name}-adapted"
    (source.folder / SHIPPED_MODELS / name).mkdir(parents=True, exist_ok=True)
    with replacing(source.folder / SHIPPED_MODELS / name / DELTA_FILE) as draft:
        draft.write_bytes(delta)
    source.set_candidate("recognizer", candidate.name, {"adaptation": name})
    print(f"Adapted {candidate.name}. {source.how_to_install} Then run `calibrate` again.")
    return 0

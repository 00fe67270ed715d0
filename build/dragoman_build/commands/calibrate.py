"""`dragoman-build calibrate`"""

import argparse
from pathlib import Path

import msgspec

from device_app.errors import InputError
from device_app.hear.calibration import CALIBRATION_FILE, Calibration, read_calibration, read_calibrations
from device_app.packs.files import replacing
from device_app.packs.store import open_pack
from device_app.pipeline import Pipeline
from device_app.text_files import read_lines
from dragoman_build.hearing_calibration import calibrate
from dragoman_build.recordings import read_clips, split_speakers
from dragoman_build.source_pack import SourcePack, add_pack_argument


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pack_argument(parser)
    parser.add_argument(
        "recordings", type=Path, nargs="+", help="folders with a manifest.tsv, of speakers that it was not adapted to"
    )
    parser.add_argument("--language", help="default: the one that is not English")
    parser.add_argument(
        "--sentences", type=Path, metavar="FILE", help="other sentences, one a line, to fill the phrasebook"
    )
    parser.add_argument(
        "--like", metavar="PAIR", help="an installed pack whose calibration to start from, where clips are few"
    )
    parser.add_argument("--all-speakers", action="store_true", help="also use those that `evaluate` reports on")


def run(arguments: argparse.Namespace) -> int:
    source = SourcePack(arguments.pack)
    pipeline = Pipeline(open_pack(source.pair))
    side = pipeline.pack.side(arguments.language or source.other.code)
    folders = [read_clips(folder) for folder in arguments.recordings]
    clips = [clip for clips in folders for clip in (clips if arguments.all_speakers else split_speakers(clips)[0])]
    if not clips:
        raise InputError("No speaker can be set aside to calibrate on: record more speakers, or add --all-speakers.")
    sentences = read_lines(arguments.sentences) if arguments.sentences else []
    calibration = calibrate(pipeline, side.language, clips, sentences, _like(arguments.like))
    if not (side.recognizer and (calibration.transcript or calibration.phrase)):
        raise InputError(
            f"{len(clips)} clips are too few to calibrate on: record more speakers, or add --all-speakers."
        )
    folder = source.pack.side(side.language).folder
    calibrations = read_calibrations(folder) | {side.recognizer.name: calibration}
    with replacing(folder / CALIBRATION_FILE) as draft:
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(calibrations)) + b"\n")
    print(f"Calibrated {side.recognizer.name} on {len(clips)} clips. {source.how_to_install}")
    return 0


def _like(pair: str | None) -> Calibration:
    if pair is None:
        return Calibration()
    side = open_pack(pair).other
    like = read_calibration(side.folder, side.recognizer.name if side.recognizer else "")
    if like == Calibration():
        raise InputError(f"The recognizer of {pair} is not calibrated, so there is nothing to start from.")
    return like

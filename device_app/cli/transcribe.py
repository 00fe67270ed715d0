"""`dragoman transcribe`."""

import argparse
import contextlib
import itertools
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from device_app.audio import Samples
from device_app.audio_files import stated_duration_s, stream_audio
from device_app.errors import InputError
from device_app.packs.pack import Pack
from device_app.packs.store import open_pack
from device_app.terminal_text import printable
from device_app.transcribe.formats import FORMATS, Layout
from device_app.transcribe.output import START_AGAIN, FileOutput, Output, StandardOutput, open_for_transcript
from device_app.transcribe.progress import Progress
from device_app.transcribe.stop import Stop, StoppedError

if TYPE_CHECKING:
    from device_app.transcribe.transcriber import Transcriber

_MOST_SPEAKERS = 100
_ENDED_BY_SIGNAL = 128


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pair", metavar="PAIR", help="such as en-fa")
    parser.add_argument("--from", dest="language", required=True, metavar="LANG", help="the language that is spoken")
    parser.add_argument("audio", type=Path, metavar="AUDIO", help="a WAV, FLAC, MP3 or Ogg file of any length")
    parser.add_argument("--format", type=str.lower, choices=FORMATS, help="by default the suffix of --out, or txt")
    parser.add_argument(
        "--out", type=Path, metavar="FILE", help="write this file; after an interruption the same command carries on"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace the file, and start from the beginning")
    parser.add_argument("--speakers", type=_speakers, metavar="N", help="at most this many people speak")


def _speakers(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= _MOST_SPEAKERS:
        raise argparse.ArgumentTypeError(f"it must be from 1 to {_MOST_SPEAKERS}")
    return int(text)


def run(arguments: argparse.Namespace) -> int:
    # These bring in the models' libraries, which --help should not wait for.
    from device_app.transcribe.listeners import a_core_each
    from device_app.transcribe.transcriber import Transcriber

    pack = open_pack(arguments.pair)
    layout = Layout(_format(arguments), arguments.language, pack.opposite(arguments.language).language)
    with contextlib.ExitStack() as stack:
        stop = stack.enter_context(Stop())
        blocks = stack.enter_context(contextlib.closing(stream_audio(arguments.audio, salvage=True)))
        # A file that is no audio, or a pack that cannot hear, is refused before anything is written.
        first = next(blocks)
        transcriber = Transcriber(pack, arguments.language, arguments.speakers, stack.enter_context(a_core_each()))
        output: Output
        if arguments.out:
            file = stack.enter_context(open_for_transcript(arguments.out, arguments.audio))
            output = FileOutput(arguments.out, file, layout, _job(pack, arguments), arguments.overwrite)
        else:
            output = StandardOutput(layout)
        return _transcribe(transcriber, stop.between(itertools.chain([first], blocks)), output, stop, arguments)


def _format(arguments: argparse.Namespace) -> str:
    suffix = arguments.out.suffix[1:].lower() if arguments.out else ""
    if suffix in FORMATS and arguments.format not in (None, suffix):
        raise InputError(f"--format is {arguments.format}, but {arguments.out} ends in .{suffix}: change one of them.")
    if arguments.out and not arguments.format and suffix not in FORMATS:
        raise InputError(f"{arguments.out} names no format: end it in .{', .'.join(FORMATS)}, or add --format.")
    return str(arguments.format or suffix or "txt")


def _job(pack: Pack, arguments: argparse.Namespace) -> str:
    recognizer = pack.side(arguments.language).recognizer
    bound = f" --speakers {arguments.speakers}" if arguments.speakers else ""
    return f"{pack.pair} --from {arguments.language}{bound}, heard by {recognizer and recognizer.name}"


def _transcribe(
    transcriber: "Transcriber", blocks: Iterable[Samples], output: Output, stop: Stop, arguments: argparse.Namespace
) -> int:
    from device_app.transcribe.transcriber import OtherRecordingError

    progress, complete = Progress(stated_duration_s(arguments.audio)), False

    def reached(time_s: float) -> None:
        stop.check()
        progress.show(time_s)

    if output.after:
        _say(f"Carrying on with {arguments.out}.")
    try:
        for sentence in transcriber.sentences(blocks, output.after, reached):
            if not arguments.out:
                progress.clear()
            output.add(sentence)
            progress.count(sentence)
        complete = True
    except OtherRecordingError as error:
        raise InputError(f"{arguments.out} was begun from another recording: {START_AGAIN}.") from error
    except StoppedError:
        pass
    finally:
        output.close(complete)
        progress.clear()
        _say(progress.summary(bool(output.after)) or ("No speech was found." if complete and not output.after else ""))
    if complete:
        return 0
    _say("Stopped. " + ("The same command carries on." if arguments.out else "Only a run with --out can carry on."))
    return _ENDED_BY_SIGNAL + stop.number


def _say(text: str) -> None:
    if text:
        print(printable(text), file=sys.stderr)

"""`dragoman translate`."""

import argparse
import json
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from device_app.cli.arguments import share
from device_app.errors import InputError
from device_app.packs.store import open_pack
from device_app.terminal_text import printable
from device_app.text_files import read_lines
from device_app.turn import DEFAULT_THRESHOLD, Context, Decision, Doubt, Reason, TurnResult

if TYPE_CHECKING:
    from device_app.pipeline import Pipeline

_MAX_LINES_MB = 50


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pair", metavar="PAIR", help="such as en-fa")
    parser.add_argument("--from", dest="language", required=True, metavar="LANG", help="the speaker's language")
    parser.add_argument("audio", nargs="*", metavar="AUDIO", help="WAV, FLAC, MP3 or Ogg files, one turn each")
    parser.add_argument("--text", help="one turn, typed")
    parser.add_argument("--lines", type=Path, metavar="FILE", help="UTF-8 text, one turn a line")
    parser.add_argument(
        "--phrasebook", type=Path, action="append", default=[], metavar="FILE", help="your own CSV or TSV"
    )
    parser.add_argument("--out", type=Path, metavar="DIR", help="write a WAV of each translation that may be spoken")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")
    parser.add_argument("--female", action="store_true", help="address a woman, in languages that mark it")
    parser.add_argument(
        "--threshold", type=share, default=DEFAULT_THRESHOLD, help="ask below this confidence (%(default)s)"
    )


def run(arguments: argparse.Namespace) -> int:
    from device_app.audio_files import read_audio
    from device_app.pipeline import Pipeline

    if bool(arguments.audio) + (arguments.text is not None) + (arguments.lines is not None) != 1:
        raise InputError("Give audio files, --text or --lines: one of the three.")
    pack = open_pack(arguments.pair)
    language = pack.side(arguments.language).language
    inputs = arguments.audio or (
        [arguments.text] if arguments.lines is None else read_lines(arguments.lines, _MAX_LINES_MB)
    )
    if arguments.lines and not any(map(str.strip, inputs)):
        raise InputError(f"{arguments.lines} is empty: give it one sentence a line.")
    pipeline = Pipeline(pack, arguments.phrasebook)
    context = Context(female_addressee=arguments.female, threshold=arguments.threshold)
    if arguments.out:
        arguments.out.mkdir(parents=True, exist_ok=True)

    def turn(given: str) -> TurnResult:
        if arguments.audio:
            return pipeline.translate_audio(read_audio(Path(given)), language, context)
        return pipeline.translate_text(given, language, context)

    status = 0
    for number, given in enumerate(inputs, 1):
        result, wav = _or_error(turn, given, language), None
        if arguments.out:
            name = Path(given).stem[:60] if arguments.audio else pack.opposite(language).language
            result, wav = _speak(pipeline, result, arguments.out, f"{number:04}-{name}")
        (_print_json if arguments.json else _print_text)(given, result, wav)
        status |= result.decision is Decision.ERROR
    return status


def _or_error(turn: Callable[[str], TurnResult], given: str, language: str) -> TurnResult:
    try:
        return turn(given)
    except InputError as error:
        return TurnResult(0, language, "", Decision.ERROR, reasons=(Reason(Doubt.FAULT, str(error)),))


def _speak(pipeline: "Pipeline", result: TurnResult, folder: Path, name: str) -> tuple[TurnResult, Path | None]:
    """Sound is made only for what may be spoken, and the name of one that must be confirmed first says so."""
    from device_app.audio import join
    from device_app.audio_files import write_wav

    if not result.best or result.decision not in (Decision.SPEAK, Decision.CONFIRM):
        return result, None
    started_s = time.perf_counter()
    audio = join(list(pipeline.speech(result.best.translation.language).stream(result.best.translation)))
    ms = {**result.ms, "speak": 1000 * (time.perf_counter() - started_s)}
    name += "-unconfirmed" if result.decision is Decision.CONFIRM else ""
    path, copy = folder / f"{name}.wav", 1
    while path.exists():
        copy += 1
        path = folder / f"{name}-{copy}.wav"
    write_wav(path, audio)
    return replace(result, ms=ms), path


def _print_json(given: str, result: TurnResult, wav: Path | None) -> None:
    best = result.best
    line = {
        "input": given,
        "transcript": result.transcript,
        "decision": result.decision,
        "translation": (best and best.translation.text) or None,
        "meaning": best and best.meaning.text,
        "route": best and best.route,
        "reasons": [*map(str, result.reasons)],
        "audio": wav and str(wav),
        "ms": {stage: round(ms, 1) for stage, ms in result.ms.items()},
        "confidence": best and round(best.confidence, 3),
        "alternatives": [
            {"translation": other.translation.text, "meaning": other.meaning.text} for other in result.candidates[1:]
        ],
        "danger": result.danger and result.danger.translation.text,
    }
    # JSON leaves some control characters as they are, and a terminal would obey them.
    text = json.dumps(line, ensure_ascii=False)
    print(
        "".join(c if printable(c) == c else json.dumps(c)[1:-1] for c in text) if printable(text) != text else text,
        flush=True,
    )


def _print_text(given: str, result: TurnResult, wav: Path | None) -> None:
    if result.decision is Decision.ERROR:
        print(f"error: {printable(result.reasons[0].detail)}", file=sys.stderr)
        return
    best = result.best if result.decision in (Decision.SPEAK, Decision.CONFIRM) else None
    details = {
        "input": given,
        "heard": result.transcript if result.transcript != given.strip() else "",
        "meaning": best and best.meaning.text,
        "why": "; ".join(reason.detail for reason in result.reasons),
        "danger": result.danger and f"possibly: {result.danger.translation.text}",
        "audio": wav,
    }
    print(f"{result.decision}: {printable(best.translation.text)}" if best else result.decision)
    for name, value in details.items():
        if value:
            print(f"  {name:<8}{printable(str(value))}", flush=True)

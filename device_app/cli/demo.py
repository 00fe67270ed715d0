"""`dragoman demo`: each line of the pack's scripted interview is synthesized, recognized, translated and spoken."""

import argparse
import itertools
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from device_app.audio import Audio, join
from device_app.audio_files import write_wav
from device_app.config import load_config
from device_app.errors import DragomanError, PackError
from device_app.language.tables import read_table
from device_app.packs.store import installed_pairs, open_pack
from device_app.speak.shipped_text import clause_of
from device_app.terminal_text import printable
from device_app.turn import ENGLISH, Context, Decision, Utterance
from hw.sound.player import open_player

if TYPE_CHECKING:
    from device_app.pipeline import Pipeline

SCRIPT_FILE = "demo.tsv"
_DEFAULT_FOLDER = Path("dragoman-demo")

Play = Callable[[Audio, str], None]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pair", nargs="?", metavar="PAIR", help="default: the pack that was installed first")
    parser.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        help=f"write WAV files instead of playing (with no sound card: {_DEFAULT_FOLDER})",
    )


def run(arguments: argparse.Namespace) -> int:
    from device_app.pipeline import Pipeline

    pack = open_pack(arguments.pair or next(iter(installed_pairs()), "en-fa"))
    if not (pack.other.folder / SCRIPT_FILE).exists():
        raise PackError(f"{pack.pair} has no {SCRIPT_FILE}: try `dragoman talk {pack.pair}` instead.")
    pipeline = Pipeline(pack)
    pipeline.warm_up()
    context = Context()
    with _player(arguments.out) as play:
        for _, row in read_table(pack.other.folder / SCRIPT_FILE, ("language", "text")):
            line = Utterance(row["language"], (clause_of(row),))
            context = _turn(pipeline, line, context, play)
    return 0


def _turn(pipeline: "Pipeline", line: Utterance, context: Context, play: Play) -> Context:
    said = join(list(pipeline.speech(line.language).stream(line)))
    print(f"\n{'Operator' if line.language == ENGLISH else 'Respondent':<12}{printable(line.text)}", flush=True)
    play(said, f"said-{line.language}")
    started_s = time.perf_counter()
    result = pipeline.translate_audio(said, line.language, context)
    print(f"  heard     {printable(result.transcript)}")
    if result.decision is not Decision.SPEAK or not result.best:
        read_back = (
            f" Did you say '{result.best.meaning.text}'?" if result.best and result.decision is Decision.CONFIRM else ""
        )
        print(printable(f"  {result.decision:<10}{'; '.join(reason.detail for reason in result.reasons)}.{read_back}"))
        # The script stands in for the speaker, who says yes only to what they meant.
        meant = pipeline.translate_text(line.text, line.language, context).best
        if not (read_back and meant and result.best and meant.translation == result.best.translation):
            return context
    translation = result.best.translation
    speech = pipeline.speech(translation.language)
    chunks = speech.stream(translation)
    first = next(chunks)
    print(f"  says      {printable(translation.text)}  ({1000 * (time.perf_counter() - started_s):.0f} ms)")
    if romanized := speech.romanize(translation):
        print(f"            {printable(romanized)}", flush=True)
    play(join([first, *chunks]), f"translation-{translation.language}")
    return Context(question=next((act for act in reversed(result.best.acts) if act.expects), None))


@contextmanager
def _player(folder: Path | None) -> Iterator[Play]:
    if folder is None:
        with _loudspeaker() as play:
            if play:
                yield play
                return
        print("There is no sound card, so the speech goes to files.")
    folder = folder or _DEFAULT_FOLDER
    folder.mkdir(parents=True, exist_ok=True)
    numbers = itertools.count(1)
    yield lambda audio, name: write_wav(folder / f"{next(numbers):02}-{name}.wav", audio)
    print(f"\nThe speech is in {folder}.")


@contextmanager
def _loudspeaker() -> Iterator[Play | None]:
    sound = load_config(None).sound
    with open_player(sound.loudspeaker, sound.volume) as player:

        def play(audio: Audio, _: str) -> None:
            if player and not player(audio.samples, audio.rate_hz):
                raise DragomanError("The sound card stopped working: run `dragoman doctor`, or the demo with --out.")

        yield play if player else None

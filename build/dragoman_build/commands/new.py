"""`dragoman-build new`"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from device_app.errors import InputError
from device_app.packs.home import check_pair
from device_app.packs.store import other_language
from device_app.packs.supply import SHIPPED, shipped_pairs
from device_app.speak.no_voice import RECORDINGS
from device_app.turn import ENGLISH
from dragoman_build.porting import questions
from dragoman_build.porting.own_corpus import beside
from dragoman_build.porting.sheet import GENDER, write_sheet
from dragoman_build.porting.start import Wishes, from_nothing, from_relative
from dragoman_build.source_pack import SourcePack, add_pack_argument


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pack_argument(parser)
    parser.add_argument("--name", required=True, help="the language's, in English")
    parser.add_argument(
        "--like", metavar="PACK", help="a close relative's pair or folder, whose phrases are used until corrected"
    )
    parser.add_argument(
        "--gendered", action="store_true", help="add columns for the wording to a woman, and for a slot value's gender"
    )
    group = parser.add_argument_group("from nothing")
    group.add_argument("--script", help="as Unicode names it: Latin, Arabic, Cyrillic, Han...")
    group.add_argument("--unspaced", action="store_true", help="it is written without spaces between words")
    group.add_argument(
        "--voice",
        metavar="CODE",
        help=f"a related language's espeak-ng voice, or '{RECORDINGS}' (default: the language's own)",
    )
    group.add_argument(
        "--hear", metavar="CODE", help="Whisper's code for it, or for a related language; without it, typed text only"
    )


def run(arguments: argparse.Namespace) -> int:
    folder: Path = arguments.pack
    code, sheets = other_language(check_pair(folder.name)), beside(folder, "sheets")
    if code in (ENGLISH, "id", "note"):
        raise InputError(f"'{code}' heads another column of the sheets: use the language's three-letter code.")
    if taken := next((path for path in (folder, sheets) if path.exists()), None):
        raise InputError(f"{taken} exists already: move it, or start the pack in another folder.")
    wishes = Wishes(code, arguments.name, arguments.script, arguments.unspaced, arguments.voice, arguments.hear)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch) / folder.name
        draft.mkdir()
        if arguments.like:
            from_relative(draft, wishes, _relative(arguments.like))
        else:
            from_nothing(draft, wishes)
        draft.rename(folder)
    pack = SourcePack(folder)
    of_values = questions.gender_columns(pack, arguments.gendered)
    of_sentences = [column for column in of_values if column != GENDER]
    for name, columns, lines in (
        ("basics", of_sentences, list(questions.basics(pack, not arguments.like, of_sentences))),
        ("slots", of_values, list(questions.slot_values(pack, columns=of_values))),
        ("phrases", of_sentences, questions.phrases(pack, of_sentences)),
    ):
        write_sheet(sheets / f"{name}.csv", [questions.header(code, columns), *lines])
        print(f"{sheets / name}.csv: {len(lines)} rows")
    print(f"Fill basics.csv and as much of the others as you can, then run `dragoman-build fill {folder} {sheets}`.")
    return 0


def _relative(name: str) -> SourcePack:
    return SourcePack(SHIPPED / name if name in shipped_pairs() and not Path(name).is_dir() else Path(name))

"""`dragoman-build roleplay`"""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from device_app.cli.phrases import import_rows
from device_app.conversation.record_files import Entry, RecordFile, read_record, record_folder
from device_app.conversation.values import Standing
from device_app.errors import InputError
from device_app.packs.store import open_pack
from device_app.terminal_text import printable
from device_app.turn import ENGLISH, Route
from device_app.user_phrases.spreadsheet import parse_flag
from dragoman_build.porting import own_corpus
from dragoman_build.porting.sheet import Answer, read_answers, require_new, text_id, write_sheet
from dragoman_build.source_pack import SourcePack, add_pack_argument

_TURNS = "turns"
_Turn = tuple[RecordFile, Entry]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=("export", "import"))
    add_pack_argument(parser)
    parser.add_argument("sheet", type=Path, help="a .csv file")
    parser.add_argument("--record", type=Path, default=record_folder(), metavar="DIR", help="(%(default)s)")
    own_corpus.add_corpus_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    pack = SourcePack(arguments.pack)
    corpus = own_corpus.corpus_folder(pack, arguments.corpus)
    if arguments.action == "export":
        _export(pack, arguments.record, arguments.sheet, corpus)
    else:
        _import(pack, arguments.sheet, corpus)
    return 0


def _export(pack: SourcePack, record: Path, sheet: Path, corpus: Path) -> None:
    require_new(sheet)
    alike: defaultdict[str, list[_Turn]] = defaultdict(list)
    for file in (file for file in read_record(record) if file.header.pair == pack.pair):
        for entry in (entry for entry in file.entries if entry.transcript and not entry.repeated):
            alike[text_id(_TURNS, f"{entry.language} {entry.transcript}")].append((file, entry))
    done = own_corpus.stored_ids(corpus)
    waiting = sorted((pair for pair in alike.items() if pair[0] not in done), key=lambda pair: _need(pair[1]))
    if not waiting:
        raise InputError(f"{record} has no new turns of {pack.pair}: play some with `dragoman talk --record`.")
    code = pack.other.code
    header = ["id", "speaker", "times", "heard", ENGLISH, code, f"{ENGLISH}_variants", f"{code}_variants"]
    write_sheet(sheet, [[*header, "reviewed", "phrase", "insist", "note"], *(_line(*pair) for pair in waiting)])
    print(printable(f"{sheet}: {len(waiting)} turns. Correct both languages, and write yes under 'reviewed'."))


def _need(turns: Sequence[_Turn]) -> tuple[bool, bool, int]:
    """Saved turns first, then whatever the phrasebook was not sure of, the most frequent first."""
    known = all(entry.route == Route.PHRASE and entry.standing == Standing.SURE for _, entry in turns)
    return not any(file.is_saved_turn for file, _ in turns), known, -len(turns)


def _line(id_: str, turns: Sequence[_Turn]) -> list[str]:
    file, entry = max(turns, key=lambda turn: turn[0].is_saved_turn)
    sides = entry.meaning or entry.transcript, entry.translation
    english, other = sides if entry.language == ENGLISH else sides[::-1]
    sound = [f"sound: {file.audio_path}"] if file.audio_path.exists() else []
    note = "; ".join(filter(None, [entry.route, entry.standing or "not passed on", *entry.reasons, *sound]))
    # What the phrasebook has already needs no second copy, unless the reviewer changes it and says so.
    phrase = "no" if entry.route == Route.PHRASE and entry.standing == Standing.SURE else "yes"
    return [id_, entry.speaker, str(len(turns)), entry.transcript, english, other, "", "", "", phrase, "", note]


def _import(pack: SourcePack, sheet: Path, corpus: Path) -> None:
    answers = [answer for answer in read_answers(sheet, pack.other.code) if answer.row.reviewed]
    if not answers:
        raise InputError(f"No row of {sheet} is marked: write yes under 'reviewed' in each row that is now right.")
    pairs = {}
    for answer in answers:
        if not answer.text:
            raise answer.fault(f"the '{answer.language}' cell is empty: fill it in, or clear 'reviewed'")
        id_ = answer.id or text_id(_TURNS, answer.english)
        pairs[id_] = own_corpus.pairs_of(answer, pack.phrasebook)
    if phrases := [replace(answer.row, id=None) for answer in answers if _is_phrase(answer)]:
        # An empty cell would clear the variants that an earlier sheet gave the same phrase.
        phrases = [replace(row, variants={key: said for key, said in row.variants.items() if said}) for row in phrases]
        import_rows(open_pack(pack.pair), sheet, phrases)
    print(f"Put {sum(map(len, pairs.values()))} sentence pairs into {own_corpus.store(corpus, pairs)}.")


def _is_phrase(answer: Answer) -> bool:
    try:
        return bool(parse_flag("phrase", answer.cells.get("phrase", "yes")))
    except ValueError as error:
        raise answer.fault(str(error)) from error

"""`dragoman phrases`."""

import argparse
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from device_app.errors import InputError
from device_app.language.language import Language
from device_app.packs.files import replacing
from device_app.packs.pack import Pack
from device_app.packs.store import open_pack
from device_app.phrasebook import Phrasebook
from device_app.phrasebook.entries import GLOSSARY
from device_app.sheets import sheet_bytes
from device_app.speak.recordings import Recordings
from device_app.terminal_text import printable
from device_app.user_phrases.catalogue import Entry, catalogue, unknown_id
from device_app.user_phrases.corrections import changes, feminine_left_behind, keep
from device_app.user_phrases.spreadsheet import FEMININE, SPOKEN_FEMININE, VARIANT_SEPARATOR, Row, read_rows
from device_app.user_phrases.store import PhraseStore

Action = Callable[[argparse.Namespace, Pack], int]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)

    def add(name: str, action: Action, summary: str, filters: bool = False) -> argparse.ArgumentParser:
        command = actions.add_parser(name, help=summary, description=summary)
        command.set_defaults(action=action)
        command.add_argument("pair", metavar="PAIR")
        if filters:
            command.add_argument("--domain", help="only this domain, such as pharmacy or user")
            command.add_argument("--tag", help="only phrases with this tag, such as critical")
            command.add_argument("--only", choices=("changed", "disabled", "reviewed", "unreviewed"))
        return command

    add("list", _list, "list the phrases", filters=True)
    add("search", _search, "find phrases by words of either language", filters=True).add_argument("words", nargs="+")
    command = add("export", _export, "write a spreadsheet for review", filters=True)
    command.add_argument("file", nargs="?", type=Path, help="a new .csv or .tsv file (default: standard output)")
    command = add("import", _import, "check a spreadsheet's corrections and new phrases, and use them")
    command.add_argument("file", type=Path)
    command.add_argument("--insist", action="store_true", help="accept the rows that the meaning checks question")
    command.add_argument("--glossary", action="store_true", help="its rows are terms, to be used inside any sentence")
    command.add_argument("--dry-run", action="store_true", help="check and show the changes, and keep none")
    add("undo", _undo, "take back the last import, disable or enable")
    for name, summary in (("disable", "stop using phrases"), ("enable", "use disabled phrases again")):
        command = add(name, _switch, summary)
        command.add_argument("ids", nargs="+", metavar="ID")
        command.set_defaults(verb=name)
    command = add("record", _record, "record a speaker, critical phrases first")
    command.add_argument("ids", nargs="*", metavar="ID", help="default: all that have no recording yet")
    command.add_argument("--language", help="default: the one that is not English")
    command.add_argument("--parts", action="store_true", help="numbers and the pieces of sentences about doses")
    command.add_argument("--config", type=Path, metavar="FILE", help="names the microphone and the loudspeaker")
    way = command.add_mutually_exclusive_group()
    way.add_argument("--audio", type=Path, metavar="PATH", help="one ID's file, or a folder of DOMAIN/NAME.wav files")
    way.add_argument("--list", action="store_true", help="print what is left to record")
    way.add_argument("--remove", action="store_true", help="delete the recordings of the IDs")


def run(arguments: argparse.Namespace) -> int:
    action: Action = arguments.action
    return action(arguments, open_pack(arguments.pair))


def _entries(pack: Pack) -> dict[str, Entry]:
    return catalogue(pack, PhraseStore(pack.user_folder).phrases())


def _chosen(arguments: argparse.Namespace, pack: Pack) -> list[Entry]:
    entries = list(_entries(pack).values())
    domains = {entry.id.partition("/")[0] for entry in entries} | {"user"}
    tags = {tag for entry in entries for tag in entry.tags}
    for kind, wanted, known in (("domain", arguments.domain, domains), ("tag", arguments.tag, tags)):
        if wanted and wanted not in known:
            raise InputError(f"There is no {kind} '{wanted}': use one of {', '.join(sorted(known))}.")
    return [
        entry
        for entry in entries
        if arguments.domain in (None, entry.id.partition("/")[0])
        and arguments.tag in (None, *entry.tags)
        and arguments.only in (None, *_states(entry))
    ]


def _states(entry: Entry) -> list[str]:
    flags = {"changed": entry.is_changed, "disabled": entry.own.disabled}
    return ["reviewed" if entry.own.reviewed else "unreviewed", *(name for name, is_set in flags.items() if is_set)]


def _show(entries: Iterable[Entry], pack: Pack) -> None:
    recordings = Recordings(pack.user_folder, pack.other.language)
    for entry in entries:
        english, other = (entry.clause(side.language).text for side in pack.sides)
        states = _states(entry) + (["recorded"] if recordings.path(other).exists() else [])
        feminine = filter(None, [entry.feminine(pack.other.language).text])
        print(*map(printable, (entry.id, ",".join(states), english, other, *feminine)), sep="\t")


def _list(arguments: argparse.Namespace, pack: Pack) -> int:
    _show(_chosen(arguments, pack), pack)
    return 0


def _search(arguments: argparse.Namespace, pack: Pack) -> int:
    query, entries = " ".join(arguments.words), _chosen(arguments, pack)
    ids = {entry.id for entry in entries if query.casefold() in entry.id}
    for side in pack.sides:
        language = Language.load(side.folder)
        words = language.fold(query).split()
        for entry in entries if words else ():
            clause, shipped = entry.clause(side.language), entry.shipped.get(side.language, {})
            feminine, own = entry.feminine(side.language), entry.own.variants.get(side.language, ())
            spoken = f"{clause.spoken or ''} {feminine.spoken or ''}"
            wordings = (clause.text, feminine.text, spoken, _unaccented(spoken), shipped.get("variants"), *own)
            folded = language.fold(" ".join(filter(None, wordings)))
            if all(word in folded for word in words):
                ids.add(entry.id)
    if not ids:
        raise InputError(f"No phrase has all of the words '{query}': try fewer.")
    _show((entry for entry in entries if entry.id in ids), pack)
    return 0


def _unaccented(romanized: str) -> str:
    """As it is typed on a keyboard that has no tone marks or dotted letters."""
    return unicodedata.normalize("NFD", romanized).encode("ascii", "ignore").decode()


def _table(entries: Iterable[Entry], pack: Pack) -> Iterator[list[str]]:
    english, other = (side.language for side in pack.sides)
    variants = [f"{english}_variants", f"{other}_variants"]
    is_marked = any(entry.feminine(other).text for entry in _entries(pack).values())
    to_a_woman = [other + FEMININE, other + SPOKEN_FEMININE] if is_marked else []
    yield ["id", english, other, f"{other}_spoken", *to_a_woman, *variants, "reviewed", "disabled", "insist", "tags"]
    for entry in entries:
        clause, feminine = entry.clause(other), entry.feminine(other)
        wordings = [entry.clause(english).text, clause.text, clause.spoken or ""]
        wordings += [feminine.text, feminine.spoken or ""] if is_marked else []
        variants = [VARIANT_SEPARATOR.join(entry.own.variants.get(code, ())) for code in (english, other)]
        flags = ["yes" if flag else "no" for flag in (entry.own.reviewed, entry.own.disabled)]
        yield [entry.id, *wordings, *variants, *flags, "", " ".join(sorted(entry.tags))]


def _export(arguments: argparse.Namespace, pack: Pack) -> int:
    entries, path = _chosen(arguments, pack), arguments.file
    content = sheet_bytes(_table(entries, pack), path.suffix if path else ".csv")
    if path is None:
        sys.stdout.buffer.write(content)
        return 0
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise InputError(f"{path} would not be a workbook: name a .csv file, which spreadsheets open too.")
    if path.exists() or not path.parent.is_dir():
        raise InputError(f"{path} exists already, or its folder does not: name a new file in a folder that exists.")
    with replacing(path) as draft:
        draft.write_bytes(content)
    print(printable(f"Wrote {len(entries)} phrases to {path}."))
    return 0


def _import(arguments: argparse.Namespace, pack: Pack) -> int:
    rows = read_rows(arguments.file, [side.language for side in pack.sides])
    if arguments.glossary:
        rows = [replace(row, id=f"{GLOSSARY}/{row.phrase.id.partition('/')[2]}") for row in rows]
    import_rows(pack, arguments.file, rows, arguments.insist, arguments.dry_run)
    return 0


def import_rows(pack: Pack, path: Path, rows: Sequence[Row], insist: bool = False, dry_run: bool = False) -> None:
    """All of them, or none."""
    from device_app.user_phrases.review import Review

    review, other = Review(pack), pack.other.language
    with PhraseStore(pack.user_folder).editing(f"the import of {path.name}") as phrases:
        found = changes(rows, catalogue(pack, phrases.values()))
        refused, can_insist = set(), False
        for row, before, after in found:
            faults = list(dict.fromkeys(review.faults(before, after)))
            doubts = [] if faults or row.insist or insist else list(dict.fromkeys(review.doubts(before, after)))
            if not (faults or row.insist or insist) and (left := feminine_left_behind(before, after, other)):
                # A row with no id has the phrase's English, so the wording that a woman keeps still means the same.
                if row.id:
                    doubts.append(left)
                else:
                    print(printable(f"{path}, line {row.line}: {left}."), file=sys.stderr)
            if faults or doubts:
                print(printable(f"{path}, line {row.line}: {'; '.join(faults or doubts)}."), file=sys.stderr)
                refused.add(row.line)
                can_insist |= bool(doubts)
        if refused:
            advice = " If a questioned meaning is right, write yes in that row's 'insist' column." if can_insist else ""
            raise InputError(f"Nothing was imported: correct the {_count(len(refused), 'line')} above.{advice}")
        for _, _, after in () if dry_run else found:
            keep(phrases, after.own)
    _show((after for _, _, after in found), pack)
    verb = "Would change" if dry_run else "Changed"
    print(f"{verb} {_count(len(found), 'phrase')}." if found else "Nothing changed.")
    if found and not dry_run:
        Phrasebook.load(pack, PhraseStore(pack.user_folder).phrases()).save_user_indexes()


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _undo(arguments: argparse.Namespace, pack: Pack) -> int:
    label = PhraseStore(pack.user_folder).undo()
    if label is None:
        raise InputError("There is nothing to undo.")
    print(printable(f"Took back {label}."))
    return 0


def _switch(arguments: argparse.Namespace, pack: Pack) -> int:
    with PhraseStore(pack.user_folder).editing(f"{arguments.verb} {' '.join(arguments.ids)}") as phrases:
        entries = catalogue(pack, phrases.values())
        for id_ in arguments.ids:
            if id_ not in entries:
                raise unknown_id(id_, entries)
            keep(phrases, replace(entries[id_].own, disabled=arguments.verb == "disable"))
    entries = _entries(pack)
    _show((entries[id_] for id_ in arguments.ids if id_ in entries), pack)
    return 0


def _record(arguments: argparse.Namespace, pack: Pack) -> int:
    from device_app.cli.phrases_record import record

    return record(arguments, pack, _entries(pack))

"""`dragoman record`: list, export or wipe the conversations and saved turns that were kept."""

import argparse
import sys
from pathlib import Path

from device_app.conversation import record_files
from device_app.conversation.transcript import transcript_page
from device_app.errors import InputError
from device_app.packs.files import MEGABYTE, replacing
from device_app.terminal_text import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=("list", "export", "wipe"))
    parser.add_argument("file", type=Path, nargs="?", metavar="FILE", help="for export: the HTML page to write")
    parser.add_argument("--last", action="store_true", help="for export: only the latest conversation")
    parser.add_argument("--yes", action="store_true", help="for wipe: do not ask first")
    parser.add_argument(
        "--folder",
        type=Path,
        default=record_files.record_folder(),
        help=f"default: %(default)s. The kiosk's service keeps its own in {record_files.SERVICE_FOLDER}",
    )


def run(arguments: argparse.Namespace) -> int:
    folder: Path = arguments.folder
    if arguments.action != "export" and (arguments.file or arguments.last):
        raise InputError(f"`record {arguments.action}` takes the whole record: leave out FILE and --last.")
    try:
        if not record_files.own_files(folder):
            return _nothing_kept(folder, arguments.action)
    except PermissionError:
        raise InputError(f"{folder} belongs to another account: run this as that user, or as root.") from None
    if arguments.action == "wipe":
        return _wipe(folder, arguments.yes)
    files = record_files.read_record(folder)
    if arguments.action == "list":
        for file in files:
            kind = "saved turn" if file.is_saved_turn else f"conversation, turns: {len(file.entries)}"
            print(printable(f"{file.header.started}  {file.header.pair}  {kind}"))
        print(printable(f"{record_files.size_bytes(folder) / MEGABYTE:.2f} MB in {folder}"))
    else:
        latest = [file for file in files if not file.is_saved_turn][-1:]
        _export(transcript_page(latest if arguments.last else files).encode(), arguments.file)
    return 0


def _nothing_kept(folder: Path, action: str) -> int:
    message = f"There is no record in {folder}."
    if folder != record_files.SERVICE_FOLDER:
        message += f" For the kiosk's service, add --folder {record_files.SERVICE_FOLDER}."
    if action == "export":
        raise InputError(message)
    print(printable(message))
    return 0


def _export(page: bytes, path: Path | None) -> None:
    if path is None:
        sys.stdout.buffer.write(page)
        return
    if not path.parent.is_dir() or path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"Cannot write {path}: name a .html file in a folder that exists.")
    with replacing(path) as draft:
        draft.unlink(missing_ok=True)
        record_files.append(draft, page)
    print(printable(f"Wrote {path}."))


def _wipe(folder: Path, confirmed: bool) -> int:
    if not confirmed:
        if not sys.stdin.isatty():
            raise InputError("A wipe cannot be undone: add --yes.")
        print(printable(f"Wipe every conversation and saved turn in {folder}? [y/N] "), end="", flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            return 1
    print(f"Files wiped: {record_files.wipe(folder)}")
    return 0

"""`dragoman bundle`: export an installed pack for a device with no network."""

import argparse
from pathlib import Path

from device_app.errors import InputError
from device_app.packs.bundle import SUFFIX, write_bundle
from device_app.packs.files import MEGABYTE, is_disk_full
from device_app.packs.store import open_installation
from device_app.terminal_text import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pair", metavar="PAIR", help="an installed pack, such as en-fa")
    parser.add_argument(
        "target", type=Path, nargs="?", default=Path(), metavar="PATH", help=f"a file, or a folder for PAIR{SUFFIX}"
    )


def run(arguments: argparse.Namespace) -> int:
    installation = open_installation(arguments.pair)
    target: Path = arguments.target
    if target.is_dir():
        target /= arguments.pair + SUFFIX
    elif not target.parent.is_dir():
        raise InputError(f"There is no folder {target.parent}: check the path.")
    elif target.exists() and target.suffix != SUFFIX:
        raise InputError(f"{target} exists and is not a bundle: give another name.")
    try:
        write_bundle(installation, target)
    except OSError as error:
        cause = f"there is no room on its disk ({error.strerror})" if is_disk_full(error) else error.strerror
        raise InputError(f"Cannot write {target}: {cause}. Choose another place.") from error
    print(printable(f"Wrote {target} ({target.stat().st_size // MEGABYTE} MB). On the device, run:"))
    print(printable(f"  dragoman setup {arguments.pair} --from {target.name}"))
    return 0

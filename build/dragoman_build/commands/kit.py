"""`dragoman-build kit`: make the USB kit that installs or upgrades a fleet."""

import argparse
import sys
from pathlib import Path

from device_app.errors import InputError
from device_app.packs.store import installed_pairs
from device_app.terminal_text import printable
from dragoman_build.fleet.installer import this_platform
from dragoman_build.fleet.kit import KIT, Order, make_kit


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help=f"where to put {KIT}/, such as a USB stick")
    parser.add_argument("pairs", nargs="*", metavar="PAIR", help="default: every installed pack")
    parser.add_argument("--config", type=Path, metavar="FILE", help="replaces each device's own config")
    parser.add_argument("--kiosk", action="store_true", help="install and start the kiosk's service")
    parser.add_argument("--wheels", type=Path, metavar="FOLDER", help="use these, and do not run pip")
    parser.add_argument("--deb", type=Path, action="append", default=[], metavar="FILE", help="a system package to add")


def run(arguments: argparse.Namespace) -> int:
    if sys.platform != "linux":
        raise InputError("A kit is for Linux devices, and must be made on one like them.")
    pairs = tuple(arguments.pairs or installed_pairs())
    if not pairs:
        raise InputError("No pack is installed: run `dragoman setup en-fa` first.")
    order = Order(pairs, arguments.config, arguments.kiosk, arguments.wheels, tuple(arguments.deb))
    kit = make_kit(order, arguments.folder)
    print(printable(f"Wrote {kit}, with {', '.join(pairs)}, for {this_platform()}. On each device, run:"))
    print(f"  sudo python3 {KIT}/install.py")
    return 0

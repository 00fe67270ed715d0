"""`dragoman setup`: install or upgrade a language pack."""

import argparse
import contextlib
import os
from pathlib import Path

import msgspec

from device_app.errors import InputError
from device_app.packs.bundle import SUFFIX, open_bundle
from device_app.packs.download import PATIENCE_S, Downloader
from device_app.packs.fetch import Fetcher
from device_app.packs.home import Home, check_pair, homes
from device_app.packs.manifest import MANIFEST, Profile
from device_app.packs.record import Selection
from device_app.packs.report import Reporter, summary
from device_app.packs.supply import SourceSupply, Supply, shipped_pairs
from device_app.terminal_text import printable

_MAX_NUMBER = 1_000_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pair", metavar="PAIR", help=f"{', '.join(shipped_pairs())}, or a pair of your own")
    parser.add_argument(
        "--from",
        dest="source",
        type=Path,
        metavar="PATH",
        help="a bundle, a pack's source folder, or a folder of model files that you downloaded",
    )
    parser.add_argument("--system", action="store_true", help="install for every user, and for the kiosk's service")
    parser.add_argument("--offline", action="store_true", help="use only what is on this machine")
    parser.add_argument(
        "--timeout", type=_positive, metavar="SECONDS", help=f"how long a host may be silent (default {PATIENCE_S:g})"
    )
    models = parser.add_argument_group("which models", "These are remembered for the next time.")
    models.add_argument("--baseline", action="store_true", default=None, help="only models that this project has run")
    models.add_argument("--profile", type=Profile, choices=list(Profile), help="handheld takes smaller models")
    models.add_argument("--choose", dest="chosen", action="append", metavar="MODEL", help="try this model first")
    models.add_argument(
        "--memory", dest="memory_mb", type=_positive, metavar="MB", help="the most for one language's recognizers"
    )
    models.add_argument("--reset", action="store_true", help="forget the earlier choices")


def run(arguments: argparse.Namespace) -> int:
    from device_app.packs.install import install

    pair = check_pair(arguments.pair)
    home = homes()[-1 if arguments.system else 0]
    reporter = Reporter()
    # A pack is no secret, and a service's account must be able to read what root installed.
    umask = os.umask(0o022)
    try:
        with _open_supply(arguments, home, reporter) as supply:
            outcome = install(home, pair, supply, _wishes(arguments), reporter)
    finally:
        os.umask(umask)
    print(printable(f"{pair} is {'installed' if outcome.changed else 'up to date'} in {home.root}:"))
    print("\n".join(summary(outcome.record.models, outcome.misses)))
    if outcome.record.selection != Selection():
        print("Your choice of models is remembered; --reset forgets it.")
    return 0


def _open_supply(
    arguments: argparse.Namespace, home: Home, reporter: Reporter
) -> contextlib.AbstractContextManager[Supply]:
    source: Path | None = arguments.source
    if source is not None and (inside := source / f"{arguments.pair}{SUFFIX}").is_file():
        source = source if (source / MANIFEST).exists() else inside
    if source is not None and source.is_file():
        return open_bundle(source, arguments.pair)
    if source is not None and not source.is_dir():
        raise InputError(f"There is no bundle or folder {source}: check the path.")
    downloader = None if arguments.offline else Downloader(arguments.timeout)
    fetcher = Fetcher(home.downloads, downloader, source, reporter)
    return contextlib.nullcontext(SourceSupply(arguments.pair, source, fetcher, reporter))


def _wishes(arguments: argparse.Namespace) -> dict[str, object]:
    wishes = msgspec.structs.asdict(Selection()) if arguments.reset else {}
    for name in Selection.__struct_fields__:
        if (value := getattr(arguments, name)) is not None:
            wishes[name] = tuple(value) if isinstance(value, list) else value
    return wishes


def _positive(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) <= _MAX_NUMBER:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number from 1 to {_MAX_NUMBER}")
    return int(text)

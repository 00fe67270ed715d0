"""`dragoman talk`: a live conversation, with a terminal view."""

import argparse
import sys
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from device_app.cli.arguments import share
from device_app.config import Config, Confirmation, Layout, Sound, load_config
from device_app.errors import InputError
from device_app.packs.store import open_pack

_SOUND_OPTIONS = ("microphone", "loudspeaker", "headset")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The left arrow is the English speaker's key, and the right arrow the other's. Tab opens the menu."
    parser.add_argument("pair", metavar="PAIR", help="an installed pack, such as en-fa")
    parser.add_argument("--config", type=Path, metavar="FILE", help="in place of the one that `doctor` writes")
    parser.add_argument(
        "--phrasebook", type=Path, action="append", default=[], metavar="FILE", help="your own phrases, as CSV or TSV"
    )
    parser.add_argument("--typing-only", action="store_true", help="start even without a microphone or a loudspeaker")
    settings = parser.add_argument_group("settings", "Each overrides the config, for this run.")
    settings.add_argument("--confirmation", type=Confirmation, choices=list(Confirmation), help="when to ask first")
    settings.add_argument("--threshold", type=share, metavar="0..1", help="higher asks more often")
    settings.add_argument("--layout", type=Layout, choices=list(Layout))
    settings.add_argument("--quiet", action="store_true", default=None, help="no unrequested sound on the loudspeaker")
    settings.add_argument("--record", action="store_true", help="keep the conversation's text, and announce that")
    for name in _SOUND_OPTIONS:
        settings.add_argument(f"--{name}", metavar="NAME", help="as `dragoman doctor --devices` lists it")


def run(arguments: argparse.Namespace) -> int:
    config = _with_options(load_config(arguments.config), arguments)
    pack = open_pack(arguments.pair)
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError("`talk` needs a terminal. Without one, use `dragoman kiosk` or `dragoman translate`.")

    from device_app.conversation.keyboard import Keyboard
    from device_app.conversation.live import live_runner, require_sound
    from device_app.conversation.view import View
    from device_app.devices import open_devices

    with live_runner(config, pack, screen=True, phrasebooks=arguments.phrasebook) as runner:
        report = runner.report if arguments.typing_only else require_sound(runner)
        with (
            open_devices(config, report) as devices,
            closing(View(lambda: runner.level, config.record.enabled)) as view,
            closing(Keyboard(runner.report, view.redraw, runner.stop)) as keyboard,
        ):
            runner.listeners += [keyboard, view]
            view.start(keyboard)
            runner.run(devices)
    return 0


def _with_options(config: Config, arguments: argparse.Namespace) -> Config:
    def given(*names: str) -> dict[str, object]:
        return {name: value for name in names if (value := getattr(arguments, name)) is not None}

    try:
        sound: Sound = replace(config.sound, **{name: value or None for name, value in given(*_SOUND_OPTIONS).items()})
    except ValueError as error:
        raise InputError(f"The {error}.") from None
    record = replace(config.record, enabled=config.record.enabled or arguments.record)
    options = given("confirmation", "threshold", "layout", "quiet")
    return replace(config, sound=sound, record=record, unattended=False, **options)

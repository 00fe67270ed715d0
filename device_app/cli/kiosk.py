"""`dragoman kiosk`: the conversation with no screen or keyboard."""

import argparse
import contextlib
import sys
from pathlib import Path

from device_app.config import Config, default_config_path, load_config, require_buttons
from device_app.conversation.actions import News, Ready, Trouble
from device_app.conversation.startup_fault import announce_fault
from device_app.errors import DragomanError, PackError
from device_app.packs.pack import Pack
from device_app.packs.store import installed_pairs, open_pack
from device_app.terminal_text import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", type=Path, metavar="FILE", help=f"default: {default_config_path()}")
    parser.add_argument("--install", action="store_true", help="install, enable and start the systemd service")


def run(arguments: argparse.Namespace) -> int:
    path = arguments.config or default_config_path()
    if arguments.install:
        from device_app.service.install import install_service

        print(printable(f"Installed and started {install_service(path)}."))
        return 0
    config, log = Config(), _Log()
    try:
        config = load_config(path)
        require_buttons(config, path)
        _serve(config, _first_pack(config, log), log)
    except Exception as error:
        if log.ready:
            raise
        log(Trouble(str(error) if isinstance(error, DragomanError | OSError) else repr(error)))
        announce_fault(config, error)
        return 1
    return 0


def _first_pack(config: Config, log: "_Log") -> Pack:
    """The first that opens, so that one damaged pack does not take the others with it."""
    if not (pairs := config.pairs or installed_pairs()):
        raise PackError("No pack is installed: run `dragoman setup PAIR`.")
    for pair in pairs[:-1]:
        try:
            return open_pack(pair)
        except PackError as error:
            log(Trouble(str(error)))
    return open_pack(pairs[-1])


def _serve(config: Config, pack: Pack, log: "_Log") -> None:
    from device_app.conversation.live import live_runner
    from device_app.devices import open_devices

    with live_runner(config, pack, screen=False) as runner, open_devices(config, runner.report) as devices:
        runner.listeners.append(log)
        runner.run(devices)


class _Log:
    """Only readiness and faults, neither of which holds anything that was said."""

    ready = False

    def __call__(self, news: News) -> None:
        if isinstance(news, Ready):
            self.ready = True
            self._write(f"ready with {news.script.pair}")
        elif isinstance(news, Trouble):
            self._write(news.text)

    def _write(self, text: str) -> None:
        with contextlib.suppress(OSError):
            print(f"dragoman: {printable(text)}", file=sys.stderr, flush=True)

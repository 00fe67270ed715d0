"""Runs one sub-command, importing only that one so that start-up stays quick."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Mapping

from device_app.errors import DragomanError
from device_app.terminal_text import printable

_INTERRUPTED = 130


class _Version(argparse.Action):
    """Finding the version takes a third of the time that `--help` does, so it waits until it is asked for."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib import metadata

        print(parser.prog, metadata.version("dragoman"))
        parser.exit()


def dispatch(program: str, description: str, package: str, commands: Mapping[str, str], argv: list[str]) -> int:
    """Each command is a module of `package` with `add_arguments(parser)` and `run(arguments) -> int`."""
    for stream in sys.stdout, sys.stderr:
        # Output is UTF-8 whatever the locale: a Windows pipe's own encoding has no Persian.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    listing = "\n".join(f"  {name:<{max(map(len, commands)) + 2}}{summary}" for name, summary in commands.items())
    parser = argparse.ArgumentParser(
        prog=program,
        description=description,
        epilog=f"commands:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    parser.add_argument("command", choices=commands, metavar="COMMAND", help="add --help for a command's options")
    name = parser.parse_args(argv[:1] or ["--help"]).command
    try:
        command = importlib.import_module(f"{package}.{name.replace('-', '_')}")
        command_parser = argparse.ArgumentParser(prog=f"{program} {name}", description=commands[name])
        command.add_arguments(command_parser)
        # Options may come between a command's positional arguments, which argparse allows only without sub-commands.
        nested = command_parser._subparsers is not None
        parse = command_parser.parse_args if nested else command_parser.parse_intermixed_args
        return int(command.run(parse(argv[1:])))
    except BrokenPipeError:
        # The reader, such as `head`, has what it wants; this keeps the flush at exit quiet too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (DragomanError, OSError) as error:
        print(f"{program}: {printable(str(error))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED

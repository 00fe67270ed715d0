"""The `dragoman-build` command."""

import sys

from device_app.cli.dispatch import dispatch

COMMANDS = {
    "evaluate": "measure accuracy and safety on test data",
    "bench": "measure speed and memory",
    "soak": "run thousands of simulated turns with injected faults",
    "voice": "measure a voice by recognizing its output",
    "kit": "make a USB kit that installs or upgrades devices with no network",
}


def main(argv: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if argv is None else argv
    return dispatch("dragoman-build", "Dragoman's workshop.", "dragoman_build.commands", COMMANDS, arguments)

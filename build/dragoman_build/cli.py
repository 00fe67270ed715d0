"""The `dragoman-build` command."""

import sys

from device_app.cli.dispatch import dispatch

COMMANDS = {
    "train": "train a pack's own translation model",
    "import-model": "put a Marian checkpoint, such as opus-mt, into a pack",
    "adapt": "fine-tune a pack's recognizer on your own recordings",
    "words": "build the word model that guides a pack's recognizer",
    "calibrate": "measure what a recognizer's scores mean, on real recordings",
    "evaluate": "measure accuracy and safety on test data",
    "bench-hearing": "time recognition beside faster-whisper",
    "matching": "time phrase matching on a phrasebook many times the size",
    "soak": "run thousands of simulated turns with injected faults",
    "voice": "measure a voice by recognizing its output",
    "kit": "make a USB kit that installs or upgrades devices with no network",
}


def main(argv: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if argv is None else argv
    return dispatch("dragoman-build", "Dragoman's workshop.", "dragoman_build.commands", COMMANDS, arguments)

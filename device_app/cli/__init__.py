"""The `dragoman` command."""

import sys

from device_app.cli.dispatch import dispatch

COMMANDS = {
    "setup": "install or upgrade a language pack",
    "talk": "hold a live conversation, with a terminal view",
    "kiosk": "the same with no screen or keyboard, from a config file",
    "translate": "translate audio files or text, one turn each",
    "transcribe": "transcribe and translate a long recording, with times and speakers",
    "demo": "play a short scripted interview",
    "doctor": "check the models and the hardware",
    "bundle": "export a pack for a device with no network",
    "phrases": "list, review, correct and record phrases",
    "record": "list, export or wipe the conversations that were kept",
}


def main(argv: list[str] | None = None) -> int:
    description = "Offline, two-way, push-to-talk speech translator."
    return dispatch("dragoman", description, __name__, COMMANDS, sys.argv[1:] if argv is None else argv)

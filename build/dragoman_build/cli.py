"""The `dragoman-build` command."""

import sys

from device_app.cli.dispatch import dispatch

COMMANDS = {
    "new": "start a pack for a new language, with sheets for a bilingual to fill",
    "fill": "put filled sheets and recordings into a pack and its corpus",
    "select": "choose the sentences that are most worth translating",
    "roleplay": "send recorded conversations out for correction, and take them back",
    "harvest": "keep the raw text that is like the pack's domains",
    "train": "train a pack's own translation model",
    "import-model": "put a Marian checkpoint, such as opus-mt, into a pack",
    "adapt": "fine-tune a pack's recognizer on your own recordings",
    "words": "build the word model that guides a pack's recognizer",
    "calibrate": "measure what a recognizer's scores mean, on real recordings",
    "evaluate": "measure accuracy and safety on test data",
    "bench": "time the release to the first sound, beside faster-whisper, CTranslate2 and Piper",
    "bench-translation": "time free translation beside CTranslate2",
    "errors": "weigh and rank kinds of error, from a sheet of ratings",
    "bench-hearing": "time recognition beside faster-whisper",
    "bench-transcribe": "time and score a long recording beside faster-whisper",
    "voiceprint": "learn how `transcribe` tells speakers apart",
    "matching": "time phrase matching on a phrasebook many times the size",
    "soak": "run thousands of simulated turns with injected faults",
    "voice": "measure a voice by recognizing its output",
    "kit": "make a USB kit that installs or upgrades devices with no network",
}


def main(argv: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if argv is None else argv
    return dispatch("dragoman-build", "Dragoman's workshop.", "dragoman_build.commands", COMMANDS, arguments)

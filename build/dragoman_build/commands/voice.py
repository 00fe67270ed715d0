"""`dragoman-build voice`: how well the pack's own recognizer understands its voice."""

import argparse
from collections.abc import Sequence
from functools import partial

from device_app.audio import Audio, join
from device_app.backends import load_recognizer
from device_app.errors import InputError, PackError
from device_app.language.language import Language
from device_app.packs.store import open_pack
from device_app.speak.speech import Speech
from device_app.speak.voice import load_voice, say
from device_app.turn import Clause, Utterance
from dragoman_build.voice_trials import Outcome, run_trial, trials


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pair", metavar="PAIR")
    parser.add_argument("--language", help="the side to measure (default: the one that is not English)")
    parser.add_argument("--count", type=int, default=40, help="trials of each kind (default: %(default)s)")
    parser.add_argument("--tuning", action="store_true", help="use the half that is for tuning, not for reporting")
    parser.add_argument("--plain", action="store_true", help="give the voice the bare text, without pronunciation.toml")
    parser.add_argument("--speed", type=float, default=1.0)
    parser.add_argument("--show", action="store_true", help="print every trial")


def run(arguments: argparse.Namespace) -> int:
    if arguments.count < 1 or not 0.5 <= arguments.speed <= 2:
        raise InputError("Give a --count of at least 1, and a --speed from 0.5 to 2.")
    pack = open_pack(arguments.pair)
    side = pack.side(arguments.language or pack.other.language)
    if side.voice is None or side.recognizer is None:
        raise PackError(f"{pack.pair} lacks a voice or a recognizer for '{side.language}': run `dragoman setup` again.")
    language, recognizer = Language.load(side.folder), load_recognizer(side.recognizer)
    speech, bare_voice = Speech(side), load_voice(side.voice) if arguments.plain else None

    def speak(clause: Clause) -> Audio:
        if bare_voice:
            return say(bare_voice, clause.text, arguments.speed)
        return join(list(speech.stream(Utterance(side.language, (clause,)), arguments.speed)))

    print(f"{side.voice.name}, heard by {side.recognizer.name}")
    print(f"{'kind':<12}{'trials':>8}{'character errors':>18}{'beat every rival':>18}")
    for kind, group in trials(pack, side, language.number_words).items():
        chosen = group[0 if arguments.tuning else 1 :: 2][: arguments.count]
        outcomes = [run_trial(trial, speak(trial.clause), recognizer, partial(_letters, language)) for trial in chosen]
        if outcomes:
            print(_summary(kind, outcomes), flush=True)
        for outcome in outcomes if arguments.show else ():
            margin = "" if outcome.margin is None else f"{outcome.margin:+.1f}"
            print("", outcome.trial.clause.text, outcome.heard, margin, sep="\t")
    return 0


def _letters(language: Language, text: str) -> str:
    """Numbers are compared in words, and spaces not at all."""
    words = language.fold(text).split()
    return "".join(language.fold(language.number_words(word)) if word.isdecimal() else word for word in words).replace(
        " ", ""
    )


def _summary(kind: str, outcomes: Sequence[Outcome]) -> str:
    errors = sum(outcome.wrong_characters for outcome in outcomes) / sum(outcome.characters for outcome in outcomes)
    margins = [outcome.margin for outcome in outcomes if outcome.margin is not None]
    won = f"{sum(margin > 0 for margin in margins)} of {len(margins)}" if margins else "-"
    return f"{kind:<12}{len(outcomes):>8}{errors:>18.1%}{won:>18}"

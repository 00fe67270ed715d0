"""Work that `setup` does ahead of time, each job in a child process."""

from dataclasses import dataclass
from pathlib import Path

from device_app.errors import PackError
from device_app.packs.manifest import Candidate
from device_app.packs.pack import Model, Pack

_WHISPER_OPTIONS = ("language", "alphabet", "translates")


@dataclass(frozen=True)
class Conversion:
    source: Path
    target: Path
    language: str
    candidate: Candidate
    english_voice: Model | None
    adaptation: Path | None = None


def conversion_key(candidate: Candidate) -> list[object] | None:
    """All that a converted model depends on besides its source; None if its files are used as they come."""
    if candidate.folder:
        return None
    if candidate.backend == "whisper":
        from device_app.hear import whisper

        return [whisper.FORMAT, *(candidate.options[name] for name in _WHISPER_OPTIONS if name in candidate.options)]
    if candidate.backend == "piper":
        from device_app.speak import piper

        return [piper.FORMAT]
    return None


def convert(job: Conversion) -> None:
    {"whisper": _convert_whisper, "piper": _convert_piper}[job.candidate.backend](job)


def _convert_piper(job: Conversion) -> None:
    from device_app.speak.piper import prepare_voice

    prepare_voice(job.source, job.target)


def _convert_whisper(job: Conversion) -> None:
    from device_app.hear.whisper_convert import PADDING_TEXTS, convert_whisper
    from device_app.speak.voice import load_voice, say

    if job.english_voice is None:
        raise PackError("converting it takes the English voice")
    voice = load_voice(job.english_voice)
    utterances = [say(voice, text) for text in PADDING_TEXTS]
    options = job.candidate.options
    convert_whisper(job.source, job.target, options.get("language", job.language), options, utterances, job.adaptation)


def finish_pack(pack: Pack) -> None:
    """Reads all of the pack's text, so that a mistake in it stops `setup` and not a conversation."""
    from device_app.conversation import prompts
    from device_app.hear.calibration import read_calibrations
    from device_app.hear.word_model import load_word_model
    from device_app.phrasebook import build_index_cache
    from device_app.speak.cache import build_cache

    # A pack with no prompts yet can still translate files.
    if (pack.other.folder / prompts.FILE).exists():
        prompts.respondent_prompts(pack.other)
    for side in pack.sides:
        load_word_model(side.folder)
        read_calibrations(side.folder)
    build_index_cache(pack)
    build_cache(pack)

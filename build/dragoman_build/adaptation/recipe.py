"""From a team's recordings to a small change to a Whisper model."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import regex
import torch
from safetensors.torch import save

from device_app.audio import HEARING_RATE_HZ, Audio
from device_app.errors import InputError
from device_app.hear.gate import speech_in
from device_app.hear.spellings import RecognizerSpellings
from device_app.hear.whisper_convert import average_padding
from device_app.hear.whisper_vocabulary import Vocabulary, write_vocabulary
from device_app.language import Language
from device_app.neural.checkpoint import Checkpoint
from device_app.packs.manifest import Candidate
from dragoman_build import progress
from dragoman_build.adaptation.network import AdaptableWhisper
from dragoman_build.adaptation.training import Example, Training
from dragoman_build.recordings import Clip

_CLIP_S = 0.25, 11.0


def adapt(
    source: Path,
    candidate: Candidate,
    language: Language,
    clips: Sequence[Clip],
    utterances: Sequence[Audio],
    epochs: int,
    work: Path,
) -> bytes:
    """Returns the delta file's content. The same clips and options resume from `work`."""
    folder = work / hashlib.sha256(repr((candidate.files, candidate.options, clips, epochs)).encode()).hexdigest()[:12]
    folder.mkdir(parents=True, exist_ok=True)
    checkpoint = Checkpoint(source)
    kept = write_vocabulary(source, folder, candidate.options["alphabet"])
    vocabulary = Vocabulary(folder)
    prompt = vocabulary.prompt(candidate.options.get("language", language.code))
    examples, spaced = [], RecognizerSpellings(language.rules).spaced
    for clip in progress.each(clips, "Reading"):
        stretches, text = speech_in(clip.audio().samples), _as_taught(clip.transcript, language)
        if text and len(stretches) == 1 and _CLIP_S[0] < len(stretches[0]) / HEARING_RATE_HZ < _CLIP_S[1]:
            examples.append(Example(stretches[0], (*prompt, *vocabulary.encode(text, spaced), vocabulary.end)))
    if not examples:
        raise InputError(
            f"No clip has a transcript and under {_CLIP_S[1]:.0f} s of speech: record one sentence a file."
        )
    progress.say(f"Training on {len(examples)} of {len(clips)} clips; the rest are silent or over {_CLIP_S[1]:.0f} s")
    torch.manual_seed(0)
    network = AdaptableWhisper(checkpoint, average_padding(checkpoint, utterances, folder), kept)
    training = Training(network, examples, len(prompt), checkpoint.config["num_mel_bins"], epochs)
    progress.show_training(training.run(folder / "state.pt"), epochs)
    return save(network.delta())


def _as_taught(transcript: str, language: Language) -> str:
    """One spelling, and no mark but a question's: every token that is not needed costs time in each turn."""
    question = regex.search(r"[?؟？]\W*$", transcript)
    return language.spelling.join(language.fold(transcript).split()) + (question[0][0] if question else "")

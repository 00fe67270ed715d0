"""The acceptance test, which catches a broken model and does not judge quality. It runs in a child process."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz import fuzz, utils

from device_app.audio import HEARING_RATE_HZ, Audio, join
from device_app.backends import load_recognizer, load_translator
from device_app.errors import PackError
from device_app.language import Language
from device_app.memory import peak_memory_mb, reset_peak_memory
from device_app.packs.manifest import Role, Sample
from device_app.packs.pack import Model, Side
from device_app.translate.direction import Direction
from device_app.turn import ENGLISH, Clause, Utterance

_MIN_LIKENESS = 30
_MIN_RMS = 0.01
_SENTENCE_S = (0.3, 20.0)


@dataclass(frozen=True)
class Trial:
    role: Role
    model: Model
    side: Side
    """With the voice that will speak to a recognizer."""
    sentences: tuple[Sample, ...]


def accept(trial: Trial) -> int:
    """Gives the memory that the model took, in MB, or raises an error that says how it failed."""
    tests = {Role.VOICE: _try_voice, Role.RECOGNIZER: _try_recognizer}
    return tests.get(trial.role, _try_translator)(trial)


def _speak(side: Side, sentences: Sequence[Sample]) -> list[Audio]:
    from device_app.speak.speech import Speech

    # With no recordings and no cache, so that it is the voice that speaks.
    speech = Speech(side, side.folder / "no-recordings", None)
    utterances = [Utterance(side.language, (Clause(sample.text, sample.spoken),)) for sample in sentences]
    return [join(list(speech.stream(utterance))) for utterance in utterances]


def _try_voice(trial: Trial) -> int:
    before = _start_measuring()
    for audio in _speak(dataclasses.replace(trial.side, voice=trial.model), trial.sentences):
        if not _SENTENCE_S[0] <= audio.duration_s <= _SENTENCE_S[1]:
            raise PackError(f"it took {audio.duration_s:.1f} s to say a short sentence")
        if not np.sqrt(np.mean(np.square(audio.samples))) >= _MIN_RMS:
            raise PackError("it is silent")
    return _grown_mb(before)


def _try_recognizer(trial: Trial) -> int:
    texts = [sample.text for sample in trial.sentences]
    clips = [audio.resampled(HEARING_RATE_HZ).samples for audio in _speak(trial.side, trial.sentences)]
    before = _start_measuring()
    # Good recognizers mishear a synthetic voice, so those that can are told what there is to choose from.
    recognizer = load_recognizer(
        dataclasses.replace(trial.model, options={**trial.model.options, "grammar": texts}), trial.side
    )
    heard = []
    for samples in clips:
        recognizer.feed(np.pad(samples, HEARING_RATE_HZ // 5))
        heard.append(recognizer.finish().best.text)
    grown_mb, spelling = _grown_mb(before), Language.load(trial.side.folder).spelling
    require_most_told_apart([*map(spelling.in_standard_letters, heard)], texts, "recognized")
    return grown_mb


def _try_translator(trial: Trial) -> int:
    sources, targets = [sample.text for sample in trial.sentences], [sample.english or "" for sample in trial.sentences]
    source, target = (Language.load(folder) for folder in (trial.side.folder, trial.side.folder.with_name(ENGLISH)))
    if trial.role == Role.FROM_ENGLISH:
        sources, targets, source, target = targets, sources, target, source
    before = _start_measuring()
    translator = load_translator(trial.model, Direction(source, target))
    require_most_told_apart([translator.translate(text).text for text in sources], targets, "translated")
    return _grown_mb(before)


def require_most_told_apart(outputs: Sequence[str], expected: Sequence[str], verb: str) -> None:
    """An output counts if it is spelt somewhat like its own sentence, and more so than like any other."""
    right = 0
    for index, output in enumerate(outputs):
        likeness = [fuzz.ratio(output, sentence, processor=utils.default_process) for sentence in expected]
        own = likeness.pop(index)
        right += own >= _MIN_LIKENESS and own > max(likeness)
    if 2 * right <= len(expected):
        raise PackError(f"it {verb} only {right} of {len(expected)} test sentences")


def _start_measuring() -> int:
    # The voice has raised the peak.
    reset_peak_memory()
    return peak_memory_mb()


def _grown_mb(before: int) -> int:
    return max(0, peak_memory_mb() - before)

"""Measures, on real recordings, how often a recognizer is right when its scores look a certain way."""

import math
import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from device_app.audio import HEARING_RATE_HZ, Samples, join
from device_app.errors import InputError
from device_app.hear.calibration import Calibration
from device_app.hear.gate import speech_in
from device_app.hear.recognizer import hear
from device_app.phrasebook import Phrase, Phrasebook
from device_app.phrasebook.match import Matcher
from device_app.phrasebook.sound_match import SoundReview
from device_app.pipeline import Pipeline
from device_app.turn import Context, Hearing
from dragoman_build import progress
from dragoman_build.adaptation.augment import another_place, another_voice
from dragoman_build.known_sentences import as_phrases, fillers, near_twin
from dragoman_build.logistic import fit_logistic
from dragoman_build.recordings import Clip, evenly
from dragoman_build.scoring import sentence_key, wrong_characters

CLOSE_ENOUGH = 0.15
"""The share of a transcript's characters that may be wrong."""

_ENOUGH_CLIPS = 50
"""Fewer are each heard in more conditions."""
_TWIN_BOOKS = 2
_TWIN_VOCABULARY = 4000
_BABBLE_VOICES = 8
_SIGNS_OF_NOISE = ("log_doubt", "no_speech")
_MIN_EACH = 8
_COST_OF_WRONG_TRANSCRIPT = 3.0
_COST_OF_WRONG_SHORT = 2.0
# By book. A twin costs less here because the checks against the audio, not this score, are there to stop it.
_COSTS_OF_WRONG_PHRASE = (1.0, 1.0, *[0.1] * _TWIN_BOOKS)


@dataclass
class Outcomes:
    evidence: list[Mapping[str, float]] = field(default_factory=list)
    right: list[bool] = field(default_factory=list)
    cost_if_wrong: list[float] = field(default_factory=list)

    def add(self, evidence: Mapping[str, float], right: bool, cost_if_wrong: float) -> None:
        self.evidence.append(evidence)
        self.right.append(right)
        self.cost_if_wrong.append(cost_if_wrong)

    def fit(self, like: Mapping[str, float]) -> dict[str, float]:
        enough = min(sum(self.right), len(self.right) - sum(self.right)) >= _MIN_EACH
        return fit_logistic(self.evidence, self.right, self.cost_if_wrong, like) if enough else {}


def calibrate(
    pipeline: Pipeline, language: str, clips: Sequence[Clip], sentences: Sequence[str], like: Calibration
) -> Calibration:
    """Each clip meets a phrasebook that has its sentence, one that lacks it, and some that have only a near twin."""
    books = list(_books(pipeline.phrasebook, language, [clip.transcript for clip in clips], sentences))
    other = pipeline.phrasebook.other_language(language)
    recognizer = pipeline.recognizer(language)
    speech, transcripts, phrases = Outcomes(), Outcomes(), Outcomes()
    for samples, truth in progress.each(list(_trials(clips)), "Listening"):
        hearing = hear(recognizer, samples)
        if not hearing.force:
            raise InputError("This recognizer gives no scores, so there is nothing to calibrate.")
        speech.add({name: hearing.evidence[name] for name in _SIGNS_OF_NOISE}, bool(truth), 1.0)
        transcripts.add(
            # Few recordings are overdriven, and those few may happen to be right.
            {name: value for name, value in hearing.evidence.items() if name != "clipped"},
            bool(truth) and wrong_characters(truth, hearing.best.text) <= CLOSE_ENOUGH,
            _COST_OF_WRONG_TRANSCRIPT,
        )
        for book, cost in zip(books, _COSTS_OF_WRONG_PHRASE, strict=True):
            if picked := _pick(book, hearing, language):
                evidence, said, translation = picked
                same = book.languages[language].key(said) == book.languages[language].key(truth)
                phrases.add(evidence, bool(truth) and (same or translation[other] == sentence_key(truth)), cost)
    short = list(_short_phrases(pipeline, language, max(len(clips), _ENOUGH_CLIPS)))
    for samples, truth in progress.each(short, "Short phrases"):
        hearing = hear(recognizer, samples)
        speech.add({name: hearing.evidence[name] for name in _SIGNS_OF_NOISE}, True, 1.0)
        if picked := _pick(books[1], hearing, language):
            meant = Matcher(books[1], truth, language).whole()
            phrases.add(
                picked[0], any(picked[2] == _texts(match.readings[0].phrase) for match in meant), _COST_OF_WRONG_SHORT
            )
    return Calibration(speech.fit(like.speech), transcripts.fit(like.transcript), phrases.fit(like.phrase))


def _pick(book: Phrasebook, hearing: Hearing, language: str) -> tuple[Mapping[str, float], str, dict[str, str]] | None:
    spelt = Matcher(book, hearing.best.text, language).whole()
    proposal = next(SoundReview(book, {}).proposals(spelt, hearing, language, Context()), None)
    if proposal is None:
        return None
    return proposal.evidence, proposal.said.text, _texts(proposal.matches[0].readings[0].phrase)


def _texts(phrase: Phrase) -> dict[str, str]:
    return {code: text.text for code, text in phrase.texts.items()}


def _short_phrases(pipeline: Pipeline, language: str, count: int) -> Iterator[tuple[Samples, str]]:
    """Recordings seldom hold a bare "no" or a shouted "stop", so the pack's voice says those, half of them clipped."""
    book, generator = pipeline.phrasebook, np.random.default_rng(0)
    fixed = [book.utterance(phrase.id, language) for phrase in book.phrases.values() if not phrase.slots]
    for utterance in evenly(sorted(fixed, key=lambda utterance: len(utterance.text))[: 3 * count], count):
        audio = join(list(pipeline.speech(language).stream(utterance))).resampled(HEARING_RATE_HZ)
        loud = np.clip(another_voice(audio.samples, generator) * generator.choice([1, 5]), -1, 1).astype(np.float32)
        for samples in speech_in(np.pad(loud, HEARING_RATE_HZ // 4)):
            yield samples, utterance.text


def _books(book: Phrasebook, language: str, recorded: Sequence[str], sentences: Sequence[str]) -> Iterator[Phrasebook]:
    others = fillers(sentences, recorded)
    pick, rules = random.Random(0), book.languages[language]
    counts = Counter(word for text in [*sentences, *recorded] for word in rules.spelling.split(text) if word.isalpha())
    vocabulary = [word for word, _ in counts.most_common(_TWIN_VOCABULARY)]
    twins = [[near_twin(text, vocabulary, rules, pick) or "" for text in recorded] for _ in range(_TWIN_BOOKS)]
    for added in recorded, [], *twins:
        yield book.with_user_phrases(as_phrases([*others, *added], language, book.other_language(language)))


def _trials(clips: Sequence[Clip]) -> Iterator[tuple[Samples, str]]:
    """Each clip as it is and in worse conditions, and some babble, in which nothing can be heard right."""
    generator = np.random.default_rng(0)
    recorded = [(clip.audio().samples, clip.transcript) for clip in clips]
    repeated = recorded * math.ceil(_ENOUGH_CLIPS / len(recorded))
    trials = [
        *recorded,
        *((another_place(another_voice(samples, generator), generator), text) for samples, text in repeated),
    ]
    for _ in range(len(repeated) // 3):
        voices = [recorded[index][0] for index in generator.integers(len(recorded), size=_BABBLE_VOICES)]
        length = int(generator.integers(10_000, 48_000))
        mixed = np.mean(
            [
                np.resize(np.roll(voice, generator.integers(len(voice))), length) / (voice.std() + 1e-6)
                for voice in voices
            ],
            axis=0,
        )
        trials.append(((0.05 * mixed).astype(np.float32), ""))
    for samples, text in trials:
        if len(stretches := speech_in(samples)) == 1:
            yield stretches[0], text

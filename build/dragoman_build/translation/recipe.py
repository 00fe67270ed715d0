"""From sentences to a calibrated model that translates both ways."""

import functools
import hashlib
import itertools
import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
import transformers
from transformers import MarianMTModel

from device_app.hear.spellings import RecognizerSpellings
from device_app.language import Language
from device_app.neural.transformer import Tokens
from device_app.translate.marian_model import Side
from device_app.translate.pieces import END, PLACEHOLDERS, UNKNOWN, WORD_START, Pieces, language_piece
from device_app.translate.plain import MARKS
from device_app.translate.word_meanings import LIGHT
from device_app.translate.word_table import WordTable
from dragoman_build import progress
from dragoman_build.corpus import Sentence
from dragoman_build.translation import network
from dragoman_build.translation.alignment import word_meanings
from dragoman_build.translation.calibration import Cost, HeldOut, calibrate
from dragoman_build.translation.examples import Examples
from dragoman_build.translation.export import export, replacing_folder
from dragoman_build.translation.training import Epoch, Training
from dragoman_build.translation.vocabulary import space_between_words, train_pieces, usual_spellings

_MAX_PIECES = 72
_COLLOQUIAL_SHARE = 0.6
_LEAST_ALIGNED = 0.25


@dataclass(frozen=True)
class Material:
    weighted: Sequence[tuple[Sentence, float]]
    """Each with how many times an epoch it is seen."""
    held_out: HeldOut
    terms: Mapping[str, str]
    names: Mapping[str, str]


@dataclass(frozen=True)
class Options:
    size: network.Size
    pieces: int
    epochs: int
    start_from: Path | None
    from_scratch: bool
    rate: float


class Recipe:
    def __init__(self, english: Language, other: Language, material: Material, options: Options) -> None:
        self._english, self._other = english, other
        self._material = material
        self._options = options
        self._recognized = RecognizerSpellings(other.rules)
        terms, names = (
            {word: meaning for meaning, word in table.items()} for table in (material.terms, material.names)
        )
        self._there = Examples(english, other, material.terms, material.names)
        self._back = Examples(other, english, terms, names)
        for sentence, weight in progress.each(material.weighted, "Reading"):
            if not sentence.into_english_only:
                self._there.add(sentence.english, sentence.other, weight)
            wordings = [text for text in (sentence.other, sentence.colloquial) if text]
            for text in wordings:
                spellings = self._spellings_of(text)
                share = (_COLLOQUIAL_SHARE if len(wordings) > 1 else 1) * (_COLLOQUIAL_SHARE if spellings[1:] else 1)
                for spelling in spellings:
                    self._back.add(spelling, sentence.english, weight * share)
        self._meanings = {examples.source.code: _meanings(examples) for examples in (self._there, self._back)}
        self._known = {examples.source.code: _known_words(examples) for examples in (self._there, self._back)}
        for examples in self._there, self._back:
            examples.learn_sound_alikes(self._known[examples.source.code])

    def run(self, work: Path, target: Path, costs: Sequence[Cost]) -> Path:
        """Returns the folder of the full-precision checkpoint. The same material and options resume there."""
        folder = work / hashlib.sha256(repr((self._material.weighted, self._options)).encode()).hexdigest()[:12]
        folder.mkdir(parents=True, exist_ok=True)
        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        state = folder / "state.pt"
        if not state.exists():
            drawn = [*self._there.draw(random.Random(0)), *self._back.draw(random.Random(0))]
            lines = [" ".join(side) for pair in drawn for side in pair]
            train_pieces(folder, lines, list(self._known), self._options.pieces)
        pieces = Pieces(folder)
        encode = functools.cache(pieces.encode)
        targets = {
            examples.target.code: sorted({END, UNKNOWN, *itertools.chain(*map(encode, _target_words(examples)))})
            for examples in (self._there, self._back)
        }
        model = self._first_model(list(pieces.ids), resuming=state.exists())

        def draw_epoch(number: int) -> Epoch:
            def tokens(words: list[str]) -> Tokens:
                return (*itertools.chain(*map(encode, words)), END)

            epoch = {}
            for examples in self._there, self._back:
                first = pieces.ids[language_piece(examples.target.code)]
                pairs = [
                    ((first, *tokens(ours)), tokens(theirs)) for ours, theirs in examples.draw(random.Random(number))
                ]
                epoch[examples.target.code] = [pair for pair in pairs if max(map(len, pair)) <= _MAX_PIECES]
            return epoch

        progress.show_training(
            Training(model, draw_epoch, targets, self._options.epochs, self._options.rate).run(state),
            self._options.epochs,
        )
        model.save_pretrained(folder)
        with replacing_folder(target) as draft:
            export(model, folder, draft, self._sides(targets))
            calibrate(draft, self._english, self._other, self._material.held_out, costs)
        return folder

    def _spellings_of(self, text: str) -> list[str]:
        """As it is written, and as a recognizer or a keyboard without its letters would give it, where that differs."""
        spellings = [text, *self._recognized.ways(text)]
        if len(set(spellings)) == 1:
            return [text]
        return list({self._other.words(each).text: each for each in reversed(spellings)}.values())[::-1]

    def _first_model(self, pieces: Sequence[str], resuming: bool) -> MarianMTModel:
        torch.manual_seed(0)
        if self._options.start_from:
            usual = {word: meanings.split()[0] for word, meanings in self._meanings[self._other.code].items()}
            in_english = {WORD_START + word: english for word, english in usual.items() if english != LIGHT}
            return network.start_from_checkpoint(self._options.start_from, pieces, in_english)
        model = network.new_model(self._options.size, len(pieces))
        if not (resuming or self._options.from_scratch):
            network.start_from_meanings(model, pieces)
        return model

    def _sides(self, targets: Mapping[str, list[int]]) -> dict[str, Side]:
        sides = {}
        for examples, column in (self._there, "english"), (self._back, "other"):
            code = examples.source.code
            texts = [getattr(row, column) for row, _ in self._material.weighted if not row.into_english_only]
            spellings = usual_spellings(examples.source, texts)
            known, meanings = WordTable.of(dict.fromkeys(self._known[code], "")), WordTable.of(self._meanings[code])
            sides[code] = Side(targets[code], known, meanings, WordTable.of(spellings), space_between_words(texts))
        return sides


def _meanings(examples: Examples) -> dict[str, str]:
    # Templates repeat their few words together, which would tie those words to each other.
    items = [item for item in examples.items if item.weight >= _LEAST_ALIGNED]
    return word_meanings([(item.source.words, item.target.words) for item in items])


def _known_words(examples: Examples) -> set[str]:
    """Words seen about once an epoch or more; a rarer one is not learned."""
    seen: Counter[str] = Counter()
    for item in examples.items:
        seen.update(dict.fromkeys(item.source.words, item.weight))
    return {word for word, times in seen.items() if times >= 1}


def _target_words(examples: Examples) -> set[str]:
    return {*MARKS, *PLACEHOLDERS, *(word for item in examples.items for word in item.target.words)}

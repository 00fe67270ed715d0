"""Systematic sentence pairs: the phrasebook with its slots filled, and verbs in every person, tense and negation."""

import itertools
import random
import re
from collections.abc import Iterator
from pathlib import Path

from device_app.errors import InputError
from device_app.language import Language
from device_app.phrasebook import Phrasebook
from device_app.sheets import read_columns
from device_app.turn import ENGLISH
from dragoman_build.corpus import Sentence
from dragoman_build.sample_readings import sample_reading

_FILLINGS = 10
_WORDINGS = 3
_WORDINGS_SEEN = 24


def expand_phrasebook(book: Phrasebook, pick: random.Random) -> Iterator[Sentence]:
    """The other wordings of a phrase are only ever read: a model learns to write the main one."""
    other = book.other_language(ENGLISH)
    for phrase in book.phrases.values():
        for _ in range(_FILLINGS if phrase.slots else _WORDINGS):
            reading = sample_reading(book, phrase, pick)
            wordings = list(itertools.islice(book.surfaces(reading, other), _WORDINGS_SEEN))
            english, text = (book.clause(reading, code).text for code in (ENGLISH, other))
            colloquial = pick.choice(wordings).rstrip(".?!؟") + re.sub(r".*?([.?!؟。？！]?)$", r"\1", text, count=1)
            if pick.random() < 0.6:
                english = _in_words(english, book.languages[ENGLISH])
                text, colloquial = (_in_words(wording, book.languages[other]) for wording in (text, colloquial))
            yield Sentence(english, text, colloquial)


def _in_words(text: str, language: Language) -> str:
    return re.sub(r"(?<![\d:.,])\d{1,3}(?![\d:]|[.,]\d)", lambda number: language.number_words(number[0]), text)


def expand_frames(folder: Path) -> list[Sentence]:
    """Each row of frames.tsv, filled from each row of verbs.tsv."""
    verbs = [row for _, row in read_columns(folder / "verbs.tsv", ("base",))]
    sentences = []
    for line, frame in read_columns(folder / "frames.tsv", ("en", "other")):
        for verb in verbs:
            try:
                english, other = (_fill(frame[side], verb) for side in ("en", "other"))
            except KeyError as error:
                raise InputError(f"{folder / 'frames.tsv'}, line {line}: verbs.tsv has no column {error}.") from error
            sentences.append(Sentence(english, other))
    return sentences


def _fill(frame: str, verb: dict[str, str]) -> str:
    text = re.sub(r"\{(\w+)\}", lambda column: verb[column[1]], frame)
    return re.sub(r" (?=[.?!؟,،])", "", " ".join(text.split()))

"""A pack's word model and lexicon, which steer the recognizer towards real words in a likely order."""

import bisect
import functools
import itertools
import json
import math
import re
from array import array
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import kenlm

from device_app.errors import PackError
from device_app.language import Language

FOLDER = "words"
NGRAMS_FILE = "ngrams.arpa"
LEXICON_FILE = "lexicon.json"
FORMAT = 1
NAME, NUMBER, UNKNOWN, END = "<name>", "<number>", "<unk>", "</s>"

_LN_10 = math.log(10)
_BREAK = re.compile(r"(?:[^\w'\u200c\u0300-\u036f\u064b-\u0670]|_)+")
_ENDING_COST = 3.0
_LETTER_COST = 2.2
_DIGIT_COST = 1.5
_FAMILIAR_LOG_PROB = -7.0
_ORDINARY_LOG_PROB = -10.5


def split_words(text: str) -> list[str]:
    """Never empty: its last item is the unfinished word, or ''."""
    return _BREAK.split(text)


class WordModel:
    """Scores are natural logarithms. `fold` gives a word the spelling that the model was built with."""

    def __init__(self, folder: Path, fold: Callable[[str], str]) -> None:
        config = kenlm.Config()
        config.show_progress, config.arpa_complain = False, kenlm.ARPALoadComplain.NONE
        try:
            lexicon = json.loads((folder / LEXICON_FILE).read_bytes())
            if lexicon["format"] != FORMAT:
                raise PackError(f"The word model in {folder} is newer than this Dragoman: upgrade it.")
            self._ngrams = kenlm.Model(str(folder / NGRAMS_FILE), config)
        except (OSError, ValueError, KeyError) as error:
            raise PackError(f"The word model in {folder} is damaged: run `dragoman setup` again.") from error
        self.fold = functools.lru_cache(maxsize=8192)(fold)
        self.weight: float = lexicon["weight"]
        self.letter_bonus: float = lexicon["letter_bonus"]
        self._words: list[str] = lexicon["words"]
        self._counts_before = array("q", itertools.accumulate(lexicon["counts"], initial=0))
        self._names = frozenset(lexicon["names"])
        self._endings: list[str] = lexicon["endings"]
        self._unknown = self._ngram(kenlm.State(), UNKNOWN)[1]

    def is_ordinary(self, word: str) -> bool:
        return all(
            self.word(kenlm.State(), self.fold(part))[1] > _ORDINARY_LOG_PROB for part in split_words(word) if part
        )

    def start(self) -> kenlm.State:
        history = kenlm.State()
        self._ngrams.BeginSentenceWrite(history)
        return history

    def word(self, history: kenlm.State, word: str) -> tuple[kenlm.State, float]:
        """The history after a folded word, and the word's score."""
        if word in self._ngrams:
            return self._ngram(history, word)
        if word in self._names:
            return self._ngram(history, NAME, math.log(len(self._names)))
        if word.isdigit():
            return self._ngram(history, NUMBER, _DIGIT_COST * len(word))
        for ending in self._endings:
            if word.endswith(ending) and len(stem := word.removesuffix(ending)) > 1 and stem in self._ngrams:
                return self._ngram(history, stem, _ENDING_COST)
        return self._ngram(history, UNKNOWN, _LETTER_COST * len(word))

    def look_ahead(self, start: str) -> float:
        """How likely any word is to begin so, which lets the model act before the word is over."""
        if start.isdigit():
            return self.word(kenlm.State(), start)[1]
        first, last = bisect.bisect_left(self._words, start), bisect.bisect_left(self._words, start + "\U0010ffff")
        if first == last:
            return max(self.word(kenlm.State(), start)[1], self._unknown - _LETTER_COST * len(start))
        return math.log((self._counts_before[last] - self._counts_before[first]) / self._counts_before[-1])

    def sentence(self, text: str) -> float:
        history, total = self.start(), 0.0
        for word in [*filter(None, map(self.fold, split_words(text))), END]:
            history, score = self.word(history, word)
            total += score
        return total

    def _ngram(self, history: kenlm.State, word: str, cost: float = 0.0) -> tuple[kenlm.State, float]:
        after = kenlm.State()
        return after, self._ngrams.BaseScore(history, word, after) * _LN_10 - cost


def load_word_model(side_folder: Path) -> WordModel | None:
    folder = side_folder / FOLDER
    return WordModel(folder, Language.load(side_folder).spelling.characters) if folder.is_dir() else None


class _Progress(NamedTuple):
    history: kenlm.State
    unfinished: bytes
    advanced: float
    """What the unfinished word has been credited with so far."""


@dataclass(frozen=True)
class WordGuide:
    """Guides a search over byte pieces."""

    model: WordModel
    pieces: Sequence[bytes]
    familiar: Collection[str] = ()
    """Folded words already confirmed in this conversation, which are likely to come again."""

    def start(self) -> _Progress:
        return _Progress(self.model.start(), b"", 0.0)

    def step(self, state: _Progress, token: int) -> tuple[_Progress, float]:
        model, history = self.model, state.history
        ends = token >= len(self.pieces)
        # A piece may stop inside a letter; the escapes carry those bytes over to the next step.
        text = (state.unfinished + (b" " if ends else self.pieces[token])).decode(errors="surrogateescape")
        whole = text.rstrip("".join(character for character in text[-3:] if "\udc80" <= character <= "\udcff"))
        *finished, unfinished = split_words(whole)
        gained = 0.0
        for word in filter(None, map(model.fold, finished)):
            history, score = model.word(history, word)
            gained += self._credit(word, max(score, _FAMILIAR_LOG_PROB) if word in self.familiar else score)
        if ends:
            gained += model.weight * model.word(history, END)[1]
        start = model.fold(unfinished)
        advanced = self._credit(start, self._look_ahead(start)) if start else 0.0
        carried = (unfinished + text[len(whole) :]).encode(errors="surrogateescape")
        return _Progress(history, carried, advanced), gained + advanced - state.advanced

    def _look_ahead(self, start: str) -> float:
        score = self.model.look_ahead(start)
        if score < _FAMILIAR_LOG_PROB and any(word.startswith(start) for word in self.familiar):
            return _FAMILIAR_LOG_PROB
        return score

    def _credit(self, word: str, log_prob: float) -> float:
        # Without the bonus, leaving words out would always pay.
        return self.model.weight * log_prob + self.model.letter_bonus * len(word)

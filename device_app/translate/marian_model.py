"""A converted Marian model, from pieces to pieces."""

import functools
from pathlib import Path

import msgspec
import numpy as np

from device_app.errors import PackError, require_model_format
from device_app.neural.prefix_tree import PrefixTree
from device_app.neural.search import Search
from device_app.neural.transformer import Floats, Tokens, Transformer
from device_app.translate.pieces import Pieces
from device_app.translate.word_table import WordTable

SETTINGS_FILE = "translator.json"
FORMAT = 3
_FORBIDDEN = -1e4


class Side(msgspec.Struct):
    """What a model that we trained has seen of one language."""

    pieces: list[int]
    known: WordTable
    """The words that it has read, with no text."""
    meanings: WordTable
    """Their likely translations, with spaces between."""
    spellings: WordTable
    """How a folded word or mark is usually written, where that differs."""
    space: str = " "
    calibration: dict[str, float] = {}
    """For translations out of this language: the weight of each piece of evidence, and the `intercept`."""


class _Versioned(msgspec.Struct):
    format: int


class Settings(_Versioned):
    start: int
    end: int
    max_tokens: int
    sides: dict[str, Side] = {}
    """Empty for an imported model, which reads and writes ordinary text in one direction."""
    prefix: str = ""
    """The piece that an imported model needs first to choose its target language."""


class MarianModel:
    def __init__(self, folder: Path) -> None:
        try:
            content = (folder / SETTINGS_FILE).read_bytes()
            require_model_format(folder, msgspec.json.decode(content, type=_Versioned).format, FORMAT)
            self.settings = msgspec.json.decode(content, type=Settings, dec_hook=_word_table)
            self.pieces = Pieces(folder)
        except (OSError, RuntimeError, ValueError, msgspec.DecodeError) as error:
            raise PackError(f"The model {folder} is missing or damaged: run `dragoman setup` again.") from error
        self._transformer = Transformer(folder)
        self._biases = {code: self._bias(side.pieces) for code, side in self.settings.sides.items()}
        self._any_language = self._bias(slice(None))

    def search(self, source: Tokens, target_language: str) -> Search:
        """`source` has no end token, and fewer than `settings.max_tokens`."""
        tokens = np.array([*source, self.settings.end], np.int64)
        memory = self._transformer.encode(tokens=tokens, positions=np.arange(len(tokens), dtype=np.int64))
        tree = PrefixTree(self._transformer, memory, self._biases.get(target_language, self._any_language))
        return Search(
            tree, (self.settings.start,), self.settings.end, min(3 * len(tokens) + 6, self.settings.max_tokens)
        )

    def _bias(self, allowed: list[int] | slice) -> Floats:
        bias = np.full(self._transformer.vocabulary_size, _FORBIDDEN, np.float32)
        bias[allowed] = 0
        bias[[self.settings.start, self.pieces.unknown]] = _FORBIDDEN
        return bias


def _word_table(_: type, blocks: object) -> WordTable:
    return WordTable(msgspec.convert(blocks, list[str]))


@functools.lru_cache(maxsize=2)
def open_model(folder: Path) -> MarianModel:
    """One model of ours serves both directions, and is loaded once."""
    return MarianModel(folder)

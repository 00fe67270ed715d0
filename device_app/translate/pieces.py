"""A Marian model's SentencePiece vocabulary, in opus-mt's layout."""

import json
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from sentencepiece import SentencePieceProcessor

from device_app.neural.transformer import Tokens

SOURCE_FILE, IDS_FILE = "source.spm", "vocab.json"
WORD_START = "▁"
END, UNKNOWN, START = 0, 1, 2
"""In a model that we train."""
MAX_POSITIONS = 256
"""The most pieces that such a model reads or writes."""
PLACEHOLDERS = tuple(f"⟦{index}⟧" for index in range(1, 5))
"""Stand-ins, which our models copy, for what must arrive intact."""


def language_piece(language: str) -> str:
    """Put first in the source, it names the language to translate into."""
    return f">>{language}<<"


class Pieces:
    """Our own models have only the source file, which serves both languages and numbers the pieces itself."""

    def __init__(self, folder: Path) -> None:
        self._source = SentencePieceProcessor(model_proto=(folder / SOURCE_FILE).read_bytes())
        if (folder / IDS_FILE).exists():
            self.ids: dict[str, int] = json.loads((folder / IDS_FILE).read_bytes())
        else:
            self.ids = {piece: id_ for id_, piece in enumerate(self._source.id_to_piece([*range(len(self._source))]))}
        self._pieces = {id_: piece for piece, id_ in self.ids.items()}
        self.unknown = self.ids["<unk>"]

    def encode(self, text: str) -> Tokens:
        return tuple(self.ids.get(piece, self.unknown) for piece in self._source.encode(text, out_type=str))

    def by_word(self, tokens: Tokens) -> list[Tokens]:
        starts = [place for place, token in enumerate(tokens) if not place or self._pieces[token][0] == WORD_START]
        return [tokens[start:end] for start, end in pairwise([*starts, len(tokens)])]

    def decode(self, tokens: Sequence[int]) -> str:
        return "".join(self._pieces[token] for token in tokens).replace(WORD_START, " ").strip()

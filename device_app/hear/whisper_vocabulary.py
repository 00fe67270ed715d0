"""Whisper's tokens, cut down to those that one language needs."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import tiktoken

from device_app.errors import PackError
from device_app.neural.transformer import Floats, Tokens

VOCABULARY_FILE = "vocabulary.json"

_WORD_PATTERN = r"""'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"""
# No brackets or notes: with them Whisper describes sounds, as in "[music]".
_IN_EVERY_LANGUAGE = r"0-9 .,?!:%\-"
_ENGLISH_ALPHABET = "A-Za-z'$"
_TIMESTAMP = re.compile(r"<\|\d+\.\d+\|>")
_LANGUAGE = re.compile(r"<\|[a-z]{2,3}\|>")
_OFF_ALPHABET_BIAS = -30.0


class Vocabulary:
    def __init__(self, folder: Path) -> None:
        stored = json.loads((folder / VOCABULARY_FILE).read_bytes())
        self.pieces: list[bytes] = [piece.encode("latin-1") for piece in stored["pieces"]]
        self.specials: dict[str, int] = {
            name: len(self.pieces) + index for index, name in enumerate(stored["specials"])
        }
        self.end = self.specials["<|endoftext|>"]
        self.no_speech = self.specials.get("<|nospeech|>") or self.specials["<|nocaptions|>"]
        self.languages = {name[2:-2]: id_ for name, id_ in self.specials.items() if _LANGUAGE.fullmatch(name)}
        self.token_bias = self._bias_against(stored["off_alphabet"])
        self.english_bias = self._bias_against(stored["off_english"]) if "off_english" in stored else None
        """In place of `token_bias`, for Whisper's own translation. None if the English tokens were left out."""

    def _bias_against(self, tokens: list[int]) -> Floats:
        bias = np.zeros(len(self.pieces) + len(self.specials), np.float32)
        bias[tokens] = _OFF_ALPHABET_BIAS
        return bias

    @cached_property
    def _encoding(self) -> tiktoken.Encoding:
        ranks = {piece: rank for rank, piece in enumerate(self.pieces)}
        return tiktoken.Encoding("whisper", pat_str=_WORD_PATTERN, mergeable_ranks=ranks, special_tokens={})

    def load(self) -> None:
        self._encoding  # noqa: B018

    def unload(self) -> None:
        vars(self).pop("_encoding", None)

    def prompt(self, language: str, task: str = "transcribe") -> Tokens:
        if language not in self.languages:
            raise PackError(
                f"Whisper has no language '{language}': name a related one, of {', '.join(self.languages)}."
            )
        return tuple(self.specials[f"<|{name}|>"] for name in ("startoftranscript", language, task, "notimestamps"))

    def encode(self, text: str, spaced: bool = True) -> Tokens:
        """Whisper begins with a space, except in a script that has none."""
        return tuple(self._encoding.encode_ordinary(" " * spaced + text.strip()))

    def decode(self, tokens: Sequence[int]) -> str:
        text = b"".join(self.pieces[token] for token in tokens if token < len(self.pieces))
        return text.decode(errors="ignore").strip()


def write_vocabulary(source: Path, target: Path, alphabet: str, translates: bool = False) -> list[int]:
    """Keeps the tokens that can be part of a text in `alphabet`, a regex class body. Returns their original ids."""
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    specials = {
        token["content"]: token["id"] for token in tokenizer["added_tokens"] if not _TIMESTAMP.match(token["content"])
    }
    pieces = _as_bytes({piece: id_ for piece, id_ in tokenizer["model"]["vocab"].items() if piece not in specials})
    alphabets = {"off_alphabet": alphabet} | ({"off_english": _ENGLISH_ALPHABET} if translates else {})
    fitting = {name: _alphabet_pattern(letters + _IN_EVERY_LANGUAGE).fullmatch for name, letters in alphabets.items()}
    # Every single byte stays, so that any text can still be scored.
    kept = sorted(
        id_
        for id_, piece in pieces.items()
        if len(piece) == 1 or (piece and any(fits(piece) for fits in fitting.values()))
    )
    stored = {
        "pieces": [pieces[id_].decode("latin-1") for id_ in kept],
        "specials": list(specials),
        **{name: [index for index, id_ in enumerate(kept) if not fits(pieces[id_])] for name, fits in fitting.items()},
    }
    (target / VOCABULARY_FILE).write_text(json.dumps(stored), encoding="ascii")
    return [*kept, *specials.values()]


def _as_bytes(vocabulary: Mapping[str, int]) -> dict[int, bytes]:
    """Undoes the tokenizer file's spelling, in which each unprintable byte is moved past U+00FF."""
    moved = [byte for byte in range(256) if byte <= 0x20 or 0x7F <= byte <= 0xA0 or byte == 0xAD]
    back = {256 + index: byte for index, byte in enumerate(moved)}
    return {id_: piece.translate(back).encode("latin-1") for piece, id_ in vocabulary.items()}


def _alphabet_pattern(alphabet: str) -> re.Pattern[bytes]:
    """Matches any run of bytes from a UTF-8 text in the alphabet, even one that starts or ends inside a letter."""
    everything = "".join(map(chr, [*range(0xD800), *range(0xE000, 0x10000)]))
    last_bytes: dict[bytes, bytes] = {}
    for letter in re.findall(f"[{alphabet}]", everything):
        encoded = letter.encode()
        last_bytes[encoded[:-1]] = last_bytes.get(encoded[:-1], b"") + encoded[-1:]
    whole = b"|".join(re.escape(start) + b"[" + re.escape(last) + b"]" for start, last in last_bytes.items())
    starts = {start[:length] for start in last_bytes for length in range(1, len(start) + 1)}
    if not starts:
        return re.compile(b"(?:%b)+" % whole)
    return re.compile(b"[\x80-\xbf]{0,2}(?:%b)*(?:%b)?" % (whole, b"|".join(map(re.escape, starts))))

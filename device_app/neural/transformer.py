"""Runs a converted encoder and decoder."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnxruntime import InferenceSession

from device_app.errors import PackError
from device_app.memory import release_free_memory
from device_app.neural.embeddings import read_embeddings
from device_app.neural.session import open_session

ENCODER_FILE = "encoder.onnx"
DECODER_FILE = "decoder.onnx"
PADDING_STRIDE = 8
KEY_AXIS, VALUE_AXIS = 2, 1
"""Where the positions lie."""

Tokens = tuple[int, ...]
Floats = NDArray[np.float32]
Memory = Mapping[str, Floats]

_MOST_DEAD_ENDS = 64
_HIDDEN = np.float32(-1e9)


def position_axis(name: str) -> int:
    return KEY_AXIS if "keys" in name else VALUE_AXIS


class Transformer:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._memory_names = [output.name for output in self._encoder.get_outputs()]
        shapes = {entry.name: entry.shape for entry in self._decoder.get_inputs()}
        self.vocabulary_size: int = shapes["token_bias"][0]
        self._embedded_width: int | None = shapes["embedded"][1] if "embedded" in shapes else None
        self.empty_past: Memory = {
            name: np.zeros([0 if size == "past" else size for size in shape], np.float32)
            for name, shape in shapes.items()
            if name.startswith("past")
        }
        self._outputs = ["log_probs", *(name.replace("past", "new") for name in self.empty_past)]

    @cached_property
    def _encoder(self) -> InferenceSession:
        return open_session(self._folder / ENCODER_FILE)

    @cached_property
    def _decoder(self) -> InferenceSession:
        return open_session(self._folder / DECODER_FILE)

    def load(self) -> None:
        self._encoder, self._decoder  # noqa: B018

    def unload(self) -> None:
        """Frees the weights, until they are next needed."""
        if [vars(self).pop(name) for name in ("_encoder", "_decoder") if name in vars(self)]:
            release_free_memory()

    def encode(self, **inputs: NDArray[Any]) -> Memory:
        return dict(zip(self._memory_names, self._encoder.run(self._memory_names, inputs), strict=True))

    def decode(self, tokens: Sequence[int], **inputs: NDArray[Any]) -> tuple[Floats, Memory]:
        """Also gives the new tokens' keys and values, by the part of the past that they belong to."""
        log_probs, *new = self._decoder.run(self._outputs, inputs | self._token_input(tokens))
        return log_probs, dict(zip(self.empty_past, new, strict=True))

    def _token_input(self, tokens: Sequence[int]) -> dict[str, NDArray[Any]]:
        if self._embedded_width is None:
            return {"tokens": np.array(tokens, np.int64)}
        try:
            return {"embedded": read_embeddings(self._folder, tokens, self._embedded_width)}
        except (OSError, ValueError) as error:
            raise PackError(f"The model {self._folder} is missing or damaged: run `dragoman setup` again.") from error


class PrefixTree:
    """What the decoder expects after each prefix, for one encoded input.

    All prefixes lie in one flat cache, where a mask lets each token see only its own ancestors. So any set of
    sentences is scored in a single run, nothing is computed twice, and a beam never has to reorder the cache.
    """

    def __init__(self, model: Transformer, memory: Memory, token_bias: Floats) -> None:
        self._model = model
        self._fixed_inputs = {**memory, "token_bias": token_bias}
        self._past = dict(model.empty_past)
        self._lineage: dict[Tokens, list[int]] = {(): []}
        self._log_probs: dict[Tokens, Floats] = {}

    def restarted(self, token_bias: Floats) -> "PrefixTree":
        """An empty tree for the same input."""
        return PrefixTree(self._model, self._fixed_inputs, token_bias)

    def __contains__(self, prefix: Tokens) -> bool:
        return prefix in self._log_probs

    def __getitem__(self, prefix: Tokens) -> Floats:
        """The log-probability of each token that could come next."""
        if prefix not in self._log_probs:
            self.grow([prefix])
        return self._log_probs[prefix]

    def grow(self, prefixes: Sequence[Tokens]) -> None:
        """Works out, in one run, whatever is not yet known of these prefixes and of their own prefixes."""
        new: list[Tokens] = []
        for prefix in prefixes:
            known = len(prefix)
            while prefix[:known] not in self._lineage:
                known -= 1
            for length in range(known + 1, len(prefix) + 1):
                self._lineage[prefix[:length]] = [*self._lineage[prefix[: length - 1]], len(self._lineage) - 1]
                new.append(prefix[:length])
        if not new:
            return
        mask = np.full((len(new), len(self._lineage) - 1), _HIDDEN)
        for row, prefix in zip(mask, new, strict=True):
            row[self._lineage[prefix]] = 0
        positions = np.array([len(prefix) - 1 for prefix in new], np.int64)
        log_probs, added = self._model.decode(
            [prefix[-1] for prefix in new], positions=positions, mask=mask, **self._past, **self._fixed_inputs
        )
        # One part at a time, so that the past is never held twice.
        for name, part in added.items():
            self._past[name] = np.concatenate((self._past[name], part), position_axis(name))
        self._log_probs.update(zip(new, log_probs, strict=True))

    def prune(self, prefixes: Sequence[Tokens]) -> None:
        """Forgets every other branch once they are many: a long beam would fill memory with its dead ends."""
        kept = sorted({slot for prefix in prefixes for slot in self._lineage[prefix]})
        if len(self._lineage) - len(kept) < _MOST_DEAD_ENDS:
            return
        moved = {slot: place for place, slot in enumerate(kept)}
        self._lineage = {
            prefix: [moved[slot] for slot in slots]
            for prefix, slots in self._lineage.items()
            if not slots or slots[-1] in moved
        }
        self._log_probs = {prefix: row for prefix, row in self._log_probs.items() if prefix in self._lineage}
        for name, past in self._past.items():
            self._past[name] = past.take(kept, position_axis(name))

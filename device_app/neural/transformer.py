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

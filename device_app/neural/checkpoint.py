"""Reads a Hugging Face checkpoint of Whisper or Marian, without PyTorch."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file

from device_app.errors import PackError
from device_app.neural.graph import Array

_FAMILIES = ("whisper", "marian")


class Checkpoint:
    """Tensors are read one at a time, so converting a model takes far less memory than the model's size."""

    def __init__(self, folder: Path, delta: Path | None = None) -> None:
        """`delta` holds low-rank changes, `<weight>.up` times `<weight>.down`, that are added to the weights."""
        self._path = folder / "model.safetensors"
        try:
            self.config: dict[str, Any] = json.loads((folder / "config.json").read_bytes())
            with safe_open(self._path, "numpy") as tensors:
                self._names = {name.removeprefix("model."): name for name in tensors.keys()}  # noqa: SIM118
            self._delta = load_file(delta) if delta else {}
        except (OSError, ValueError, SafetensorError) as error:
            raise PackError(f"{folder} needs a whole config.json and model.safetensors: {error}") from error
        if self.config.get("model_type") not in _FAMILIES:
            raise PackError(f"{folder} holds a '{self.config.get('model_type')}' model, not Whisper or Marian.")
        self.is_whisper = self.config["model_type"] == "whisper"
        self.width: int = self.config["d_model"]

    def get(self, name: str) -> Array | None:
        return self[name] if name in self._names else None

    def __getitem__(self, name: str) -> Array:
        if name not in self._names:
            raise PackError(f"{self._path} lacks the tensor {name}.")
        with safe_open(self._path, "numpy") as tensors:
            tensor = np.asarray(tensors.get_tensor(self._names[name]), np.float32)
        if f"{name}.up" not in self._delta:
            return tensor
        change: Array = self._delta[f"{name}.up"].astype(np.float32) @ self._delta[f"{name}.down"].astype(np.float32)
        if change.shape != tensor.shape:
            raise PackError(f"The adaptation was made for another size of model than {self._path}.")
        return tensor + change

    def token_table(self, stack: str) -> tuple[str, Array]:
        """The embeddings of the encoder or decoder, and a name that is the same wherever they are shared."""
        shared = not self.is_whisper and self.config.get("share_encoder_decoder_embeddings", True)
        # A checkpoint keeps only one of a group of tied tensors, under any of their names.
        tied = ["shared.weight", "encoder.embed_tokens.weight"] if shared else []
        names = [*tied, *(["decoder.embed_tokens.weight"] if shared else []), f"{stack}.embed_tokens.weight"]
        name = next((name for name in names if name in self._names), "lm_head.weight")
        return name, self[name]

    def position_table(self, stack: str) -> Array:
        if self.is_whisper:
            return self[f"{stack}.embed_positions.weight"]
        rates = 10_000.0 ** (-np.arange(0, self.width, 2) / self.width)
        angles = np.arange(self.config["max_position_embeddings"])[:, None] * rates
        return np.concatenate([np.sin(angles), np.cos(angles)], axis=1).astype(np.float32)

"""Whisper in PyTorch as the device runs it, on a short window with cached padding, plus trainable low-rank changes.

transformers' own Whisper insists on the 30-second window, which costs ten times as much for each clip.
"""

import math
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from device_app.neural.checkpoint import Checkpoint
from device_app.neural.convert import Padding
from device_app.neural.transformer import PADDING_STRIDE
from dragoman_build.torch_support import best_device, fast_dtype

_RANK = 8
_CHANGE_SCALE = 2.0
_DROPOUT = 0.05
# The lowest layers deal with voices and microphones, and a few speakers would teach them the wrong lesson.
_FROZEN_ENCODER_SHARE = 1 / 3
_PROJECTIONS = ("q_proj", "k_proj", "v_proj", "out_proj")


class AdaptableWhisper(torch.nn.Module):
    def __init__(self, checkpoint: Checkpoint, padding: Padding, vocabulary: Sequence[int]) -> None:
        super().__init__()
        self._checkpoint = checkpoint
        self._device = device = best_device()
        self._dtype = fast_dtype()
        self._tensors: dict[str, Tensor | None] = {}
        self._heads: int = checkpoint.config["encoder_attention_heads"]
        self._padding = {
            name: torch.tensor(array.swapaxes(1, 2) if name.endswith("keys") else array).to(device, self._dtype)
            for name, array in padding.items()
        }
        self._table = torch.tensor(checkpoint.token_table("decoder")[1][list(vocabulary)]).to(device)
        self._encoder = [f"encoder.layers.{index}" for index in range(checkpoint.config["encoder_layers"])]
        self._decoder = [f"decoder.layers.{index}" for index in range(checkpoint.config["decoder_layers"])]
        self.changes: dict[str, torch.nn.Parameter] = {}
        for layer in self._encoder[round(len(self._encoder) * _FROZEN_ENCODER_SHARE) :] + self._decoder:
            attentions = ["self_attn", "encoder_attn"] if layer in self._decoder else ["self_attn"]
            for part in ["fc1", "fc2", *(f"{attention}.{name}" for attention in attentions for name in _PROJECTIONS)]:
                name = f"{layer}.{part}.weight"
                outputs, inputs = checkpoint[name].shape
                self.changes[f"{name}.down"] = torch.nn.Parameter(
                    torch.randn(_RANK, inputs, device=device) / math.sqrt(inputs)
                )
                self.changes[f"{name}.up"] = torch.nn.Parameter(torch.zeros(outputs, _RANK, device=device))
        self.trained = torch.nn.ParameterList(self.changes.values())

    def delta(self) -> dict[str, Tensor]:
        """The changes in the form that `Checkpoint` adds to the weights."""
        scaled = {name: value * (_CHANGE_SCALE if name.endswith(".up") else 1) for name, value in self.changes.items()}
        return {name: value.detach().half().cpu() for name, value in scaled.items()}

    def logits(self, mel: Tensor, tokens: Tensor) -> Tensor:
        memory = self._encode(mel.to(self._device, self._dtype))
        rows = self._table[tokens] + self._tensor("decoder.embed_positions.weight")[: tokens.shape[1]]
        for layer in self._decoder:
            normed = self._norm(f"{layer}.self_attn_layer_norm", rows)
            rows = rows + self._attend(f"{layer}.self_attn", normed, normed)
            rows = rows + self._attend(
                f"{layer}.encoder_attn", self._norm(f"{layer}.encoder_attn_layer_norm", rows), memory
            )
            rows = rows + self._feed_forward(layer, rows)
        return functional.linear(self._norm("decoder.layer_norm", rows).float(), self._table)

    def _encode(self, rows: Tensor) -> Tensor:
        for name, stride in ("encoder.conv1", 1), ("encoder.conv2", 2):
            rows = functional.gelu(functional.conv1d(rows, *self._weight_and_bias(name), stride=stride, padding=1))
        rows = (rows.transpose(1, 2) + self._tensor("encoder.embed_positions.weight")[: rows.shape[2]]).contiguous()
        for layer in self._encoder:
            normed = self._norm(f"{layer}.self_attn_layer_norm", rows)
            rows = rows + self._attend(f"{layer}.self_attn", normed, normed)
            rows = rows + self._feed_forward(layer, rows)
        return self._norm("encoder.layer_norm", rows)

    def _attend(self, attention: str, rows: Tensor, memory: Tensor) -> Tensor:
        queries, keys, values = (
            torch.unflatten(self._linear(f"{attention}.{name}", source), 2, (self._heads, -1)).transpose(1, 2)
            for name, source in (("q_proj", rows), ("k_proj", memory), ("v_proj", memory))
        )
        bias = None
        if f"{attention}.keys" in self._padding:
            real = memory.shape[1]
            first = math.ceil(real / PADDING_STRIDE)
            keys, values = (
                torch.cat([own, self._padding[f"{attention}.{name}"][:, first:].expand(len(own), -1, -1, -1)], dim=2)
                for name, own in (("keys", keys), ("values", values))
            )
            bias = keys.new_zeros(1, keys.shape[2])
            bias[:, real:] = math.log(PADDING_STRIDE)
        mixed = functional.scaled_dot_product_attention(queries, keys, values, bias, is_causal=bias is None)
        return self._linear(f"{attention}.out_proj", mixed.transpose(1, 2).flatten(2))

    def _feed_forward(self, layer: str, rows: Tensor) -> Tensor:
        hidden = functional.gelu(self._linear(f"{layer}.fc1", self._norm(f"{layer}.final_layer_norm", rows)))
        return self._linear(f"{layer}.fc2", hidden)

    def _linear(self, name: str, rows: Tensor) -> Tensor:
        result = functional.linear(rows, *self._weight_and_bias(name))
        if f"{name}.weight.up" not in self.changes:
            return result
        low = functional.dropout(
            functional.linear(rows, self.changes[f"{name}.weight.down"].to(rows)), _DROPOUT, self.training
        )
        up = self.changes[f"{name}.weight.up"].to(rows)
        return torch.addmm(result.flatten(0, 1), low.flatten(0, 1), up.T, alpha=_CHANGE_SCALE).view_as(result)

    def _norm(self, name: str, rows: Tensor) -> Tensor:
        return functional.layer_norm(rows.to(self._dtype), rows.shape[-1:], *self._weight_and_bias(name))

    def _weight_and_bias(self, name: str) -> tuple[Tensor, Tensor | None]:
        return self._tensor(f"{name}.weight"), self._optional(f"{name}.bias")

    def _tensor(self, name: str) -> Tensor:
        tensor = self._optional(name)
        if tensor is None:
            raise KeyError(name)
        return tensor

    def _optional(self, name: str) -> Tensor | None:
        if name not in self._tensors:
            array = self._checkpoint.get(name)
            self._tensors[name] = None if array is None else torch.tensor(array).to(self._device, self._dtype)
        return self._tensors[name]

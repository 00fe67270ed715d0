"""Converts a Whisper or Marian checkpoint to an int8 encoder and decoder."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from onnx import TensorProto

from device_app.neural.checkpoint import Checkpoint
from device_app.neural.embeddings import write_embeddings
from device_app.neural.graph import WEIGHTS_FILE, Array, Graph, WeightFile
from device_app.neural.layers import KeysAndValues, Layers
from device_app.neural.transformer import DECODER_FILE, ENCODER_FILE, KEY_AXIS, PADDING_STRIDE, VALUE_AXIS

Padding = Mapping[str, Array]
"""Keys and values that stand in for Whisper's padding, at every `PADDING_STRIDE`th position, by probe output."""


class Converter:
    def __init__(self, checkpoint: Checkpoint, folder: Path, weights: WeightFile) -> None:
        self._checkpoint = checkpoint
        self._folder = folder
        self._weights = weights

    def write_encoder(self, padding: Padding | None = None) -> None:
        """Its outputs are what the decoder attends to: each layer's keys and values, and a bias for each position."""
        encoder = _Encoder(Graph(self._weights), self._checkpoint, padding)
        encoder.graph.save(self._folder / ENCODER_FILE, encoder.memory)

    def write_probe(self) -> None:
        """An encoder that shows every attention's keys and values, from which the padding is averaged."""
        encoder = _Encoder(Graph(self._weights), self._checkpoint, None)
        encoder.graph.save(self._folder / ENCODER_FILE, encoder.probes)

    def write_decoder(self, vocabulary: Sequence[int] | None = None) -> None:
        """Scores any number of new tokens in one run. `vocabulary` keeps only those tokens, renumbered in order."""
        graph, checkpoint = Graph(self._weights), self._checkpoint
        layers = Layers(graph, checkpoint, "decoder")
        name, table = checkpoint.token_table("decoder")
        kept = slice(None) if vocabulary is None else list(vocabulary)
        table = table[kept]
        positions = graph.input("positions", np.int64, ["new"])
        graph.input("mask", np.float32, ["new", "all"])
        graph.input("memory_bias", np.float32, ["memory"])
        if checkpoint.is_whisper:
            write_embeddings(self._folder, table)
            rows = layers.place(graph.input("embedded", np.float32, ["new", checkpoint.width]), positions)
        else:
            rows = layers.embed(graph.input("tokens", np.int64, ["new"]), positions, name, table)
        added: dict[str, str] = {}
        for index, layer in enumerate(layers.names):
            rows, new = _decoder_layer(layers, layer, index, rows)
            added |= dict(zip(_pair_names("new", index), new, strict=True))
        bias = checkpoint.get("final_logits_bias")
        logits = graph.linear_for_few_rows(name, layers.finish(rows), table, None if bias is None else bias[0, kept])
        logits = graph.op("Add", logits, graph.input("token_bias", np.float32, [len(table)]))
        graph.save(self._folder / DECODER_FILE, {"log_probs": graph.op("LogSoftmax", logits, axis=-1), **added})


@contextmanager
def converting(checkpoint: Checkpoint, target: Path) -> Iterator[Converter]:
    target.mkdir(parents=True, exist_ok=True)
    with (target / WEIGHTS_FILE).open("wb") as file:
        yield Converter(checkpoint, target, WeightFile(file))


def _pair_names(kind: str, index: int) -> KeysAndValues:
    return f"{kind}_keys_{index}", f"{kind}_values_{index}"


def _decoder_layer(layers: Layers, layer: str, index: int, rows: str) -> tuple[str, KeysAndValues]:
    def inputs(kind: str) -> KeysAndValues:
        keys, values = _pair_names(kind, index)
        layers.graph.input(keys, np.float32, [layers.heads, layers.head_size, kind])
        layers.graph.input(values, np.float32, [layers.heads, kind, layers.head_size])
        return keys, values

    new = past = inputs("past")

    def attend_to_self(rows: str) -> str:
        nonlocal new
        new = layers.keys_and_values(f"{layer}.self_attn", rows)
        return layers.attend(f"{layer}.self_attn", rows, layers.concatenate(past, new), "mask")

    def attend_to_memory(rows: str) -> str:
        return layers.attend(f"{layer}.encoder_attn", rows, inputs("memory"), "memory_bias")

    rows = layers.residual(rows, f"{layer}.self_attn_layer_norm", attend_to_self)
    rows = layers.residual(rows, f"{layer}.encoder_attn_layer_norm", attend_to_memory)
    return layers.feed_forward(layer, rows), new


class _Encoder:
    def __init__(self, graph: Graph, checkpoint: Checkpoint, padding: Padding | None) -> None:
        self.graph = graph
        self._checkpoint = checkpoint
        self._padding = padding
        self._layers = Layers(graph, checkpoint, "encoder")
        self.probes: dict[str, str] = {}
        rows = self._embed_sound() if checkpoint.is_whisper else self._embed_text()
        self._length = graph.op("Shape", rows, end=1)
        rounded_up = graph.op("Add", self._length, graph.ints(PADDING_STRIDE - 1))
        self._first_cached = graph.op("Div", rounded_up, graph.ints(PADDING_STRIDE))
        self._bias = self._position_bias()
        for layer in self._layers.names:
            rows = self._layer(layer, rows)
        rows = self._layers.finish(rows)
        self.memory = {"memory_bias": self._bias}
        for index in range(checkpoint.config["decoder_layers"]):
            memory = self._keys_and_values(f"decoder.layers.{index}.encoder_attn", rows)
            self.memory |= dict(zip(_pair_names("memory", index), memory, strict=True))

    def _embed_text(self) -> str:
        tokens = self.graph.input("tokens", np.int64, ["length"])
        positions = self.graph.input("positions", np.int64, ["length"])
        return self._layers.embed(tokens, positions, *self._checkpoint.token_table("encoder"))

    def _embed_sound(self) -> str:
        graph, checkpoint = self.graph, self._checkpoint
        rows = graph.input("mel", np.float32, [1, checkpoint.config["num_mel_bins"], "frames"])
        first = [graph.constant(part, checkpoint[part]) for part in ("encoder.conv1.weight", "encoder.conv1.bias")]
        rows = graph.op("Gelu", graph.op("Conv", rows, *first, pads=(1, 1)))
        second = checkpoint["encoder.conv2.weight"], checkpoint["encoder.conv2.bias"]
        rows = graph.op("Gelu", graph.convolution("encoder.conv2", rows, *second, pads=(1, 1), stride=2))
        rows = graph.op("Transpose", graph.op("Squeeze", rows, graph.ints(0)))
        positions = graph.op("Slice", self._layers.position_table(), graph.ints(0), graph.op("Shape", rows, end=1))
        return graph.op("Add", rows, positions)

    def _position_bias(self) -> str:
        graph = self.graph
        real = graph.op("ConstantOfShape", self._length)
        if self._padding is None:
            return real
        # A cached position stands for a stride of them, so it gets that many times the attention.
        count = len(range(0, self._checkpoint.config["max_source_positions"], PADDING_STRIDE))
        cached = np.full(count, math.log(PADDING_STRIDE), np.float32)
        return graph.op("Concat", real, self._cached_tail("padding_bias", cached, 0), axis=0)

    def _cached_tail(self, name: str, array: Array, axis: int) -> str:
        graph = self.graph
        ends = graph.ints(array.shape[axis])
        tail = graph.op("Slice", graph.constant(f"{name}.padding", array), self._first_cached, ends, graph.ints(axis))
        return graph.op("Cast", tail, to=TensorProto.FLOAT)

    def _keys_and_values(self, attention: str, rows: str) -> KeysAndValues:
        real = self._layers.keys_and_values(attention, rows)
        names = f"{attention}.keys", f"{attention}.values"
        self.probes |= dict(zip(names, real, strict=True))
        if self._padding is None:
            return real
        keys = self._cached_tail(names[0], self._padding[names[0]], KEY_AXIS)
        return self._layers.concatenate(real, (keys, self._cached_tail(names[1], self._padding[names[1]], VALUE_AXIS)))

    def _layer(self, layer: str, rows: str) -> str:
        def attend(rows: str) -> str:
            attention = f"{layer}.self_attn"
            bias = self._bias if self._padding else None
            return self._layers.attend(attention, rows, self._keys_and_values(attention, rows), bias)

        return self._layers.feed_forward(layer, self._layers.residual(rows, f"{layer}.self_attn_layer_norm", attend))

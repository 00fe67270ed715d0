"""The parts of a Transformer layer, as ONNX nodes. Activations are (position, width), with no batch axis."""

from collections.abc import Callable

import numpy as np

from device_app.errors import PackError
from device_app.neural.checkpoint import Checkpoint
from device_app.neural.graph import Array, Graph
from device_app.neural.transformer import KEY_AXIS, VALUE_AXIS

KeysAndValues = tuple[str, str]
"""Keys are (head, size, position) and values (head, position, size), ready to be multiplied."""


class Layers:
    """Builds one stack, `encoder` or `decoder`. Whisper normalizes before each block and Marian after it."""

    def __init__(self, graph: Graph, checkpoint: Checkpoint, stack: str) -> None:
        self.graph = graph
        self._checkpoint = checkpoint
        self._stack = stack
        self.names = [f"{stack}.layers.{index}" for index in range(checkpoint.config[f"{stack}_layers"])]
        self.heads: int = checkpoint.config[f"{stack}_attention_heads"]
        self.head_size = checkpoint.width // self.heads
        # Whisper's encoder sees hundreds of rows; everything else sees a few dozen at most.
        many_rows = checkpoint.is_whisper and stack == "encoder"
        self._product = graph.linear_for_many_rows if many_rows else graph.linear_for_few_rows

    def embed(self, tokens: str, positions: str, name: str, table: Array) -> str:
        return self.place(self.graph.embedding(name, tokens, table), positions)

    def place(self, rows: str, positions: str) -> str:
        """Tells embedded tokens where they stand."""
        graph, width = self.graph, self._checkpoint.width
        if self._checkpoint.config.get("scale_embedding"):
            rows = graph.op("Mul", rows, graph.constant("embed_scale", np.array(width**0.5, np.float32)))
        return graph.op("Add", rows, graph.op("Gather", self.position_table(), positions))

    def position_table(self) -> str:
        name = f"{self._stack}.positions" if self._checkpoint.is_whisper else "shared.positions"
        return self.graph.constant(name, self._checkpoint.position_table(self._stack))

    def residual(self, rows: str, norm: str, block: Callable[[str], str]) -> str:
        if self._checkpoint.is_whisper:
            return self.graph.op("Add", rows, block(self._norm(norm, rows)))
        return self._norm(norm, self.graph.op("Add", rows, block(rows)))

    def finish(self, rows: str) -> str:
        return self._norm(f"{self._stack}.layer_norm", rows) if self._checkpoint.is_whisper else rows

    def keys_and_values(self, attention: str, rows: str) -> KeysAndValues:
        heads = self._checkpoint.config[f"{attention.partition('.')[0]}_attention_heads"]
        keys = self._split(self._linear(f"{attention}.k_proj", rows), heads, (1, 2, 0))
        return keys, self._split(self._linear(f"{attention}.v_proj", rows), heads, (1, 0, 2))

    def concatenate(self, first: KeysAndValues, second: KeysAndValues) -> KeysAndValues:
        keys = self.graph.op("Concat", first[0], second[0], axis=KEY_AXIS)
        return keys, self.graph.op("Concat", first[1], second[1], axis=VALUE_AXIS)

    def attend(self, attention: str, rows: str, memory: KeysAndValues, bias: str | None) -> str:
        graph = self.graph
        queries = self._split(self._linear(f"{attention}.q_proj", rows, self.head_size**-0.5), self.heads, (1, 0, 2))
        logits = graph.op("MatMul", queries, memory[0])
        weights = graph.op("Softmax", graph.op("Add", logits, bias) if bias else logits, axis=-1)
        mixed = graph.op("Transpose", graph.op("MatMul", weights, memory[1]), perm=(1, 0, 2))
        return self._linear(f"{attention}.out_proj", graph.op("Reshape", mixed, graph.ints(-1, self._checkpoint.width)))

    def feed_forward(self, layer: str, rows: str) -> str:
        def block(rows: str) -> str:
            return self._linear(f"{layer}.fc2", self._activate(self._linear(f"{layer}.fc1", rows)))

        return self.residual(rows, f"{layer}.final_layer_norm", block)

    def _activate(self, rows: str) -> str:
        match self._checkpoint.config["activation_function"]:
            case "gelu":
                return self.graph.op("Gelu", rows)
            case "relu":
                return self.graph.op("Relu", rows)
            case "swish" | "silu":
                return self.graph.op("Mul", rows, self.graph.op("Sigmoid", rows))
            case other:
                raise PackError(f"The model uses the activation '{other}'; gelu, relu and swish are supported.")

    def _linear(self, name: str, rows: str, scale: float = 1.0) -> str:
        bias = self._checkpoint.get(f"{name}.bias")
        return self._product(
            name, rows, self._checkpoint[f"{name}.weight"] * scale, None if bias is None else bias * scale
        )

    def _norm(self, name: str, rows: str) -> str:
        parameters = [self.graph.constant(part, self._checkpoint[part]) for part in (f"{name}.weight", f"{name}.bias")]
        return self.graph.op("LayerNormalization", rows, *parameters, epsilon=1e-5)

    def _split(self, rows: str, heads: int, order: tuple[int, int, int]) -> str:
        shape = self.graph.ints(-1, heads, self._checkpoint.width // heads)
        return self.graph.op("Transpose", self.graph.op("Reshape", rows, shape), perm=order)

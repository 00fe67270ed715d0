"""Writes ONNX graphs whose int8 weights lie in one file that they share."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

Array = NDArray[Any]
Shape = Sequence[int | str]

WEIGHTS_FILE = "weights.bin"
_CONTRIB = "com.microsoft"
_CONTRIB_OPS = {"DynamicQuantizeMatMul", "MatMulNBits"}
_INLINE_BYTES = 1024
_ALIGNMENT = 64
_MAX_BLOCK = 128
_UINT8_ZERO = 128
# Without VNNI, x86 adds two uint8 x int8 products in 16 bits. 2 x 255 x 64 is the most that cannot saturate.
_SAFE_INT8 = 64


class WeightFile:
    """Stores each named array once, however many graphs use it."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._stored: dict[str, onnx.TensorProto] = {}

    def store(self, name: str, array: Array) -> onnx.TensorProto:
        if array.nbytes <= _INLINE_BYTES:
            return numpy_helper.from_array(array, name)
        if name not in self._stored:
            self._file.write(bytes(-self._file.tell() % _ALIGNMENT))
            tensor = onnx.TensorProto(
                name=name,
                dims=array.shape,
                data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
                data_location=onnx.TensorProto.EXTERNAL,
            )
            for key, value in ("location", WEIGHTS_FILE), ("offset", self._file.tell()), ("length", array.nbytes):
                tensor.external_data.add(key=key, value=str(value))
            self._file.write(array.tobytes())
            self._file.flush()
            self._stored[name] = tensor
        return self._stored[name]


class Graph:
    """Each method adds nodes and returns the name of their result."""

    def __init__(self, weights: WeightFile | None = None) -> None:
        """Without `weights` they stay inside the graph."""
        self._weights = weights
        self._nodes: list[onnx.NodeProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._constants: dict[str, onnx.TensorProto] = {}

    def input(self, name: str, dtype: type[np.generic], shape: Shape) -> str:
        self._inputs.append(
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), shape)
        )
        return name

    def constant(self, name: str, array: Array) -> str:
        self._constants[name] = (
            self._weights.store(name, array) if self._weights else numpy_helper.from_array(array, name)
        )
        return name

    def ints(self, *values: int) -> str:
        return self.constant(f"ints{values}", np.array(values, np.int64))

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        return self.op_with_outputs(1, kind, *inputs, **attributes)[0]

    def op_with_outputs(self, count: int, kind: str, *inputs: str, **attributes: Any) -> list[str]:
        outputs = [f"{kind}{len(self._nodes)}.{index}" for index in range(count)]
        domain = _CONTRIB if kind in _CONTRIB_OPS else ""
        self._nodes.append(helper.make_node(kind, inputs, outputs, domain=domain, **attributes))
        return outputs

    def linear_for_many_rows(self, name: str, rows: str, weight: Array, bias: Array | None) -> str:
        """The quickest product for an encoder. All rows share one activation scale."""
        scale = np.maximum(np.abs(weight).max(axis=1), 1e-12) / _SAFE_INT8
        quantized = np.rint(weight / scale[:, None]).astype(np.int8).T
        inputs = [self.constant(f"{name}.int8", quantized), self.constant(f"{name}.scale", scale.astype(np.float32))]
        if bias is not None:
            inputs += ["", self.constant(f"{name}.bias", bias)]
        return self.op("DynamicQuantizeMatMul", rows, *inputs)

    def linear_for_few_rows(self, name: str, rows: str, weight: Array, bias: Array | None) -> str:
        """Scales each row by itself, so that a sentence scores the same whatever is scored beside it."""
        inputs = [*self._blocks(name, weight)]
        if bias is not None:
            inputs += ["", "", self.constant(f"{name}.bias", bias)]
        outputs, width = weight.shape
        return self.op(
            "MatMulNBits", rows, *inputs, K=width, N=outputs, bits=8, block_size=_block(width), accuracy_level=4
        )

    def convolution(
        self, name: str, signal: str, weight: Array, bias: Array | None, pads: Sequence[int], stride: int = 1
    ) -> str:
        """A one-dimensional Conv of (batch, channel, time), as an int8 product: onnxruntime's own int8 Conv is slow."""
        taps = weight.shape[2]
        rows = self.op("Transpose", signal, perm=(0, 2, 1))
        if any(pads):
            rows = self.op("Pad", rows, self.ints(0, pads[0], 0, 0, pads[1], 0))
        if taps > 1 or stride > 1:
            ends = [*range(1 - taps, 0), np.iinfo(np.int64).max]
            shifted = [self.op("Slice", rows, *map(self.ints, (tap, end, 1, stride))) for tap, end in enumerate(ends)]
            rows = self.op("Concat", *shifted, axis=2)
        product = self.linear_for_few_rows(name, rows, weight.transpose(0, 2, 1).reshape(len(weight), -1), bias)
        return self.op("Transpose", product, perm=(0, 2, 1))

    def embedding(self, name: str, ids: str, table: Array) -> str:
        """Looks rows up in the same stored matrix that `linear_for_few_rows` makes under this name."""
        blocks, scales = self._blocks(name, table)
        rows = self.op("Cast", self.op("Gather", blocks, ids), to=onnx.TensorProto.FLOAT)
        rows = self.op("Sub", rows, self.constant("uint8_zero", np.array(_UINT8_ZERO, np.float32)))
        rows = self.op("Mul", rows, self.op("Unsqueeze", self.op("Gather", scales, ids), self.ints(2)))
        return self.op("Reshape", rows, self.ints(-1, table.shape[1]))

    def _blocks(self, name: str, weight: Array) -> tuple[str, str]:
        blocks = weight.reshape(len(weight), -1, _block(weight.shape[1]))
        scales = (np.maximum(np.abs(blocks).max(axis=2), 1e-12) / 127).astype(np.float32)
        quantized = (np.rint(blocks / scales[..., None]) + _UINT8_ZERO).astype(np.uint8)
        return self.constant(f"{name}.uint8", quantized), self.constant(f"{name}.scales", scales)

    def keep(self, node: onnx.NodeProto) -> None:
        """Adds a node of another graph as it is."""
        self._nodes.append(node)

    def replace_nodes_of(self, model: onnx.ModelProto) -> None:
        """Its constants stay where these nodes still use them."""
        used = {name for node in self._nodes for name in node.input}
        constants = [*(tensor for tensor in model.graph.initializer if tensor.name in used), *self._constants.values()]
        old = model.graph
        model.graph.CopyFrom(helper.make_graph(self._nodes, old.name, old.input, old.output, constants))
        model.opset_import.append(helper.make_opsetid(_CONTRIB, 1))

    def save(self, path: Path, outputs: Mapping[str, str]) -> None:
        """`outputs` gives each public name its float result."""
        renames = [helper.make_node("Identity", [result], [name]) for name, result in outputs.items()]
        declared = [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(
            self._nodes + renames, path.stem, self._inputs, declared, list(self._constants.values())
        )
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid(_CONTRIB, 1)]
        path.write_bytes(helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString())


def _block(width: int) -> int:
    """The largest power of two that divides the width, up to the size that measured quickest."""
    return min(width & -width, _MAX_BLOCK)

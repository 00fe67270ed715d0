"""Cuts a VITS graph in two: phonemes to latent frames in int8, and latent frames to samples."""

from pathlib import Path

import onnx
from google.protobuf.message import DecodeError
from onnx import helper, numpy_helper
from onnx.utils import Extractor

from device_app.errors import PackError
from device_app.neural.graph import Graph
from device_app.neural.session import save_simplified

_LEAST_QUANTIZED = 16_384
"""Weights. The few smaller convolutions cost nothing, and one of them sets each sound's length."""


def split_vits(source: Path, acoustic_path: Path, vocoder_path: Path) -> None:
    try:
        model = onnx.load(source, load_external_data=False)
        latent, channels = _find_latent(model.graph)
    except (DecodeError, OSError, StopIteration, KeyError) as error:
        raise PackError(f"{source} is damaged or is not a Piper voice: fetch the voice again.") from error
    graph = model.graph
    for seed, node in enumerate(node for node in graph.node if node.op_type.startswith("Random")):
        # The same run then gives the same speech, which makes measurements repeatable.
        if all(attribute.name != "seed" for attribute in node.attribute):
            node.attribute.append(helper.make_attribute("seed", float(seed + 1)))
    graph.value_info.append(helper.make_tensor_value_info(latent, onnx.TensorProto.FLOAT, [1, channels, "frames"]))
    inputs = [value.name for value in graph.input]
    speaker = [name for name in inputs if name == "sid"]
    extractor = Extractor(model)
    acoustic = extractor.extract_model(inputs, [latent])
    _quantize_convolutions(acoustic)
    save_simplified(acoustic.SerializeToString(), acoustic_path)
    onnx.save(extractor.extract_model([latent, *speaker], [graph.output[0].name]), vocoder_path)


def _quantize_convolutions(model: onnx.ModelProto) -> None:
    constants = {tensor.name: tensor for tensor in model.graph.initializer}
    graph = Graph()
    for node in model.graph.node:
        if node.op_type == "Conv" and all(name in constants for name in node.input[1:]):
            weight, *bias = (numpy_helper.to_array(constants[name]) for name in node.input[1:])
            given = {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}
            plain = given.get("group", 1) == 1 and given.get("dilations", [1]) == given.get("strides", [1]) == [1]
            if plain and weight.ndim == 3 and weight.size >= _LEAST_QUANTIZED and weight.shape[1] % 16 == 0:
                pads = given.get("pads", [0, 0])
                result = graph.convolution(node.output[0], node.input[0], weight, bias[0] if bias else None, pads)
                graph.keep(helper.make_node("Identity", [result], node.output))
                continue
        graph.keep(node)
    graph.replace_nodes_of(model)


def _find_latent(graph: onnx.GraphProto) -> tuple[str, int]:
    """The input of the convolution before the first upsampling. Exporters differ in names, but not in this shape."""
    producers = {output: node for node in graph.node for output in node.output}
    node = next(node for node in graph.node if node.op_type == "ConvTranspose")
    while node.op_type != "Conv":
        node = producers[node.input[0]]
    weights = next(tensor for tensor in graph.initializer if tensor.name == node.input[1])
    return node.input[0], weights.dims[1]

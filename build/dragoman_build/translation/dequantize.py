"""Recovers a trainable Marian model from a pack's int8 one, to within its rounding."""

import re
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from transformers import MarianConfig, MarianMTModel

from device_app.errors import InputError
from device_app.neural.graph import Array
from device_app.neural.transformer import DECODER_FILE, ENCODER_FILE
from device_app.translate.marian_model import MarianModel

_UINT8_ZERO = 128
_ACTIVATIONS = {"Relu": "relu", "Gelu": "gelu", "Sigmoid": "swish"}


def dequantize(folder: Path) -> MarianMTModel:
    settings = MarianModel(folder).settings
    if not settings.sides:
        raise InputError(f"{folder} holds an imported model: start from the checkpoint that it was imported from.")
    encoder, decoder = (onnx.load(folder / name).graph for name in (ENCODER_FILE, DECODER_FILE))
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in (*encoder.initializer, *decoder.initializer)}
    weights = _weights(stored)
    table = next(value for name, value in weights.items() if ".layers." not in name and name.endswith(".weight.weight"))
    layers = {name: value for name, value in weights.items() if ".layers." in name}
    keys = next(entry for entry in decoder.input if entry.name == "past_keys_0")
    heads, head_size = (size.dim_value for size in keys.type.tensor_type.shape.dim[:2])
    sizes = {}
    for stack in "encoder", "decoder":
        sizes[f"{stack}_layers"] = sum(bool(re.fullmatch(rf"{stack}\.layers\.\d+\.fc1\.bias", name)) for name in layers)
        sizes[f"{stack}_ffn_dim"] = len(layers[f"{stack}.layers.0.fc1.bias"])
        sizes[f"{stack}_attention_heads"] = heads
    config = {
        **sizes,
        "vocab_size": len(table),
        "d_model": table.shape[1],
        "activation_function": next(
            _ACTIVATIONS[node.op_type] for node in encoder.node if node.op_type in _ACTIVATIONS
        ),
        "max_position_embeddings": settings.max_tokens,
        "scale_embedding": "embed_scale" in stored,
        **dict.fromkeys(("eos_token_id", "forced_eos_token_id"), settings.end),
        **dict.fromkeys(("pad_token_id", "decoder_start_token_id"), settings.start),
    }
    model = MarianMTModel(MarianConfig.from_dict(config))
    with torch.no_grad():
        model.lm_head.weight.copy_(torch.tensor(table))
        for name, parameter in model.model.named_parameters():
            if ".layers." in name:
                # The converter folds attention's scale into the queries.
                parameter.copy_(torch.tensor(layers[name]) * (head_size**0.5 if ".q_proj." in name else 1))
    model.train(False)
    return model


def _weights(stored: dict[str, Array]) -> dict[str, Array]:
    """Each matrix is stored as `<name>.uint8` in blocks, with a scale for each block."""
    weights = dict(stored)
    for name in [name.removesuffix(".uint8") for name in stored if name.endswith(".uint8")]:
        blocks = (stored[f"{name}.uint8"].astype(np.float32) - _UINT8_ZERO) * stored[f"{name}.scales"][..., None]
        weights[f"{name}.weight"] = blocks.reshape(len(blocks), -1)
    return weights

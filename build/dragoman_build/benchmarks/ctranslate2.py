"""The translator that we are measured against: CTranslate2 on our model's own weights, int8."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import ctranslate2
import numpy as np
from ctranslate2.specs import Activation, TransformerSpec

from device_app.neural.checkpoint import Checkpoint
from device_app.neural.session import thread_count
from device_app.neural.transformer import Tokens
from device_app.translate.marian_model import open_model
from device_app.translate.pieces import END, MAX_POSITIONS, START, Pieces

_ACTIVATIONS = {"relu": Activation.RELU, "swish": Activation.SWISH, "gelu": Activation.GELU}


def convert(model_folder: Path, target_language: str, converted: Path) -> None:
    """Its own converter wants opus-mt's numbering of the pieces, so the weights are handed to it one by one."""
    # Imported here so that the process which is timed has no PyTorch threads in it.
    from dragoman_build.translation.network import load_checkpoint

    model = open_model(model_folder)
    names = list(model.pieces.ids)
    with TemporaryDirectory() as scratch:
        load_checkpoint(model_folder).save_pretrained(scratch)
        spec = _spec(Checkpoint(Path(scratch)), names)
    # Training never weighs one language's pieces against the other's, so those must be ruled out.
    spec.decoder.projection.bias = np.full(len(names), -1e4, np.float32)
    spec.decoder.projection.bias[model.settings.sides[target_language].pieces] = 0
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(converted))


class CTranslate2:
    def __init__(self, model_folder: Path, converted: Path) -> None:
        self.pieces = Pieces(model_folder)
        self._names = list(self.pieces.ids)
        self._translator = ctranslate2.Translator(str(converted), compute_type="int8", intra_threads=thread_count())

    def translate(self, source: Tokens, beam: int = 1) -> Tokens:
        names = [self._names[token] for token in (*source, END)]
        # A transcript that loops can be translated for longer than the model has positions.
        longest = min(3 * len(names) + 6, MAX_POSITIONS)
        (result,) = self._translator.translate_batch([names], beam_size=beam, max_decoding_length=longest)
        return tuple(self.pieces.ids[name] for name in result.hypotheses[0])


def _spec(checkpoint: Checkpoint, names: list[str]) -> Any:
    config = checkpoint.config
    layers, activation = (
        (config["encoder_layers"], config["decoder_layers"]),
        _ACTIVATIONS[config["activation_function"]],
    )
    spec = TransformerSpec.from_config(layers, config["encoder_attention_heads"], pre_norm=False, activation=activation)
    table = checkpoint.token_table("decoder")[1]
    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = spec.decoder.projection.weight = table

    def linear(target: Any, *parts: str) -> None:
        target.weight, target.bias = (
            np.concatenate([checkpoint[f"{part}.{kind}"] for part in parts]) for kind in ("weight", "bias")
        )

    def block(target: Any, norm: str, *groups: list[str]) -> None:
        target.layer_norm.gamma, target.layer_norm.beta = checkpoint[f"{norm}.weight"], checkpoint[f"{norm}.bias"]
        for place, parts in zip(
            getattr(target, "linear", None) or (target.linear_0, target.linear_1), groups, strict=True
        ):
            linear(place, *parts)

    for stack in "encoder", "decoder":
        getattr(spec, stack).position_encodings.encodings = checkpoint.position_table(stack)
        for index, layer in enumerate(getattr(spec, stack).layer):
            name = f"{stack}.layers.{index}"
            own, cross = (
                [f"{name}.{kind}.{part}_proj" for part in ("q", "k", "v", "out")]
                for kind in ("self_attn", "encoder_attn")
            )
            block(layer.self_attention, f"{name}.self_attn_layer_norm", own[:3], own[3:])
            block(layer.ffn, f"{name}.final_layer_norm", [f"{name}.fc1"], [f"{name}.fc2"])
            if stack == "decoder":
                block(layer.attention, f"{name}.encoder_attn_layer_norm", cross[:1], cross[1:3], cross[3:])
    spec.register_source_vocabulary(names)
    spec.register_target_vocabulary(names)
    spec.config.decoder_start_token = names[START]
    return spec

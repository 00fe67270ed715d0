"""Writes a tiny model in the format of Firefox Translations, for the real fxtranslate to run."""

import io
import struct

import numpy as np
import sentencepiece

_FLOAT32, _INT8, _BYTES = 0x404, 0x4101, 0x101
_WIDTH = 64
_END = 0
_SCALE = 32.0


def write_model(folder, dictionary, leave_out=()):
    """A model that translates the one-word sentences in `dictionary`, under the publisher's file names."""
    vocabulary = _train_vocabulary([*dictionary, *dictionary.values()])
    pieces = sentencepiece.SentencePieceProcessor(model_proto=vocabulary)
    weights = _weights(len(pieces), {pieces.encode(key)[0]: pieces.encode(dictionary[key])[0] for key in dictionary})
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "vocab.enxx.spm").write_bytes(vocabulary)
    kept = {name: values for name, values in weights.items() if name not in leave_out}
    (folder / "model.enxx.intgemm.alphas.bin").write_bytes(_model_bytes(kept))
    return folder


def _train_vocabulary(words):
    proto = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(words),
        model_writer=proto,
        model_type="word",
        vocab_size=_WIDTH // 2,
        hard_vocab_limit=False,
        character_coverage=1.0,
        eos_id=_END,
        unk_id=1,
        bos_id=-1,
        minloglevel=2,
    )
    return proto.getvalue()


def _weights(pieces, translations):
    """Each piece has a dimension of its own. Attention looks up the translation; the recurrent cell then ends it."""
    weights = {"Wemb": 3 * np.eye(pieces, _WIDTH), "decoder_ff_logit_out_b": np.zeros((1, pieces))}

    def add(prefix, matrices, biases, norm):
        weights.update({f"{prefix}_{name}": np.zeros((_WIDTH, _WIDTH)) for name in matrices})
        weights.update({f"{prefix}_{name}": np.zeros((1, _WIDTH)) for name in [*biases, f"{norm}_ln_bias"]})
        weights[f"{prefix}_{norm}_ln_scale"] = np.ones((1, _WIDTH))

    for attention in ("encoder_l1_self", "decoder_l1_context"):
        add(attention, ["Wq", "Wk", "Wv", "Wo"], ["bq", "bk", "bv", "bo"], "Wo")
    for layer in ("encoder_l1_ffn", "decoder_l1_ffn"):
        add(layer, ["W1", "W2"], ["b1", "b2"], "ffn")
    add("decoder_l1_rnn", ["W", "Wf"], ["bf"], "ffn")
    # A matrix is stored with one row for each output.
    for source, target in translations.items():
        weights["decoder_l1_context_Wv"][target, source] = 1
    weights["decoder_l1_context_Wo"] += np.eye(_WIDTH)
    weights["decoder_l1_rnn_W"][_END, :pieces] = 3
    weights["decoder_l1_rnn_bf"] -= 10
    weights["decoder_l1_ffn_W1"][_END, _END] = weights["decoder_l1_ffn_W2"][_END, _END] = 2
    return weights


def _model_bytes(weights):
    config = f"dim-emb: {_WIDTH}\ntransformer-heads: 2\nenc-depth: 1\ndec-depth: 1\ntransformer-dim-ffn: {_WIDTH}\n\0"
    items = [("special:model.yml", _BYTES, (len(config),), config.encode())]
    for name, values in weights.items():
        if len(values) == 1:
            items.append((name, _FLOAT32, values.shape, values.astype("<f4").tobytes()))
            continue
        quantized = np.clip(np.round(values * _SCALE), -127, 127).astype(np.int8)
        items.append((name, _INT8, values.shape, quantized.tobytes() + struct.pack("<f", _SCALE)))
        multiplier = "none_QuantMultA" if name == "Wemb" else f"{name}_QuantMultA"
        items.append((multiplier, _FLOAT32, (1, 1), struct.pack("<f", 8.0)))
    parts = [struct.pack("<QQ", 1, len(items))]
    parts += [struct.pack("<4Q", len(name) + 1, kind, len(shape), len(data)) for name, kind, shape, data in items]
    parts += [name.encode() + b"\0" for name, *_ in items]
    parts += [struct.pack(f"<{len(shape)}i", *shape) for _, _, shape, _ in items]
    return b"".join([*parts, struct.pack("<Q", 0), *(data for *_, data in items)])

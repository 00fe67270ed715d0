"""A new Marian model, and the best start that it can be given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor
from transformers import AutoModel, AutoTokenizer, MarianConfig, MarianMTModel

from device_app.errors import InputError
from device_app.translate.marian_model import SETTINGS_FILE
from device_app.translate.pieces import END, MAX_POSITIONS, START, WORD_START, Pieces
from dragoman_build.translation.dequantize import dequantize

MEANING_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_HEAD_SIZE = 64
_MEANING_SHARE = 0.75


@dataclass(frozen=True)
class Size:
    width: int = 256
    encoder_layers: int = 4
    decoder_layers: int = 2


def new_model(size: Size, vocabulary_size: int) -> MarianMTModel:
    heads = max(size.width // _HEAD_SIZE, 1)
    config = MarianConfig(
        vocab_size=vocabulary_size,
        d_model=size.width,
        encoder_layers=size.encoder_layers,
        decoder_layers=size.decoder_layers,
        encoder_attention_heads=heads,
        decoder_attention_heads=heads,
        encoder_ffn_dim=4 * size.width,
        decoder_ffn_dim=4 * size.width,
        activation_function="relu",
        max_position_embeddings=MAX_POSITIONS,
        scale_embedding=True,
        dropout=0.1,
        init_std=0.03,
        eos_token_id=END,
        forced_eos_token_id=END,
        pad_token_id=START,
        decoder_start_token_id=START,
    )
    model = MarianMTModel(config)
    _set_table(model, torch.randn(vocabulary_size, size.width) / size.width**0.5)
    return model


def start_from_meanings(model: MarianMTModel, pieces: Sequence[str]) -> None:
    """Starts words of like meaning, in either language, near each other: what a small corpus is slowest to teach.

    The rest of each embedding stays random, since "left" and "right" are of very like meaning too.
    """
    try:
        tokenizer, encoder = AutoTokenizer.from_pretrained(MEANING_MODEL), AutoModel.from_pretrained(MEANING_MODEL)
    except OSError as error:
        raise InputError(f"Cannot fetch {MEANING_MODEL}: connect once, or train with --from-scratch.") from error
    rows = []
    with torch.no_grad():
        for start in range(0, len(pieces), 256):
            texts = [piece.removeprefix(WORD_START) for piece in pieces[start : start + 256]]
            batch = tokenizer(texts, padding=True, return_tensors="pt")
            mask = batch.attention_mask[..., None]
            rows.append((encoder(**batch).last_hidden_state * mask).sum(1) / mask.sum(1))
        meanings = torch.nn.functional.normalize(torch.cat(rows))
        directions, strengths, _ = torch.linalg.svd(meanings - meanings.mean(0), full_matrices=False)
        table = _table(model)
        kept = min(table.shape[1], len(strengths))
        # Halfway to whitening, so that the few strongest directions do not drown the rest.
        meanings = torch.nn.functional.normalize(directions[:, :kept] * strengths[:kept].sqrt())
        meanings = meanings @ torch.linalg.qr(torch.randn(table.shape[1], kept))[0].T
        is_word = torch.tensor([piece.startswith(WORD_START) and len(piece) > 2 for piece in pieces])
        table[is_word] = _MEANING_SHARE * meanings[is_word] + (1 - _MEANING_SHARE**2) ** 0.5 * table[is_word]


def start_from_checkpoint(folder: Path, pieces: Sequence[str], in_english: Mapping[str, str]) -> MarianMTModel:
    """Keeps its layers. A piece that it lacks starts from its English if it is a word, or else from its spelling."""
    old = load_checkpoint(folder)
    old_pieces, old_table = Pieces(folder), _table(old)
    config = old.config.to_dict() | {"vocab_size": len(pieces), "decoder_vocab_size": len(pieces)}
    config |= {"eos_token_id": END, "forced_eos_token_id": END, "pad_token_id": START, "decoder_start_token_id": START}
    model = MarianMTModel(MarianConfig.from_dict(config | {"share_encoder_decoder_embeddings": True}))
    model.load_state_dict({name: value for name, value in old.state_dict().items() if ".layers." in name}, strict=False)
    table = torch.randn(len(pieces), old_table.shape[1]) * old_table.std()
    for index, piece in enumerate(pieces):
        if piece in old_pieces.ids:
            table[index] = old_table[old_pieces.ids[piece]]
        elif parts := old_pieces.encode(in_english.get(piece, piece.removeprefix(WORD_START))):
            table[index] = 0.7 * table[index] + 0.7 * old_table[list(parts)].mean(0)
    _set_table(model, table)
    return model


def load_checkpoint(folder: Path) -> MarianMTModel:
    if (folder / SETTINGS_FILE).is_file():
        return dequantize(folder)
    if not (folder / "config.json").is_file():
        raise InputError(f"{folder} is not a Marian checkpoint: it has no config.json.")
    model: MarianMTModel = MarianMTModel.from_pretrained(folder, local_files_only=True, dtype=torch.float32)
    return model


def _table(model: MarianMTModel) -> Tensor:
    table: Tensor = model.lm_head.weight.data
    return table


def _set_table(model: MarianMTModel, table: Tensor) -> None:
    _table(model).copy_(table)

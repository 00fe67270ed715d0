"""The commands that make or import a model, each run for real on a little data."""

import json
import shutil

import pytest
import soundfile
import torch
import transformers
from safetensors.numpy import load_file

from device_app.audio import HEARING_RATE_HZ, Audio
from device_app.backends import load_recognizer, load_translator
from device_app.hear.recognizer import hear
from device_app.hear.whisper_convert import DELTA_FILE, PADDING_TEXTS, convert_whisper
from device_app.language import Language
from device_app.packs.manifest import Candidate, read_manifest
from device_app.packs.pack import Model
from device_app.packs.supply import SHIPPED
from device_app.translate.pieces import IDS_FILE, SOURCE_FILE, Pieces
from dragoman_build.adaptation.recipe import adapt
from dragoman_build.cli import main
from dragoman_build.recordings import read_clips
from tests.rigs.directions import direction
from tests.rigs.speech import said
from tests.rigs.whisper import tiny_whisper


def test_adapting_teaches_whisper_a_word_that_it_did_not_know(pack, tmp_path):
    samples = said("Water, please.")
    soundfile.write(tmp_path / "a.wav", samples, HEARING_RATE_HZ)
    (tmp_path / "manifest.tsv").write_text("file\ttranscript\na.wav\twata plis\n")
    candidate = Candidate("tiny", "whisper", "MIT", options={"language": "en", "alphabet": "A-Za-z'"})
    utterances = [Audio(said(text), HEARING_RATE_HZ) for text in PADDING_TEXTS[:3]]
    delta = adapt(
        tiny_whisper(), candidate, Language.load(pack.english.folder), read_clips(tmp_path), utterances, 30, tmp_path
    )
    (tmp_path / DELTA_FILE).write_bytes(delta)
    assert sum(array.nbytes for array in load_file(tmp_path / DELTA_FILE).values()) < 2_000_000
    convert_whisper(tiny_whisper(), tmp_path / "model", "en", candidate.options, utterances, tmp_path)
    assert hear(load_recognizer(Model("tiny", "whisper", tmp_path / "model")), samples).best.text == "wata plis"


@pytest.fixture
def opus_checkpoint(tmp_path):
    """In opus-mt's layout, with its own numbering and the padding last. It has learned two sentences."""
    folder = tmp_path / "opus"
    folder.mkdir()
    shutil.copy(SHIPPED / "en-fa" / "models" / "marian" / SOURCE_FILE, folder)
    own = Pieces(folder)
    names = list(own.ids)
    pairs = {"No water.": "نه", "No bread.": "نان"}
    used = sorted({names[token] for pair in pairs.items() for text in pair for token in own.encode(text)} - {"<unk>"})
    (folder / IDS_FILE).write_text(
        json.dumps({name: id_ for id_, name in enumerate(["</s>", "<unk>", ">>pes<<", *used, "<pad>"])})
    )
    pieces = Pieces(folder)
    pad = pieces.ids["<pad>"]
    sizes = {
        f"{stack}_{name}": size
        for stack in ("encoder", "decoder")
        for name, size in (("layers", 1), ("attention_heads", 2), ("ffn_dim", 32))
    }
    torch.manual_seed(0)
    model = transformers.MarianMTModel(
        transformers.MarianConfig(
            vocab_size=pad + 1,
            d_model=32,
            pad_token_id=pad,
            decoder_start_token_id=pad,
            dropout=0,
            scale_embedding=True,
            init_std=0.2,
            **sizes,
        )
    )
    optimizer = torch.optim.Adam(model.parameters(), 0.003)
    for _ in range(150):
        optimizer.zero_grad()
        for text, translation in pairs.items():
            source, labels = (
                torch.tensor([[2, *pieces.encode(text), 0]]),
                torch.tensor([[*pieces.encode(translation), 0]]),
            )
            model(source, labels=labels).loss.backward()
        optimizer.step()
    model.save_pretrained(folder)
    return folder


def test_a_users_opus_checkpoint_goes_into_a_pack(opus_checkpoint, tmp_path, capsys):
    source = tmp_path / "en-fa"
    source.mkdir()
    shutil.copy(SHIPPED / "en-fa" / "manifest.toml", source)
    command = ["import-model", str(source), str(opus_checkpoint), "--from", "en", "--licence", "CC-BY-4.0"]
    assert main(command) == 1
    assert ">>pes<<" in capsys.readouterr().err
    assert main([*command, "--prefix", ">>pes<<"]) == 0
    first = read_manifest(source, "fa").from_english[0]
    translator = load_translator(Model(first.name, first.backend, source / "models" / first.folder), direction("en"))
    assert [translator.translate(text).text for text in ("no water", "No bread.")] == ["نه", "نان"]
    assert translator.translate("No bread.").confidence is None

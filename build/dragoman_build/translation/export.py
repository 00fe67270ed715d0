"""Puts a trained or imported Marian model into a pack."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from transformers import MarianMTModel

from device_app.neural.checkpoint import Checkpoint
from device_app.neural.convert import converting
from device_app.packs.files import replacing
from device_app.translate.marian_model import FORMAT, SETTINGS_FILE, Settings, Side
from device_app.translate.pieces import IDS_FILE, SOURCE_FILE


@contextmanager
def replacing_folder(folder: Path) -> Iterator[Path]:
    """Gives a draft folder, which takes the place of `folder` only if all goes well."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch) / "draft"
        draft.mkdir()
        yield draft
        if folder.exists():
            folder.rename(Path(scratch) / "replaced")
        draft.rename(folder)


def export(model: MarianMTModel, vocabulary: Path, target: Path, sides: dict[str, Side], prefix: str = "") -> None:
    with TemporaryDirectory(dir=target) as scratch:
        model.save_pretrained(scratch)
        with converting(Checkpoint(Path(scratch)), target) as converter:
            converter.write_encoder()
            converter.write_decoder()
    for name in SOURCE_FILE, IDS_FILE:
        if (vocabulary / name).exists():
            shutil.copyfile(vocabulary / name, target / name)
    config = model.config.to_dict()
    start, end = config["decoder_start_token_id"], config["eos_token_id"]
    write_settings(target, Settings(FORMAT, start, end, config["max_position_embeddings"], sides, prefix))


def write_settings(folder: Path, settings: Settings) -> None:
    with replacing(folder / SETTINGS_FILE) as draft:
        draft.write_bytes(msgspec.json.encode(settings, enc_hook=lambda table: table.blocks))

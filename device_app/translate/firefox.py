"""Firefox Translations models, through fxtranslate. They are greedy, and give no scores."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import fxtranslate
import sentencepiece

from device_app.errors import PackError
from device_app.packs.pack import Model
from device_app.translate.direction import Direction
from device_app.translate.translator import FreeTranslation


class FirefoxTranslator:
    def __init__(self, model: Model, direction: Direction) -> None:
        self._folder = model.folder
        self._direction = direction
        self._variety: str = model.options.get("variety", "")
        with self._guarded():
            source = _read(model.folder, "srcvocab*.spm", "vocab*.spm")
            target = _read(model.folder, "trgvocab*.spm", "vocab*.spm")
            self._pieces = sentencepiece.SentencePieceProcessor(model_proto=source)
            self._engine = fxtranslate.Translator(_read(model.folder, "model*.bin"), source, target)

    def translate(self, text: str) -> FreeTranslation:
        if not any(character.isalnum() for character in text):
            return FreeTranslation("")
        written = self._direction.tidied(text)
        with self._guarded():
            # Plain `translate` cuts long input without a word.
            translation = self._engine.translate_long(written)
        unknown = [word for word in written.split() if self._pieces.unk_id() in self._pieces.encode(word)]
        return FreeTranslation(translation.strip(), None, tuple(unknown), self._variety)

    @contextlib.contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # a missing tensor is a Rust panic, which is no Exception
            raise PackError(f"The model {self._folder} is missing or damaged: run `dragoman setup` again.") from error


def _read(folder: Path, *patterns: str) -> bytes:
    return next(path for pattern in patterns for path in sorted(folder.glob(pattern))).read_bytes()

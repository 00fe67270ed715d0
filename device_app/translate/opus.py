"""A Marian checkpoint that a user brought, such as opus-mt. It reads ordinary text, and is not calibrated."""

from device_app.packs.pack import Model
from device_app.translate.direction import Direction
from device_app.translate.marian_model import open_model
from device_app.translate.translator import FreeTranslation

_BEAM = 4
_BEAM_SPREAD = 3.0


class OpusTranslator:
    def __init__(self, model: Model, direction: Direction) -> None:
        self._model = open_model(model.folder)
        self._direction = direction

    def translate(self, text: str) -> FreeTranslation:
        pieces, settings = self._model.pieces, self._model.settings
        text = self._direction.tidied(text)
        source = (*([pieces.ids[settings.prefix]] if settings.prefix else []), *pieces.encode(text))
        if not text or len(source) >= settings.max_tokens:
            return FreeTranslation("", 0.0)
        best = self._model.search(source, self._direction.target.code).beam(_BEAM, spread=_BEAM_SPREAD)[0]
        unknown = tuple(word for word in text.split() if pieces.unknown in pieces.encode(word))
        return FreeTranslation(pieces.decode(best.tokens), None if best.ended else 0.0, unknown)

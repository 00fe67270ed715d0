"""Two recognizers as one. They make different mistakes, so their agreement is evidence."""

from collections.abc import Collection
from dataclasses import replace

from device_app.audio import Samples
from device_app.hear.recognizer import Recognizer
from device_app.language import Language
from device_app.turn import Doubt, Hearing, Reason

_AGREED_CONFIDENCE = 0.9


class TwoRecognizers:
    """The transcript is always the first one's. The second works only when the first is not sure by itself."""

    def __init__(self, first: Recognizer, second: Recognizer, language: Language) -> None:
        self._first, self._second = first, second
        self._language = language
        self.streams = first.streams

    def expect(self, words: Collection[str]) -> None:
        self._first.expect(words)
        self._second.expect(words)

    def set_active(self, active: bool) -> None:
        self._first.set_active(active)
        self._second.set_active(active)

    def feed(self, samples: Samples) -> None:
        self._first.feed(samples)
        self._second.feed(samples)

    def cancel(self) -> None:
        self._first.cancel()
        self._second.cancel()

    def finish(self) -> Hearing:
        first = self._first.finish()
        if (first.confidence or 0) >= _AGREED_CONFIDENCE:
            self._second.cancel()
            return first
        second = self._second.finish()
        # Only the second may be able to tell a crowd, or the wrong language.
        first = replace(first, languages=first.languages or second.languages, doubts=first.doubts or second.doubts)
        if self._language.key(first.best.text) == self._language.key(second.best.text):
            return replace(first, confidence=_AGREED_CONFIDENCE)
        if first.confidence is not None:
            return first
        return replace(first, doubts=(*first.doubts, Reason(Doubt.UNSCORED, f"it may have been '{second.best.text}'")))

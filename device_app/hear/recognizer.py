"""The seam that every recognizer fits."""

from collections.abc import Collection
from dataclasses import replace
from typing import Protocol

from device_app.audio import Samples
from device_app.turn import Hearing


class Recognizer(Protocol):
    """Hears one stretch of speech at a time. What a back end can do shows in the fields of `Hearing` that it fills."""

    streams: bool
    """Whether it does its work as it is fed, rather than in `finish`."""

    def expect(self, words: Collection[str]) -> None:
        """Folded words that are likelier than usual from now on. A back end that cannot use them does nothing."""

    def set_active(self, active: bool) -> None:
        """While the other party speaks, a back end that loads quickly gives its memory back."""

    def feed(self, samples: Samples) -> None:
        """Takes more of the stretch, at 16 kHz."""

    def finish(self) -> Hearing:
        """Ends the stretch, and is ready for the next."""

    def cancel(self) -> None:
        """Forgets the stretch."""


def hear(recognizer: Recognizer, samples: Samples) -> Hearing:
    """One whole stretch."""
    recognizer.feed(samples)
    return recognizer.finish()


def without_audio(hearing: Hearing) -> Hearing:
    """Its deferred parts hold the encoded audio, which a long answer cannot afford for every stretch."""
    english = hearing.english() if hearing.english else None
    return replace(hearing, force=None, alternatives=None).with_english(english)

"""Cuts what was heard in one stretch at the ends of its sentences, and gives each part its times."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import regex

from device_app.language import Language
from device_app.transcribe.boundaries import Boundaries
from device_app.transcribe.bursts import Burst
from device_app.translate.sentences import sentences
from device_app.turn import Hearing, Hypothesis

# A recognizer gives no times for its words, so a word's time is guessed from the letters before it, this well.
_GUESS_ERROR_S = 0.8
_LEAST_PAUSE_S = 0.2
_LETTER = regex.compile(r"[\p{L}\p{N}]")


@dataclass(frozen=True)
class Part:
    """A sentence, or as much of one as lies in a stretch."""

    hearing: Hearing
    start_s: float
    end_s: float
    opens_stretch: bool = True
    """Only then can it continue the sentence before it."""

    @property
    def text(self) -> str:
        return self.hearing.best.text


@dataclass(frozen=True)
class _Cut:
    offset: int
    """In the text."""
    end_s: float
    start_s: float
    """Of the speech before it, and of the speech after it."""


def cut_into_parts(hearing: Hearing, bursts: Sequence[Burst], boundaries: Boundaries, english: Language) -> list[Part]:
    text = hearing.best.text
    if not _LETTER.search(text):
        return []
    whole = [Part(hearing, bursts[0].start_s, bursts[-1].end_s)]
    cuts = _Cutter(text, bursts, boundaries).cuts()
    if not cuts:
        return whole
    translations = _sentences(hearing.english(), english) if hearing.english else [None] * (len(cuts) + 1)
    # The recognizer's own translation is of all the audio, and can be shared out only sentence for sentence.
    if len(translations) != len(cuts) + 1:
        return whole
    edges = itertools.pairwise([_Cut(0, 0, whole[0].start_s), *cuts, _Cut(len(text), whole[0].end_s, 0)])
    return [
        Part(reworded(hearing, text[cut.offset : end.offset].strip(), own), cut.start_s, end.end_s, not cut.offset)
        for (cut, end), own in zip(edges, translations, strict=True)
    ]


def reworded(hearing: Hearing, text: str, english: Hypothesis | None) -> Hearing:
    """As sure as before, but no longer to be scored against the audio."""
    return replace(hearing, best=Hypothesis(text), force=None, alternatives=None).with_english(english)


def _sentences(whole: Hypothesis, language: Language) -> Sequence[Hypothesis | None]:
    offsets = [0, *_marked_starts(whole.text, language), len(whole.text)]
    return [replace(whole, text=whole.text[start:end].strip()) for start, end in itertools.pairwise(offsets)]


def _marked_starts(text: str, language: Language) -> Iterator[int]:
    """Where a sentence follows one that the recognizer has ended."""
    offset, ended = 0, False
    for piece, _ in sentences(text, language):
        offset = text.index(piece, offset)
        if len(words := language.words(piece)):
            if ended:
                yield offset
            ended = words.ends_sentence(len(words))
        offset += len(piece)


class _Cutter:
    def __init__(self, text: str, bursts: Sequence[Burst], boundaries: Boundaries) -> None:
        self._text, self._bursts, self._boundaries = text, bursts, boundaries
        self._spoken_s = np.cumsum([burst.end_s - burst.start_s for burst in bursts])
        """By the end of each burst, with the pauses left out."""
        letters = np.cumsum([0, *(bool(_LETTER.match(character)) for character in text)])
        self._guess_s = letters / letters[-1] * self._spoken_s[-1]
        """The same by each offset in the text."""

    def cuts(self) -> list[_Cut]:
        pauses = set(range(len(self._bursts) - 1))
        cuts = [self._at_mark(offset, pauses) for offset in _marked_starts(self._text, self._boundaries.language)]
        for pause in sorted(pauses, key=lambda pause: (-self._pause_s(pause), pause)):
            if self._pause_s(pause) >= _LEAST_PAUSE_S:
                cuts += self._at_pause(pause, [cut.offset for cut in cuts])
        cuts.sort(key=lambda cut: cut.offset)
        kept: list[_Cut] = []
        for cut in cuts:
            if (kept[-1].start_s if kept else self._bursts[0].start_s) < cut.end_s:
                kept.append(cut)
        return kept

    def _at_mark(self, offset: int, pauses: set[int]) -> _Cut:
        """Takes the pause that it falls in out of `pauses`."""
        guess_s = self._guess_s[offset]
        near = [pause for pause in sorted(pauses) if abs(self._spoken_s[pause] - guess_s) < 1.5 * _GUESS_ERROR_S]
        if near:
            pause = max(near, key=lambda pause: 2 * self._pause_s(pause) - abs(self._spoken_s[pause] - guess_s))
            pauses.remove(pause)
            return self._cut(offset, pause)
        place = int(np.searchsorted(self._spoken_s[:-1], guess_s))
        time_s = float(self._bursts[place].end_s - (self._spoken_s[place] - guess_s))
        return _Cut(offset, time_s, time_s)

    def _at_pause(self, pause: int, taken: Sequence[int]) -> list[_Cut]:
        """A cut between the words where a sentence is likeliest to end, if it is likely at all."""
        chances = []
        for offset in self._boundaries.language.spelling.word_starts(self._text):
            error = abs(self._guess_s[offset] - self._spoken_s[pause]) / _GUESS_ERROR_S
            before = self._text[max(start for start in (0, *taken) if start <= offset) : offset].strip()
            after = self._text[offset : min(end for end in (*taken, len(self._text)) if end > offset)]
            if error < 1 and _LETTER.search(before) and not self._boundaries.is_dangling(before):
                chance = self._boundaries.chance(before, after, self._pause_s(pause))
                chances.append((chance * (1 - error**2 / 4), offset))
        chance, offset = max(chances, default=(0.0, 0))
        return [self._cut(offset, pause)] if chance > 0.5 else []

    def _cut(self, offset: int, pause: int) -> _Cut:
        return _Cut(offset, self._bursts[pause].end_s, self._bursts[pause + 1].start_s)

    def _pause_s(self, pause: int) -> float:
        return self._bursts[pause + 1].start_s - self._bursts[pause].end_s

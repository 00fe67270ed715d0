"""A person's recordings of phrases, kept with the user's own phrases so that `setup` leaves them alone."""

import hashlib
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from device_app.audio import Audio, join
from device_app.audio_files import read_audio, write_wav
from device_app.errors import InputError
from device_app.packs.files import replacing
from device_app.speak.levels import FRAME_S, frame_levels, levelled
from device_app.speak.pronunciation import PUNCTUATION

FOLDER = "recordings-1"
TO_A_WOMAN = "-f"
"""Ends the id under which a phrase's or a prompt's wording for a woman is recorded."""
_AUDIO_SUFFIXES = {".wav", ".flac", ".mp3", ".ogg", ".opus"}
_MIN_LEVEL = 0.003
_MIN_SPEECH_S = 0.1
_MIN_SPEECH_OVER_NOISE = 4
# Wide enough for a weak first or last consonant. Parts are joined, so theirs is narrower.
_MARGIN_S = 0.12
_PART_MARGIN_S = 0.05
_FADE_S = 0.01


class Recordings:
    """A whole clause is filed under its text, so changing the text retires it, and changing it back restores it.

    A part of a sentence is filed under its romanization, since one spelling can be said in several ways.
    """

    def __init__(self, user_folder: Path, language: str) -> None:
        self._folder = user_folder / FOLDER / language

    def path(self, text: str, part: bool = False) -> Path:
        key = " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")
        name = hashlib.sha256(key.encode(errors="replace")).hexdigest()[:32]
        return self._folder / ("parts" if part else "clauses") / f"{name}.wav"

    def save(self, text: str, audio: Audio, part: bool = False) -> None:
        path = self.path(text, part)
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            write_wav(draft, audio)

    def clause(self, text: str) -> Audio | None:
        return _read(self.path(text))

    @property
    def has_parts(self) -> bool:
        return (self._folder / "parts").is_dir()

    def joined(self, spoken: str) -> Audio | None:
        """The fewest parts that say all of it. A person and a machine never share a clause."""
        words = part_words(spoken)
        best: dict[int, Sequence[Path]] = {0: ()}
        for start in range(len(words)):
            for end in range(start + 1, len(words) + 1) if start in best else ():
                shorter = end not in best or len(best[start]) + 1 < len(best[end])
                if shorter and (path := self.path(" ".join(words[start:end]), part=True)).exists():
                    best[end] = (*best[start], path)
        parts = [_read(path) for path in best.get(len(words), ())]
        return join([part for part in parts if part]) if parts and all(parts) else None


def named_audio_files(folder: Path) -> list[tuple[str, Path]]:
    """Each audio file below `folder`, after the id that its name gives: DOMAIN/NAME."""
    paths = sorted(path for path in folder.rglob("[!.]*") if path.suffix.lower() in _AUDIO_SUFFIXES)
    return [(f"{path.parent.name}/{path.stem}", path) for path in paths]


def part_words(spoken: str) -> list[str]:
    """A question mark stays, because a question's last words are said differently."""
    return [word for word in (word.strip(PUNCTUATION.replace("?", "")) for word in spoken.split()) if word]


def cleaned(take: Audio, part: bool = False) -> Audio:
    """Without the room's noise before and after the speech, and at the voices' loudness."""
    take = Audio(take.samples - take.samples.mean() if len(take.samples) else take.samples, take.rate_hz)
    levels = frame_levels(take)
    noise, peak = np.percentile(levels, [5, 98]) if len(levels) else (0.0, 0.0)
    # Three frames in a row, so that the click of a key is not taken for speech.
    loud = np.convolve(np.append(levels, 0) > max(2.5 * noise, peak / 30), np.ones(3), "same") >= 3
    if peak < max(_MIN_LEVEL, _MIN_SPEECH_OVER_NOISE * noise) or loud.sum() * FRAME_S < _MIN_SPEECH_S:
        raise InputError("No speech stands out from the noise: record it again, closer to the microphone.")
    margin_s = _PART_MARGIN_S if part else _MARGIN_S
    first, last = np.flatnonzero(loud)[[0, -1]]
    start_s, end_s = max(0.0, (first - 1) * FRAME_S - margin_s), (last + 2) * FRAME_S + margin_s
    samples = take.samples[round(start_s * take.rate_hz) : round(end_s * take.rate_hz)].copy()
    fade = np.linspace(0, 1, round(_FADE_S * take.rate_hz), dtype=np.float32)
    samples[: len(fade)] *= fade
    samples[-len(fade) :] *= fade[::-1]
    return levelled(Audio(samples, take.rate_hz))


def _read(path: Path) -> Audio | None:
    """A damaged or cut file counts as none, and the voice speaks instead."""
    try:
        return read_audio(path) if path.exists() else None
    except InputError:
        return None

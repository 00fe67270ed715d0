"""Speech that need not be made twice: recent sentences in memory, and shipped ones on disk."""

import hashlib
import time
from collections import OrderedDict
from collections.abc import Iterator
from pathlib import Path

import soundfile

from device_app.audio import Audio, join
from device_app.packs.files import replacing
from device_app.packs.pack import Model, Pack, Side
from device_app.phrasebook.entries import DANGER, URGENT
from device_app.speak.no_voice import RECORDINGS
from device_app.speak.script import Script
from device_app.speak.sentence import Sentence
from device_app.speak.shipped_text import clause_of, phrase_rows, rows
from device_app.speak.voice import load_voice
from device_app.turn import Clause

_FOLDER = "speech-1"
_MEMORY_BYTES = 8_000_000


class RecentSpeech:
    """In memory only, since it holds what was said in a conversation."""

    def __init__(self, limit_bytes: int = _MEMORY_BYTES) -> None:
        self._limit_bytes = limit_bytes
        self._audio: OrderedDict[tuple[Sentence, float], Audio] = OrderedDict()

    def get(self, sentence: Sentence, speed: float) -> Audio | None:
        if audio := self._audio.get((sentence, speed)):
            self._audio.move_to_end((sentence, speed))
        return audio

    def put(self, sentence: Sentence, speed: float, audio: Audio) -> None:
        self._audio[sentence, speed] = audio
        while sum(kept.samples.nbytes for kept in self._audio.values()) > self._limit_bytes:
            self._audio.popitem(last=False)


class PreparedSpeech:
    """Filed by voice and sounds, so a change to either leaves a file unused. Only `build_cache` writes here."""

    def __init__(self, cache_folder: Path, language: str, voice: Model) -> None:
        self.folder = cache_folder / _FOLDER / language
        self._voice = (voice.name, voice.folder.name, sorted(voice.options.items()))

    def path(self, sentence: Sentence) -> Path:
        return self.folder / f"{hashlib.sha256(repr((self._voice, sentence)).encode()).hexdigest()[:32]}.flac"

    def get(self, sentence: Sentence) -> Audio | None:
        try:
            return Audio(*soundfile.read(self.path(sentence), dtype="float32"))
        except soundfile.LibsndfileError:
            return None


def build_cache(pack: Pack, budget_s: float = 20.0) -> None:
    """Renders urgent and danger phrases, then prompts, until the time is up. The next run carries on from there."""
    if pack.cache_folder is None:
        return
    share_s = budget_s / max(1, sum(map(_is_slow, pack.sides)))
    for side in pack.sides:
        if side.voice is not None:
            prepared = PreparedSpeech(pack.cache_folder, side.language, side.voice)
            _render(pack, side, prepared, time.monotonic() + share_s)


def _is_slow(side: Side) -> bool:
    """espeak-ng is quicker than the disk."""
    return side.voice is not None and side.voice.backend not in ("espeak", RECORDINGS)


def _render(pack: Pack, side: Side, prepared: PreparedSpeech, deadline: float) -> None:
    script = Script(side.folder)
    clauses = _shipped_clauses(pack, side) if _is_slow(side) else ()
    wanted = {prepared.path(sentence): sentence for clause in clauses for sentence in script.sentences(clause)}
    for stale in set(prepared.folder.glob("*")) - set(wanted):
        stale.unlink()
    missing = [path for path in wanted if not path.exists()]
    if not missing or side.voice is None:
        return
    voice = load_voice(side.voice)
    prepared.folder.mkdir(parents=True, exist_ok=True)
    for path in missing:
        if time.monotonic() >= deadline:
            return
        audio = join(list(voice.stream(wanted[path])))
        with replacing(path) as draft, draft.open("wb") as file:
            soundfile.write(file, audio.samples, audio.rate_hz, "PCM_16", format="FLAC")


def _shipped_clauses(pack: Pack, side: Side) -> Iterator[Clause]:
    phrases = list(phrase_rows(pack.english.folder, side.folder))
    chosen = [row for tag in (URGENT, DANGER) for english, row in phrases if tag in english["tags"].split()]
    for row in [*chosen, *rows(side.folder, "prompts.tsv")]:
        for clause in clause_of(row), clause_of(row, female=True):
            if clause.text and "{" not in clause.text:
                yield clause

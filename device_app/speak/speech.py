"""Turns utterances into sound: a person's recording if there is one, else cached or fresh synthesis."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from device_app.audio import Audio, join
from device_app.errors import PackError
from device_app.packs.pack import Side
from device_app.speak.cache import PreparedSpeech, RecentSpeech
from device_app.speak.levels import silence
from device_app.speak.recordings import Recordings
from device_app.speak.script import Script
from device_app.speak.sentence import Sentence
from device_app.speak.voice import load_voice
from device_app.turn import Clause, Utterance

_COMMA_PAUSE_S = 0.18
_SENTENCE_PAUSE_S = 0.35


class Speech:
    def __init__(self, side: Side, user_folder: Path | None = None, cache_folder: Path | None = None) -> None:
        if side.voice is None:
            raise PackError(f"The pack has no voice for '{side.language}': run `dragoman setup` again.")
        self._script = Script(side.folder)
        tuning = self._script.rules.espeak_options
        self._voice = load_voice(replace(side.voice, options={**tuning, **side.voice.options}))
        self._language, self._model = side.language, side.voice
        self._packs_recordings = Recordings(side.folder, side.language)
        self.use_folders(user_folder, cache_folder)

    def use_folders(self, user_folder: Path | None, cache_folder: Path | None) -> None:
        """Another pack's recordings and cache, with the voice still loaded."""
        users = [Recordings(user_folder, self._language)] if user_folder else []
        self._recordings = [*users, self._packs_recordings]
        self._prepared = PreparedSpeech(cache_folder, self._language, self._model) if cache_folder else None
        self.forget()

    def forget(self) -> None:
        self._recent = RecentSpeech()
        self._begun: dict[tuple[Utterance, float], Iterator[Audio]] = {}

    def get_ready(self, utterance: Utterance) -> None:
        """Makes the first chunk now, in case this is the next thing to be said."""
        chunks = self._stream(utterance, 1.0)
        self._begun = {(utterance, 1.0): itertools.chain([*itertools.islice(chunks, 1)], chunks)}

    def stream(self, utterance: Utterance, speed: float = 1.0) -> Iterator[Audio]:
        """Each chunk is made when it is asked for, and carries its own rate. Recordings keep their own speed."""
        begun, self._begun = self._begun.get((utterance, speed)), {}
        yield from begun or self._stream(utterance, speed)

    def _stream(self, utterance: Utterance, speed: float) -> Iterator[Audio]:
        pause_s = 0.0
        for clause in utterance.clauses:
            for chunks, ending in self._pieces(clause, speed):
                for chunk in chunks:
                    if pause_s:
                        yield silence(pause_s / speed, chunk.rate_hz)
                        pause_s = 0.0
                    yield chunk
                pause_s = _COMMA_PAUSE_S if ending == "," else _SENTENCE_PAUSE_S

    def romanize(self, utterance: Utterance) -> str:
        """What the voice says, for the screen. Empty for a language that has no romanization."""
        return " ".join(filter(None, map(self._script.romanize, utterance.clauses)))

    def is_recorded(self, utterance: Utterance) -> bool:
        return all(map(self._recorded, utterance.clauses))

    def _pieces(self, clause: Clause, speed: float) -> Iterator[tuple[Iterator[Audio], str]]:
        if recording := self._recorded(clause):
            yield iter([recording]), "."
        else:
            for sentence in self._script.sentences(clause):
                yield self._synthesize(sentence, speed), sentence.ending

    def _recorded(self, clause: Clause) -> Audio | None:
        for recordings in self._recordings:
            audio = recordings.clause(clause.text)
            if audio is None and clause.spoken and recordings.has_parts:
                audio = recordings.joined(self._script.romanize(clause))
            if audio:
                return audio
        return None

    def _synthesize(self, sentence: Sentence, speed: float) -> Iterator[Audio]:
        ready = self._recent.get(sentence, speed)
        if ready is None and self._prepared and speed == 1.0:
            ready = self._prepared.get(sentence)
        if ready:
            yield ready
            return
        chunks = []
        for chunk in self._voice.stream(sentence, speed):
            chunks.append(chunk)
            yield chunk
        # A sentence that was interrupted never gets here, so half of one is never kept.
        if chunks:
            self._recent.put(sentence, speed, join(chunks))

"""Keeps the record, if one was asked for, and saves single turns for review."""

import io
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import soundfile

from device_app.audio import Audio
from device_app.config import Record
from device_app.conversation import record_files as files
from device_app.conversation.actions import Announced, Exchanged, Forget, News, Ready, SaveTurn, Trouble
from device_app.conversation.events import Notice
from device_app.conversation.record_files import Entry, Header
from device_app.conversation.trouble import trouble
from device_app.conversation.values import Party
from device_app.packs.files import MEGABYTE
from device_app.turn import ENGLISH, Candidate

_MOST_UNANNOUNCED = 200


class RecordKeeper:
    """A listener. Turns wait in memory until the respondent has heard the announcement, and are dropped without it."""

    def __init__(
        self,
        settings: Record,
        folder: Path,
        report: Callable[[Notice | Trouble], None],
        audio_of: Callable[[int], Audio | None],
    ) -> None:
        self._settings = settings
        self._folder = folder
        self._report = report
        self._audio_of = audio_of
        # A slow disk must not hold up the conversation.
        self._writer = ThreadPoolExecutor(1, "record")
        self._pair = ""
        self._path: Path | None = None
        self._waiting: deque[Entry] = deque(maxlen=_MOST_UNANNOUNCED)
        self._complained_about: tuple[Path, str] | None = None

    def __call__(self, news: News) -> None:
        if isinstance(news, Ready):
            self._pair = news.script.pair
        elif isinstance(news, Forget):
            self._path = None
            self._waiting.clear()
        elif isinstance(news, SaveTurn):
            self._writer.submit(self._save, self._header(), _saved_entry(news), self._audio_of(news.result.turn_id))
        elif isinstance(news, Announced) and self._settings.enabled:
            self._path = self._path or files.new_path(self._folder, files.CONVERSATION)
        elif isinstance(news, Exchanged) and self._settings.enabled:
            self._waiting.append(_exchange_entry(news))
        while self._path and self._waiting:
            self._writer.submit(self._append, self._path, self._header(), self._waiting.popleft())

    def close(self) -> None:
        self._writer.shutdown()

    def _header(self) -> Header:
        return Header(pair=self._pair, started=files.now())

    def _append(self, path: Path, header: Header, entry: Entry) -> None:
        def pieces() -> dict[Path, bytes]:
            begun = path.exists() and path.stat().st_size
            return {path: files.encode(entry) if begun else files.encode(header, entry)}

        problem = self._write(pieces)
        if problem and self._complained_about != (path, problem):
            self._report(Notice(problem))
        self._complained_about = (path, problem) if problem else None

    def _save(self, header: Header, entry: Entry, audio: Audio | None) -> None:
        path = files.new_path(self._folder, files.SAVED)
        sound = {path.with_suffix(".wav"): _wav(audio)} if audio else {}
        problem = self._write(lambda: sound | {path: files.encode(header, entry)})
        self._report(Notice(problem or "saved", requested=True))
        if not problem and entry.speaker == Party.RESPONDENT:
            self._report(Notice("saved", Party.RESPONDENT))

    def _write(self, make_pieces: Callable[[], dict[Path, bytes]]) -> str | None:
        """Gives the prompt that says what went wrong. A full record refuses more, and never drops what it has."""
        try:
            pieces = make_pieces()
            if files.size_bytes(self._folder) + sum(map(len, pieces.values())) > self._settings.max_mb * MEGABYTE:
                self._report(Trouble("the record is full: export it, then run `dragoman record wipe`"))
                return "record-full"
            for path, data in pieces.items():
                files.append(path, data)
        except OSError as error:
            self._report(trouble(f"writing to {self._folder}", error))
            return "record-failed"
        return None


def _exchange_entry(news: Exchanged) -> Entry:
    exchange = news.exchange
    return Entry(
        at=files.now(),
        speaker=exchange.speaker,
        language=exchange.candidate.meaning.language,
        transcript=exchange.transcript,
        standing=exchange.standing,
        outcome=news.outcome,
        repeated=exchange.repeated,
        reasons=tuple(map(str, exchange.candidate.reasons)),
        **_wording(exchange.candidate),
    )


def _saved_entry(news: SaveTurn) -> Entry:
    result, exchange = news.result, news.exchange
    candidate = exchange.candidate if exchange else result.best
    return Entry(
        at=files.now(),
        speaker=Party.OPERATOR if result.language == ENGLISH else Party.RESPONDENT,
        language=result.language,
        transcript=result.transcript,
        standing=exchange.standing if exchange else "",
        reasons=tuple(map(str, result.reasons)),
        **(_wording(candidate) if candidate else {}),
    )


def _wording(candidate: Candidate) -> dict[str, Any]:
    return {
        "meaning": candidate.meaning.text,
        "translation": candidate.translation.text,
        "translation_language": candidate.translation.language,
        "route": candidate.route,
    }


def _wav(audio: Audio) -> bytes:
    file = io.BytesIO()
    soundfile.write(file, audio.samples.clip(-1, 1), audio.rate_hz, "PCM_16", format="WAV")
    return file.getvalue()

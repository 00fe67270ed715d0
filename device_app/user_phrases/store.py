"""The user's phrases on disk: one file, replaced whole, with enough history to undo."""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import filelock

from device_app.errors import InputError
from device_app.packs.files import replacing
from device_app.phrasebook.user_phrase import StoredPhrases, UserPhrase

MAX_UNDO = 50
_FORMAT = 1
_LOCK_WAIT_S = 60


@dataclass(frozen=True)
class _Step:
    label: str
    before: Mapping[str, UserPhrase | None]


class PhraseStore:
    def __init__(self, user_folder: Path) -> None:
        self._path = user_folder / "phrases.json"
        self._index_folder = user_folder / "index"

    def stamp(self) -> tuple[int, int, int] | None:
        """Differs after every change. It costs one system call, so a running process can ask at each turn."""
        try:
            status = self._path.stat()
        except (FileNotFoundError, NotADirectoryError):
            return None
        return status.st_ino, status.st_mtime_ns, status.st_size

    def phrases(self) -> StoredPhrases:
        """Needs no lock, since the file is only ever replaced."""
        return StoredPhrases(self._read()[0].values(), self._index_folder)

    @contextmanager
    def editing(self, label: str) -> Iterator[dict[str, UserPhrase]]:
        """Gives the phrases by id. What the block changes is saved as one step, unless it raises."""
        with self._lock():
            before, history = self._read()
            after = dict(before)
            yield after
            changed = {id_: before.get(id_) for id_ in before | after if before.get(id_) != after.get(id_)}
            if changed:
                self._write(after, [*history, _Step(label, changed)][-MAX_UNDO:])

    def undo(self) -> str | None:
        """Gives the label of the step that it took back, or None when there is none."""
        with self._lock():
            phrases, history = self._read()
            if not history:
                return None
            step = history.pop()
            self._write({id_: phrase for id_, phrase in {**phrases, **step.before}.items() if phrase}, history)
            return step.label

    @contextmanager
    def _lock(self) -> Iterator[None]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with filelock.FileLock(self._path.with_suffix(".lock"), timeout=_LOCK_WAIT_S):
                yield
        except filelock.Timeout as error:
            raise InputError("Another command is changing the phrases: try again when it has ended.") from error

    def _read(self) -> tuple[dict[str, UserPhrase], list[_Step]]:
        try:
            data = json.loads(self._path.read_bytes())
            if data["format"] != _FORMAT:
                raise InputError(f"{self._path} is from another version of Dragoman: upgrade Dragoman.")
            history = [
                _Step(step["label"], {id_: entry and _phrase(entry) for id_, entry in step["before"].items()})
                for step in data["history"]
            ]
            return {entry["id"]: _phrase(entry) for entry in data["phrases"]}, history
        except (FileNotFoundError, NotADirectoryError):
            return {}, []
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(f"{self._path} is damaged: move it away and import your spreadsheets again.") from error

    def _write(self, phrases: Mapping[str, UserPhrase], history: list[_Step]) -> None:
        data = {
            "format": _FORMAT,
            "phrases": [asdict(phrase) for phrase in phrases.values()],
            "history": [asdict(step) for step in history],
        }
        with replacing(self._path) as draft:
            draft.write_text(json.dumps(data, ensure_ascii=False), encoding="utf-8", errors="replace")
        # An old index would keep the words of a phrase that was taken back.
        shutil.rmtree(self._index_folder, ignore_errors=True)


def _phrase(entry: dict[str, Any]) -> UserPhrase:
    variants = {code: tuple(texts) for code, texts in entry["variants"].items()}
    return replace(UserPhrase(**entry), variants=variants)

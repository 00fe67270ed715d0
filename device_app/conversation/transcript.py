"""The record as one self-contained, bilingual HTML page."""

import base64
from collections.abc import Iterator, Sequence
from html import escape

from device_app.conversation.record_files import Entry, RecordFile
from device_app.conversation.values import Standing
from device_app.html_page import page
from device_app.terminal_text import printable
from device_app.turn import ENGLISH, Route
from hw.events import Outcome

_STYLE = """
table { width: 100%; }
tr.respondent { background: #f1f5fa; }
td[lang] { width: 32%; }
small { color: #555; }
strong { color: #a33; }
"""
_WARNING = "<p>Recognized and translated by machine. Either column can be wrong.</p>"
_CAUTIONS: dict[str, str] = {
    Standing.UNSURE: "unsure",
    Standing.GAPS: "part of the answer only",
    "": "not passed on",
}
_ENDINGS: dict[str, str] = {Outcome.STOPPED: "cut short", Outcome.LOST: "not played in full"}


def transcript_page(files: Sequence[RecordFile]) -> str:
    return page("Dragoman transcript", _STYLE, [_WARNING, *(line for file in files for line in _section(file))])


def _section(file: RecordFile) -> Iterator[str]:
    title = "Saved for review" if file.is_saved_turn else "Conversation"
    yield f"<h2>{title}, {_text(file.header.started.replace('T', ' '))}</h2>"
    other = _text(file.header.pair.partition("-")[2])
    yield f"<table><tr><th>Time<th>Speaker<th>English<th>Respondent's language ({other})<th>Notes"
    yield from map(_row, file.entries)
    yield "</table>"
    if file.audio_path.exists():
        sound = base64.b64encode(file.audio_path.read_bytes()).decode()
        yield f'<p><audio controls src="data:audio/wav;base64,{sound}"></audio>'
    if file.unreadable_lines:
        yield f"<p><strong>Lines of this record that could not be read: {file.unreadable_lines}</strong>"


def _row(entry: Entry) -> str:
    said = _text(entry.meaning or entry.transcript)
    if entry.meaning and entry.transcript != entry.meaning:
        said += f'<br><small><span lang="en" dir="ltr">Heard:</span> <bdi>{_text(entry.transcript)}</bdi></small>'
    cells = [_cell(entry.language, said), _cell(entry.translation_language, _text(entry.translation))]
    english, other = cells if entry.language == ENGLISH else reversed(cells)
    cautions = [
        f"<strong>{note}</strong>" for note in (_CAUTIONS.get(entry.standing), _ENDINGS.get(entry.outcome)) if note
    ]
    remarks = {
        "confirmed by the speaker": entry.standing == Standing.CONFIRMED,
        "free translation": entry.route == Route.NEURAL,
        "repeated": entry.repeated,
    }
    notes = [*cautions, *(remark for remark, applies in remarks.items() if applies), *map(_text, entry.reasons)]
    speaker = _text(entry.speaker)
    return f'<tr class="{speaker}"><td>{_text(entry.at[11:19])}<td>{speaker}{english}{other}<td>{"; ".join(notes)}'


def _cell(language: str, markup: str) -> str:
    return f'<td lang="{_text(language)}" dir="auto">{markup}'


def _text(text: str) -> str:
    return escape(printable(text))

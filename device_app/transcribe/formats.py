"""Sentences as SRT, WebVTT, plain text or JSON. A header, any number of entries and a footer are a valid file."""

import html
import json
import re
import unicodedata
from dataclasses import dataclass

from device_app.terminal_text import printable
from device_app.transcribe.sentence import Sentence, Trust

FORMATS = ("srt", "vtt", "txt", "json")
JSON_FORMAT = 1

_NO_TRANSLATION = "[no translation]"
# SRT has no escapes, and players obey <i>, {\an8}, \N and &lt; in it. The full-width signs read the same.
_SRT_MARKUP = re.compile(r"[<>{}\\]|&(?=#?\w+;)")
_FULL_WIDTH = 0xFEE0
_EMBED, _POP, _MARK = "\u202b", "\u202c", "\u200f"


@dataclass(frozen=True)
class Layout:
    format: str
    source: str
    target: str

    def header(self) -> str:
        if self.format == "json":
            about = json.dumps({"format": JSON_FORMAT, "from": self.source, "to": self.target})
            return f'{about[:-1]}, "sentences": ['
        return "WEBVTT\n\n" if self.format == "vtt" else ""

    def footer(self, complete: bool) -> str:
        return f'\n], "complete": {json.dumps(complete)}}}\n' if self.format == "json" else ""

    def entry(self, number: int, sentence: Sentence) -> str:
        """`number` counts from 1."""
        if self.format == "json":
            return ("\n" if number == 1 else ",\n") + json.dumps(_fields(sentence), ensure_ascii=False)
        speaker = f"Speaker {sentence.speaker}"
        label = speaker if sentence.trust is Trust.SURE else f"{speaker} [{sentence.trust}]"
        lines = [_line(text) for text in (sentence.transcript, sentence.translation or _NO_TRANSLATION)]
        times = " --> ".join(clock(time_s, ".") for time_s in (sentence.start_s, sentence.end_s))
        if self.format == "txt":
            rows = [f"{times}  {label}", *(_directed(line, _MARK, _MARK) for line in lines)]
        elif self.format == "srt":
            safe = [_SRT_MARKUP.sub(lambda sign: chr(ord(sign[0]) + _FULL_WIDTH), line) for line in lines]
            rows = [str(number), times.replace(".", ","), label, *(_directed(line, _EMBED, _POP) for line in safe)]
        else:
            safe = [html.escape(_directed(line, _EMBED, _POP), quote=False) for line in lines]
            rows = [str(number), times, f"<v {speaker}>{label}", *safe]
        return "\n".join(rows) + "\n\n"


def clock(time_s: float, before_ms: str = "") -> str:
    """To the second, unless there is a sign to put before the milliseconds."""
    seconds, ms = divmod(round(1000 * time_s), 1000)
    whole = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return f"{whole}{before_ms}{ms:03}" if before_ms else whole


def _fields(sentence: Sentence) -> dict[str, object]:
    return {
        "start": sentence.start_s,
        "end": sentence.end_s,
        "speaker": sentence.speaker,
        "transcript": _line(sentence.transcript),
        "translation": sentence.translation and _line(sentence.translation),
        "trust": sentence.trust,
        "reasons": [*map(_line, sentence.reasons)],
        "meaning": sentence.meaning and _line(sentence.meaning),
        "route": sentence.route,
    }


def _line(text: str) -> str:
    """Never empty, since an empty line ends a subtitle."""
    return " ".join(printable(text).split()) or "…"


def _directed(line: str, opening: str, closing: str) -> str:
    """Players and terminals lay every line out from the left, which puts a Persian full stop at the wrong end."""
    kinds = [*map(unicodedata.bidirectional, line)]
    return f"{opening}{line}{closing}" if kinds.count("R") + kinds.count("AL") > kinds.count("L") else line

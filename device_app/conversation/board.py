"""What the terminal view shows, kept up to date from the conversation's news."""

from collections import deque
from dataclasses import dataclass

from device_app.conversation.actions import (
    Exchanged,
    FirstSound,
    Forget,
    Heard,
    News,
    Ready,
    Romanized,
    Say,
    Status,
    Trouble,
)
from device_app.conversation.values import Exchange, Line, Party, Purpose
from device_app.turn import TurnResult, Utterance
from hw.events import Outcome

_KEPT_ROWS = 50
# The screen shows these in its own way.
_UNSHOWN_PROMPTS = ("ready", "menu", "confirm", "unsure", "gaps")


@dataclass
class Row:
    """One turn."""

    turn_id: int
    speaker: Party
    result: TurnResult | None = None
    exchange: Exchange | None = None
    romanized: str = ""
    outcome: Outcome | None = None
    taken_ms: float | None = None


class Board:
    def __init__(self) -> None:
        self.status = Status()
        self.pair = ""
        self.language = ""
        self.rows: deque[Row] = deque(maxlen=_KEPT_ROWS)
        self.messages: deque[str] = deque(maxlen=4)
        self.troubles: deque[str] = deque(maxlen=2)

    def update(self, news: News) -> None:
        if isinstance(news, Status):
            if news.speaker and news.speaker is not self.status.speaker and not news.candidates:
                self.messages.clear()
            self.status = news
        elif isinstance(news, Ready):
            self.pair, self.language = news.script.pair, news.script.name
        elif isinstance(news, Forget):
            self.rows.clear()
            self.messages.clear()
        elif isinstance(news, Heard):
            self.rows.append(Row(news.result.turn_id, news.speaker, news.result))
        elif isinstance(news, Say):
            self._said(news.line)
        elif isinstance(news, Exchanged):
            self._row_of(news.exchange).outcome = news.outcome
            if news.outcome is Outcome.FINISHED and not self.status.lost:
                self.troubles.clear()
        elif isinstance(news, Trouble):
            self.troubles.append(news.text)
        else:
            self._annotate(news)

    def _said(self, line: Line) -> None:
        if line.exchange:
            self._row_of(line.exchange).outcome = None
        shown = line.to is Party.OPERATOR and line.purpose is Purpose.PROMPT and line.prompt_id not in _UNSHOWN_PROMPTS
        if shown and isinstance(line.sound, Utterance):
            self.messages.append(line.sound.text)

    def _annotate(self, news: News) -> None:
        for row in self.rows:
            if isinstance(news, FirstSound) and news.turn_id == row.turn_id and news.released_s is not None:
                row.taken_ms = 1000 * (news.at_s - news.released_s)
            elif isinstance(news, Romanized) and row.exchange and row.exchange.candidate.translation == news.utterance:
                row.romanized = news.text

    def _row_of(self, exchange: Exchange) -> Row:
        """A turn has a second row when a possible danger phrase was passed on beside its translation."""
        for row in self.rows:
            if row.turn_id == exchange.turn_id and (not row.exchange or row.exchange.candidate == exchange.candidate):
                break
        else:
            row = Row(exchange.turn_id, exchange.speaker)
            self.rows.append(row)
        row.exchange = exchange
        return row

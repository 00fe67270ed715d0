"""Draws the board. Conversation text goes in as `Text`, so that nothing in it is read as markup."""

from collections.abc import Iterator
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.rule import Rule
from rich.segment import Segment, SegmentLines
from rich.table import Table
from rich.text import Text

from device_app.conversation.actions import Activity, Status
from device_app.conversation.board import Board, Row
from device_app.conversation.keyboard import LONGEST_SENTENCE
from device_app.conversation.values import Party, Standing
from device_app.terminal_text import printable
from device_app.turn import Route
from hw.events import Outcome

METER_CELLS = 20
_ROWS_AROUND_MENU = 9
_COLOURS = {Party.OPERATOR: "cyan", Party.RESPONDENT: "green"}
_CAUTIONS = {Standing.UNSURE: "UNSURE", Standing.GAPS: "PART OF THE ANSWER"}
_ENDINGS = {Outcome.STOPPED: "CUT SHORT", Outcome.LOST: "NOT PLAYED"}


@dataclass(frozen=True)
class Screen:
    board: Board
    meter_cells: int
    typed: str
    holds: bool
    """The terminal reports a key's release."""
    recording: bool

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        def lines(*parts: RenderableType) -> list[list[Segment]]:
            return console.render_lines(Group(*parts), options.update(height=None))

        top, bottom = lines(self._title(), Rule(style="dim")), lines(*self._panel(console.height))
        room = max(0, console.height - len(top) - len(bottom))
        turns: list[list[Segment]] = []
        for row in reversed(self.board.rows):
            if len(turns) < room:
                turns = lines(self._row(row), Text()) + turns
        turns = turns[max(0, len(turns) - room) :] + lines(Text()) * (room - len(turns))
        yield SegmentLines([*top, *turns, *bottom][-console.height :], new_lines=True)

    def _name(self, party: Party) -> str:
        return "English" if party is Party.OPERATOR else printable(self.board.language)

    def _title(self) -> Table:
        status = self.board.status
        settings = Text()
        if self.board.pair:
            mode = f"{status.confirmation.replace('-', ' ')} ({status.threshold:g})"
            extras = [*["to a woman"] * status.female_addressee, *["quiet"] * status.quiet]
            settings = Text(" · ".join([f"confirm: {mode}", *extras]), "dim")
        if self.recording:
            settings.append("  ● record kept", "not dim bold red")
        languages = f"  English ⇄ {self._name(Party.RESPONDENT)}" if self.board.pair else ""
        return _sides(Text.assemble(("Dragoman", "bold"), languages), settings)

    def _row(self, row: Row) -> Table:
        grid = Table.grid(expand=True, padding=(0, 2))
        grid.add_column(width=max(9, len(self.board.language)), no_wrap=True)
        grid.add_column(ratio=1, overflow="fold")
        speaker = Text(self._name(row.speaker), f"bold {_COLOURS[row.speaker]}")
        transcript = row.result.transcript if row.result else row.exchange.transcript if row.exchange else ""
        undecided = row is self.board.rows[-1] and not row.exchange and self.board.status.candidates
        grid.add_row(speaker, _sides(_plain(transcript), Text() if undecided else _remarks(row)))
        if exchange := row.exchange:
            if _letters(exchange.candidate.meaning.text) != _letters(transcript):
                grid.add_row(Text("as", "dim"), _plain(exchange.candidate.meaning.text))
            grid.add_row(Text("→", _COLOURS[row.speaker]), _plain(exchange.candidate.translation.text, "bold"))
            if row.romanized:
                grid.add_row("", _plain(row.romanized, "italic dim"))
        elif row.result:
            for reason in row.result.reasons:
                grid.add_row("", _plain(reason.detail, "yellow"))
        return grid

    def _panel(self, height: int) -> Iterator[RenderableType]:
        board, status = self.board, self.board.status
        yield from _choices(status, max(1, height - _ROWS_AROUND_MENU))
        if board.messages:
            yield _plain(" ".join(board.messages), "yellow")
        for trouble in board.troubles:
            yield _plain(trouble, "red")
        if status.not_asked and not status.menu:
            yield Text.assemble(("Not asked yet: ", "dim"), printable(status.not_asked))
        yield Rule(style="dim")
        meter = Text.assemble(("level ", "dim"), ("█" * self.meter_cells, "green"))
        meter.append("░" * (METER_CELLS - self.meter_cells), "dim")
        yield _sides(self._activity(), meter)
        if len(self.typed) > LONGEST_SENTENCE:
            yield Text(f"That is over {LONGEST_SENTENCE} characters, too long for one turn. Esc clears it.", "red")
        else:
            typed = _plain(self.typed) if self.typed else Text("or type a sentence in either language", "dim")
            yield Text.assemble("› ", typed)
        yield Text(self._keys(), "dim")

    def _activity(self) -> Text:
        status = self.board.status
        speaker = self._name(status.speaker) if status.speaker else ""
        label, style = {
            Activity.LOADING: ("Loading the models", "yellow"),
            Activity.READY: ("Ready", "green"),
            Activity.SPEAKING: ("Speaking", "cyan"),
            Activity.LISTENING: (f"● Listening: {speaker}", "red"),
            Activity.WORKING: ("Translating", "yellow"),
            Activity.CONFIRMING: ("Say this?", "yellow"),
            Activity.CHECKING: ("Asking them: did you say this?", "yellow"),
            Activity.MENU: ("Menu", "cyan"),
        }[status.activity]
        lost = f"  not working: {', '.join(status.lost).replace('_', ' ')}" if status.lost else ""
        return Text.assemble((label, f"bold {style}"), (lost, "red"))

    def _keys(self) -> str:
        activity = self.board.status.activity
        if activity is Activity.MENU:
            return "↑ ↓ move   Enter choose   Esc close"
        if activity is Activity.CONFIRMING:
            return "Enter say it   ↓ next alternative   Esc cancel   ← speak again"
        if activity is Activity.LISTENING:
            return f"{'Let go' if self.holds else 'The same key again'} to translate   Esc cancel"
        verb = "Hold" if self.holds else "Press"
        return f"{verb} ← English  → {self._name(Party.RESPONDENT)}   ↑ repeat   Tab menu   ! warning   Ctrl-C quit"


def _choices(status: Status, rows: int) -> Iterator[Text]:
    first = max(0, min(status.index - rows // 2, len(status.menu) - rows))
    for index, label in list(enumerate(status.menu))[first : first + rows]:
        yield _option(label.rstrip("."), index == status.index)
    for index, candidate in enumerate(status.candidates):
        english = candidate.translation if status.speaker is Party.RESPONDENT else candidate.meaning
        yield _option(english.text, index == status.index)


def _remarks(row: Row) -> Text:
    exchange = row.exchange
    if exchange is None:
        return Text("not passed on", "yellow")
    cautions = [_CAUTIONS.get(exchange.standing), _ENDINGS.get(row.outcome) if row.outcome else None]
    facts = ["phrase" if exchange.candidate.route is Route.PHRASE else "free translation"]
    if exchange.standing is Standing.CONFIRMED:
        facts.append("confirmed")
    if (taken_ms := row.taken_ms or (sum(row.result.ms.values()) if row.result else None)) is not None:
        facts.append(f"{taken_ms:.0f} ms")
    return Text.assemble(*((f"{note} ", "bold yellow") for note in cautions if note), (" · ".join(facts), "dim"))


def _option(text: str, chosen: bool) -> Text:
    return _plain(f"{'▸' if chosen else ' '} {text}", "bold" if chosen else "")


def _sides(left: Text, right: Text) -> Table:
    grid = Table.grid(expand=True, padding=(0, 1))
    grid.add_column(ratio=1, overflow="fold")
    grid.add_column(justify="right")
    grid.add_row(left, right)
    return grid


def _plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def _letters(text: str) -> list[str]:
    return [character for character in text.casefold() if character.isalnum()]

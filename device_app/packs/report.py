"""What `setup` tells the user while it works, and at the end."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TimeRemainingColumn, TransferSpeedColumn

from device_app.packs.download import OnProgress
from device_app.packs.manifest import Candidate, Role
from device_app.packs.record import InstalledModel
from device_app.terminal_text import printable

_ROLES = {
    Role.VOICE: "speak {}",
    Role.RECOGNIZER: "hear {}",
    Role.FROM_ENGLISH: "translate en to {}",
    Role.TO_ENGLISH: "translate {} to en",
}


@dataclass(frozen=True)
class Miss:
    """A candidate that was wanted and not installed."""

    language: str
    role: Role
    candidate: Candidate
    reason: str


def describe(language: str, role: Role) -> str:
    return _ROLES[role].format(language)


def summary(models: Sequence[InstalledModel], misses: Sequence[Miss]) -> list[str]:
    lines = [
        f"  {describe(entry.language, entry.role):<22}{entry.name} ({entry.licence}; {entry.memory_mb} MB of memory)"
        for entry in models
    ]
    if misses:
        lines.append("Not installed (run `setup` again to retry):")
    for miss in misses:
        lines.append(f"  {describe(miss.language, miss.role):<22}{miss.candidate.name}: {miss.reason}.")
        if miss.candidate.without:
            lines.append(f"  {'':<22}Without it: {miss.candidate.without}")
    return [printable(line) for line in lines]


class Reporter:
    """Writes to standard error: bars on a terminal, one line for each step elsewhere."""

    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)

    def note(self, text: str) -> None:
        self._console.print(printable(text))

    @contextlib.contextmanager
    def step(self, label: str) -> Iterator[None]:
        self.note(label)
        with self._console.status(""):
            yield

    @contextlib.contextmanager
    def transfer(self, label: str) -> Iterator[OnProgress]:
        self.note(label)
        columns = TextColumn(" "), BarColumn(), DownloadColumn(), TransferSpeedColumn(), TimeRemainingColumn()
        with Progress(*columns, console=self._console, transient=True, disable=not self._console.is_terminal) as bars:
            task = bars.add_task("", total=None)
            yield lambda done, total: bars.update(task, completed=done, total=total)

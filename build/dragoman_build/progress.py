"""Progress of long work, on standard error."""

import time
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from rich.console import Console
from rich.progress import Progress, track

from device_app.terminal_text import printable

Item = TypeVar("Item")

_CONSOLE = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
_LINE_EVERY_S = 30


def say(text: str) -> None:
    _CONSOLE.print(printable(text))


def each(items: Sequence[Item], doing: str) -> Iterable[Item]:
    return track(items, doing, console=_CONSOLE, transient=True, disable=not _CONSOLE.is_terminal)


def show_training(steps: Iterator[tuple[float, float]], epochs: int) -> None:
    """`steps` gives epochs done and the loss. A line now and then serves a log file, which has no bar."""
    losses, said_s = [], time.monotonic()
    with Progress(console=_CONSOLE, transient=True, disable=not _CONSOLE.is_terminal) as bar:
        task = bar.add_task("Training", total=epochs)
        for done, loss in steps:
            bar.update(task, completed=done)
            losses.append(loss)
            if time.monotonic() - said_s > _LINE_EVERY_S or done >= epochs:
                say(f"epoch {done:.2f} of {epochs}: loss {sum(losses) / len(losses):.3f}")
                losses, said_s = [], time.monotonic()

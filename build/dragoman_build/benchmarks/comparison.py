"""Our turns beside the cascade's, on the same recordings."""

import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from dragoman_build.benchmarks.live import Turn
from dragoman_build.evaluation.findings import Cell, Findings, percent
from dragoman_build.scoring import percentile, wer

Measure = Callable[[Sequence[float]], float]
_COLUMNS = (
    *("Speaker", "Route", "Release ms", "Turns timed", "Median ms", "Sooner", "95th percentile ms", "Sooner"),
    *("Spoken unasked %", "Their median ms", "WER", "CPU s a turn"),
)


@dataclass(frozen=True)
class Comparison:
    speaker: str
    route: str
    release_ms: int
    turns: Sequence[tuple[str, Turn, Turn]]
    """What was said, our turn and the cascade's."""

    @property
    def timed(self) -> list[tuple[float, float]]:
        return [(ours.ms, theirs.ms) for _, ours, theirs in self.turns if ours.ms is not None and theirs.ms is not None]

    def ms(self, measure: Measure) -> tuple[float, float]:
        ours, theirs = zip(*self.timed, strict=True)
        return measure(ours), measure(theirs)


def table(comparisons: Sequence[Comparison]) -> Findings:
    title = "From the release to the first translated sound. Pairs are ours / the cascade's"
    return Findings(title, _COLUMNS, [*map(_row, comparisons)])


def _row(comparison: Comparison) -> list[Cell]:
    said, *sides = zip(*comparison.turns, strict=True)
    times: list[Cell] = []
    for measure in statistics.median, percentile:
        ours, theirs = comparison.ms(measure) if comparison.timed else (0, 0)
        times += [f"{ours:.0f} / {theirs:.0f}", f"{theirs / ours:.1f}x"] if ours else ["", ""]
    unasked = [turn.ms for turn in sides[0] if turn.unasked]
    return [
        *(comparison.speaker, comparison.route, comparison.release_ms, f"{len(comparison.timed)} of {len(said)}"),
        *times,
        round(percent([turn.unasked for turn in sides[0]])),
        round(statistics.median(unasked)) if unasked else "",
        " / ".join(f"{wer(said, [turn.transcript for turn in side]):.1f}" for side in sides),
        " / ".join(f"{statistics.mean(turn.cpu_s for turn in side):.2f}" for side in sides),
    ]

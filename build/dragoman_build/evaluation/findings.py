"""What an evaluation is given, and what it gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from device_app.pipeline import Pipeline
from device_app.turn import Decision, TurnResult
from dragoman_build.recordings import Clip, evenly, is_test_set, read_clips, split_speakers

Cell = str | int | float


@dataclass
class Subject:
    pipeline: Pipeline
    data: Path
    limit: int | None = None
    """At most this many items of each set."""
    traps: Sequence[Path] = ()
    noises: Sequence[str] = ()
    interviews: Sequence[Path] = ()

    @cached_property
    def other(self) -> str:
        return self.pipeline.pack.other.language

    def recordings(self, language: str) -> dict[str, list[Clip]]:
        """By folder, from the speakers that `calibrate` leaves alone."""
        return {
            folder.name: evenly(split_speakers(read_clips(folder))[1], self.limit) for folder in self.folders(language)
        }

    def folders(self, language: str) -> list[Path]:
        """Of recordings that nothing was trained on."""
        manifests = (sorted(self.data.glob(f"speech/{code}-*/manifest.tsv")) for code in self.codes(language))
        return [path.parent for some in manifests for path in some if is_test_set(path.parent)]

    def codes(self, language: str) -> list[str]:
        """Its own, then those that it is heard as: speakers of Iraqi may answer in Standard Arabic."""
        return list(dict.fromkeys([language, *self.pipeline.phrasebook.languages[language].heard_as]))


@dataclass(frozen=True)
class Line:
    """One turn, for a person to read and rate."""

    group: str
    source: str
    reference: str
    result: TurnResult
    right: bool | None = None
    """Where a program can tell."""

    @property
    def translation(self) -> str:
        return self.result.best.translation.text if self.result.best else ""

    @property
    def spoken(self) -> bool:
        return self.result.decision is Decision.SPEAK


@dataclass
class Findings:
    title: str
    columns: Sequence[str]
    rows: list[Sequence[Cell]] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)

    def cells(self) -> list[list[str]]:
        return [[f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row] for row in self.rows]

    def markdown(self) -> str:
        rows = [self.columns, ["---"] * len(self.columns), *self.cells()]
        return f"### {self.title}\n\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows)


def percent(flags: Sequence[object]) -> float:
    return 100 * sum(map(bool, flags)) / max(len(flags), 1)

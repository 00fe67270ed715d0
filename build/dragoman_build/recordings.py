"""A folder of recordings with a manifest.tsv: `file`, `speaker`, `transcript` and, if known, `english`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from device_app.audio import Audio
from device_app.audio_files import read_audio
from device_app.errors import InputError
from device_app.sheets import read_columns

Item = TypeVar("Item")

_TUNING_SHARE = 0.255


@dataclass(frozen=True)
class Clip:
    path: Path
    speaker: str
    transcript: str
    english: str = ""

    def audio(self) -> Audio:
        return read_audio(self.path)


def read_clips(folder: Path) -> list[Clip]:
    manifest = folder / "manifest.tsv"
    clips = []
    for line, row in read_columns(manifest, ("file", "transcript")):
        if not (folder / row["file"]).is_file():
            raise InputError(f"{manifest}, line {line}: there is no file '{row['file']}' beside it.")
        clips.append(Clip(folder / row["file"], row.get("speaker", ""), row["transcript"], row.get("english", "")))
    return clips


def is_test_set(folder: Path) -> bool:
    """A folder named for adaptation has been trained on."""
    return not folder.name.endswith("-adapt")


def split_speakers(clips: Sequence[Clip]) -> tuple[list[Clip], list[Clip]]:
    """A quarter of the clips for tuning, and the rest for reporting, with no speaker in both.

    Tuning gets the speakers with the fewest clips, since it gains most from many voices.
    """
    counts = Counter(clip.speaker for clip in clips)
    tuning, taken = set(), 0
    for speaker in sorted(counts, key=lambda speaker: (counts[speaker], speaker)):
        taken += counts[speaker]
        if taken <= _TUNING_SHARE * len(clips):
            tuning.add(speaker)
    return [clip for clip in clips if clip.speaker in tuning], [clip for clip in clips if clip.speaker not in tuning]


def evenly(items: Sequence[Item], count: int | None) -> list[Item]:
    """At most `count` items, spread over the whole sequence."""
    if count is None or count >= len(items):
        return list(items)
    return [items[index * len(items) // count] for index in range(count)]

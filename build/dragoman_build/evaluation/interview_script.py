"""A scripted interview: what each party means to say, and how to tell whether it arrived."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from device_app.conversation.values import Party
from device_app.errors import InputError
from device_app.language.tables import read_table
from device_app.turn import ENGLISH, Utterance
from dragoman_build.evaluation.traps import is_right


@dataclass(frozen=True)
class Step:
    speaker: Party
    wordings: Sequence[str]
    """The first, and what they try if it fails."""
    fact: str
    """Empty for a question or a greeting."""
    patterns: Mapping[str, Sequence[str]]
    """By language, what a text must match; after `!`, what it must not."""

    def is_meant_by(self, words: Utterance) -> bool:
        patterns = self.patterns[words.language]
        must = " && ".join(pattern for pattern in patterns if not pattern.startswith("!"))
        must_not = "|".join(pattern[1:] for pattern in patterns if pattern.startswith("!"))
        return is_right({"must": must, "must_not": must_not}, words.text)


def read_script(path: Path, other: str) -> list[Step]:
    """Empty if the script does not have the language."""
    steps = []
    for place, row in read_table(path, ("speaker", "fact", ENGLISH, f"{ENGLISH}_must")):
        if other not in row:
            return []
        patterns = {code: row.get(f"{code}_must", "").split(" && ") for code in (ENGLISH, other)}
        try:
            speaker = Party(row["speaker"].lower())
            for pattern in (*patterns[ENGLISH], *patterns[other]):
                re.compile(pattern.removeprefix("!"))
        except (ValueError, re.error) as error:
            raise InputError(f"{place}: {error}. Correct the speaker or the pattern.") from error
        own, theirs = (ENGLISH, other) if speaker is Party.OPERATOR else (other, ENGLISH)
        wordings = [wording.strip() for wording in row[own].split("|") if wording.strip()]
        if not wordings or not all(map(all, patterns.values())):
            raise InputError(f"{place}: the {speaker}'s row needs '{own}', '{own}_must' and '{theirs}_must'.")
        steps.append(Step(speaker, wordings, row["fact"], patterns))
    return steps

"""Measures a voice by recognizing what it says."""

import difflib
import random
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np
from rapidfuzz.distance import Levenshtein

from device_app.audio import HEARING_RATE_HZ, Audio
from device_app.hear.recognizer import Recognizer
from device_app.language.language import Language
from device_app.packs.pack import Pack, Side
from device_app.phrasebook.entries import Value
from device_app.phrasebook.loader import load
from device_app.phrasebook.render import Renderer
from device_app.phrasebook.wording import NUMBER
from device_app.speak.shipped_text import phrase_rows, rows
from device_app.turn import Clause, Hearing

_AMOUNTS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 30, 50, 100, 200, 250, 500)
_DOSE_UNITS = 4
_PAD_SAMPLES = HEARING_RATE_HZ // 5
_NEGATIONS = {"not", "no", "cannot", "never"}
_AUXILIARIES = {"do", "does", "did", "can", "a", "an", "any"}


@dataclass(frozen=True)
class Trial:
    clause: Clause
    rivals: tuple[str, ...] = ()
    """What it must not be taken for."""
    written: str = ""
    """The clause with its number in words, as the rivals have theirs."""


@dataclass(frozen=True)
class Outcome:
    trial: Trial
    heard: str
    wrong_characters: int
    characters: int
    margin: float | None
    """The log-probability of what was said, less that of its best rival."""


def trials(pack: Pack, side: Side, number_words: Callable[[int], str]) -> dict[str, list[Trial]]:
    """From the shipped phrasebook, in a fixed random order."""
    phrases = list(_plain_phrases(pack, side))
    found = {
        "sentences": [Trial(clause) for _, _, clause in phrases],
        "doses": list(_doses(pack, side, number_words)),
        "negation": list(_negations(phrases)),
        "commands": list(_commands([clause for _, tags, clause in phrases if "urgent" in tags])),
    }
    for group in found.values():
        random.Random(0).shuffle(group)
    return found


def run_trial(trial: Trial, audio: Audio, recognizer: Recognizer, letters: Callable[[str], str]) -> Outcome:
    recognizer.feed(np.pad(audio.resampled(HEARING_RATE_HZ).samples, _PAD_SAMPLES))
    hearing = recognizer.finish()
    written = trial.written or trial.clause.text
    said = letters(written)
    # A recognizer that loops would otherwise outweigh every other sentence.
    wrong = min(len(said), Levenshtein.distance(said, letters(hearing.best.text)))
    return Outcome(trial, hearing.best.text, wrong, len(said), _margin(hearing, written, trial.rivals))


def _margin(hearing: Hearing, said: str, rivals: Sequence[str]) -> float | None:
    if not rivals or hearing.force is None:
        return None
    scores = [hypothesis.log_prob or 0.0 for hypothesis in hearing.force([said, *rivals])]
    return scores[0] - max(scores[1:])


def _plain_phrases(pack: Pack, side: Side) -> Iterator[tuple[str, str, Clause]]:
    """Each one's English, its tags, and its clause in the side's language."""
    for english, row in phrase_rows(pack.english.folder, side.folder):
        if "{" not in row["text"]:
            yield english["text"], english["tags"], Clause(row["text"], row.get("spoken") or None)


def _doses(pack: Pack, side: Side, number_words: Callable[[int], str]) -> Iterator[Trial]:
    languages = {each.language: Language.load(each.folder) for each in (pack.english, pack.other)}
    _, values = load(languages)
    renderer = Renderer(values, languages)
    units = [row["id"] for row in rows(side.folder, "slots/dose.tsv") if row["text"].startswith("{number}")]
    units = [unit for unit in units if unit in values["dose"]]
    for unit in units[:_DOSE_UNITS]:
        clauses = {
            amount: renderer.value(Value("dose", unit, ((NUMBER, Value(NUMBER, str(amount))),)), side.language)
            for amount in _AMOUNTS
        }
        written = {amount: clause.text.replace(str(amount), number_words(amount)) for amount, clause in clauses.items()}
        for amount, clause in clauses.items():
            others = [wording for other, wording in written.items() if other != amount]
            rivals = difflib.get_close_matches(written[amount], others, n=3, cutoff=0)
            yield Trial(clause, tuple(rivals), written[amount])


def _negations(phrases: Sequence[tuple[str, str, Clause]]) -> Iterator[Trial]:
    """Both phrases of each pair whose English differs only in being negated."""
    groups: dict[tuple[str, ...], dict[bool, Clause]] = {}
    for english, _, clause in phrases:
        words = re.findall(r"[a-z]+|\?", english.lower().replace("n't", " not"))
        core = tuple(word for word in words if word not in _NEGATIONS | _AUXILIARIES)
        groups.setdefault(core, {})[not _NEGATIONS.isdisjoint(words)] = clause
    for group in groups.values():
        for one, other in permutations(group.values(), 2):
            yield Trial(one, (other.text,))


def _commands(commands: Sequence[Clause]) -> Iterator[Trial]:
    for clause in commands:
        others = sorted({other.text for other in commands} - {clause.text})
        yield Trial(clause, tuple(difflib.get_close_matches(clause.text, others, n=3, cutoff=0)))

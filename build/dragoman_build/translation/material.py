"""Gathers, screens and weighs the text that a model is trained on."""

import random
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from device_app.errors import InputError
from device_app.translate.direction import Direction
from device_app.turn import ENGLISH
from dragoman_build import progress
from dragoman_build.corpus import Sentence, corpus_files, forbidden_keys, read_parallel, screen
from dragoman_build.expansion import expand_frames, expand_phrasebook
from dragoman_build.recordings import evenly
from dragoman_build.scoring import sentence_key
from dragoman_build.source_pack import SourcePack
from dragoman_build.translation.calibration import HeldOut
from dragoman_build.translation.recipe import Material
from dragoman_build.translation.verdicts import read_verdicts

_FAULTS_SHOWN = 10
_MAX_HELD_OUT = 700
_EXTRA_WEIGHT = 0.5
_DICTIONARY_WEIGHT = 1.0
# Of the corpus's own weight, so that templates cannot swamp real sentences.
_PHRASEBOOK_SHARE = 0.3
_FRAMES_SHARE = 0.12


@dataclass(frozen=True)
class Sources:
    corpus: Sequence[Path]
    extra: Sequence[Path] = ()
    dictionary: Sequence[Path] = ()
    frames: Path | None = None
    exclude: Sequence[Path] = ()
    off_domain: Sequence[Path] = ()
    understood: Sequence[Path] = ()
    judged: Sequence[Path] = ()


def gather(pack: SourcePack, sources: Sources) -> Material:
    corpus, extra, dictionary = (_read(pack, paths) for paths in (sources.corpus, sources.extra, sources.dictionary))
    extra += [replace(row, into_english_only=True) for row in _read(pack, sources.understood)]
    if not corpus:
        raise InputError("The corpus has no usable sentence pairs.")
    tests = forbidden_keys(sources.exclude)
    development, off_domain = (
        evenly([row for row in _without(rows, tests) if row.held_out], _MAX_HELD_OUT) for rows in (corpus, extra)
    )
    off_domain += evenly(_without(_read(pack, sources.off_domain), tests), _MAX_HELD_OUT // 4)
    verdicts = read_verdicts(sources.judged, (ENGLISH, pack.other.code))
    forbidden = tests | {sentence_key(row.english) for row in development + off_domain}
    forbidden |= {sentence_key(text) for texts in verdicts.values() for text in texts}
    corpus, extra, dictionary = (_without(rows, forbidden) for rows in (corpus, extra, dictionary))
    phrases = _without(list(expand_phrasebook(pack.phrasebook, random.Random(0))), forbidden)
    frames = _without(expand_frames(sources.frames) if sources.frames else [], forbidden)
    progress.say(
        f"{len(corpus)} sentence pairs, {len(extra)} extra, {len(dictionary)} dictionary entries, "
        f"{len(phrases)} from the phrasebook, {len(frames)} from frames, {len(development) + len(off_domain)} held out"
    )
    weighted = [
        *((row, 1.0) for row in corpus),
        *((row, _EXTRA_WEIGHT) for row in extra),
        *((row, _DICTIONARY_WEIGHT) for row in dictionary),
        *_capped(phrases, _PHRASEBOOK_SHARE * len(corpus)),
        *_capped(frames, _FRAMES_SHARE * len(corpus)),
    ]
    terms = {row.english: row.other for row in reversed(dictionary)}
    names = dict(Direction.of(pack.phrasebook, ENGLISH).names)
    return Material(weighted, HeldOut(development, off_domain, verdicts), terms, names)


def _read(pack: SourcePack, paths: Sequence[Path]) -> list[Sentence]:
    sentences: dict[tuple[str, str, str], Sentence] = {}
    faults: list[str] = []
    for path in corpus_files(paths):
        kept, file_faults = screen(read_parallel(path), pack.english, pack.other)
        sentences |= {(row.english, row.other, row.colloquial): row for row in kept}
        faults += file_faults
    for fault in faults[:_FAULTS_SHOWN]:
        progress.say(f"Left out {fault}")
    if len(faults) > _FAULTS_SHOWN:
        progress.say(f"Left out {len(faults) - _FAULTS_SHOWN} more")
    return list(sentences.values())


def _without(sentences: Sequence[Sentence], keys: Collection[str]) -> list[Sentence]:
    return [
        row
        for row in sentences
        if not any(sentence_key(text) in keys for text in (row.english, row.other, row.colloquial))
    ]


def _capped(sentences: Sequence[Sentence], total_weight: float) -> Iterator[tuple[Sentence, float]]:
    return ((row, min(1.0, total_weight / len(sentences))) for row in sentences)

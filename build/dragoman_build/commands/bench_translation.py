"""`dragoman-build bench-translation`"""

import argparse
import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from device_app.backends import load_translator
from device_app.errors import InputError
from device_app.packs.store import open_pack
from device_app.pipeline import Pipeline
from device_app.translate.direction import Direction
from device_app.translate.marian_model import open_model
from device_app.translate.pieces import language_piece
from device_app.turn import ENGLISH
from dragoman_build.corpus import corpus_files, read_parallel
from dragoman_build.evaluation.findings import Findings
from dragoman_build.recordings import evenly
from dragoman_build.scoring import percentile

_WORDS = 10
_SENTENCES = 200
_SETTLE_S = 0.3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pair", metavar="PAIR")
    parser.add_argument(
        "corpus", type=Path, nargs="+", help=f"sentence pairs, of which those with {_WORDS} English words are timed"
    )


def run(arguments: argparse.Namespace) -> int:
    from dragoman_build.benchmarks.cascade import own_model
    from dragoman_build.benchmarks.ctranslate2 import CTranslate2, convert

    rows = [row for path in corpus_files(arguments.corpus) for row in read_parallel(path)]
    texts = evenly([row.english for row in rows if len(row.english.split()) == _WORDS], _SENTENCES)
    if not texts:
        raise InputError(f"The corpus has no English sentence of {_WORDS} words.")
    pipeline = Pipeline(open_pack(arguments.pair))
    side, target = pipeline.pack.english, pipeline.pack.other.language
    with TemporaryDirectory() as converted:
        convert(own_model(side), target, Path(converted))
        ours, theirs = open_model(own_model(side)), CTranslate2(own_model(side), Path(converted))
    direction = Direction.of(pipeline.phrasebook, ENGLISH)
    translator = load_translator(next(model for model in side.translators if model.backend == "marian"), direction)
    sources = {
        text: (ours.pieces.ids[language_piece(target)], *ours.pieces.encode(direction.source.words(text).text))
        for text in texts
    }
    ways: dict[str, Callable[[str], object]] = {
        "CTranslate2, greedy": lambda text: theirs.translate(sources[text]),
        "Dragoman, greedy": lambda text: ours.search(sources[text], target).greedy(),
        "CTranslate2, beam of 4": lambda text: theirs.translate(sources[text], 4),
        "Dragoman as shipped: beam of 4, and scored backwards": translator.translate,
        "Dragoman's whole turn, with the phrasebook and the checks": lambda text: pipeline.translate_text(
            text, ENGLISH
        ),
    }
    findings = Findings(f"{len(texts)} sentences of {_WORDS} words", ("Translator", "Median ms", "95th percentile"))
    findings.rows += [
        (name, statistics.median(times), percentile(times))
        for name, way in ways.items()
        for times in [_time(way, texts)]
    ]
    same = sum(theirs.translate(source) == ours.search(source, target).greedy().tokens for source in sources.values())
    print(f"{findings.markdown()}\nThe two greedy searches agree on {same} of {len(sources)}.")
    return 0


def _time(translate: Callable[[str], object], texts: Sequence[str]) -> list[float]:
    time.sleep(_SETTLE_S)
    translate(texts[-1])
    times = []
    for text in texts:
        started_s = time.perf_counter()
        translate(text)
        times.append(1000 * (time.perf_counter() - started_s))
    return times

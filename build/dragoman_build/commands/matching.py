"""`dragoman-build matching`: the time from a transcript to a decision, on a phrasebook many times the size."""

import argparse
import shutil
import statistics
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from random import Random

from device_app.language import Language
from device_app.language.tables import read_table
from device_app.packs.pack import Pack, Side
from device_app.phrasebook import Phrasebook, build_index_cache
from device_app.phrasebook.loader import PHRASES, SLOTS
from device_app.translate.router import Router
from device_app.turn import Hearing, Hypothesis
from dragoman_build.sample_readings import sample_reading
from dragoman_build.source_pack import SourcePack, add_pack_argument

LIMIT_MS = 15
_WORDINGS = ("text", "text_f", "variants")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = f"The exit status is 1 if a 95th percentile is over {LIMIT_MS} ms."
    add_pack_argument(parser)
    parser.add_argument("--times", type=int, default=10, help="the phrasebook's size (default: %(default)s)")
    parser.add_argument("--turns", type=int, default=300, help="of each kind (default: %(default)s)")


def run(arguments: argparse.Namespace) -> int:
    source = SourcePack(arguments.pack)
    with tempfile.TemporaryDirectory() as folder:
        english, other = (_multiplied(side, arguments.times, Path(folder)) for side in source.pack.sides)
        pack = Pack(source.pair, english, other, Path(folder), Path(folder))
        build_index_cache(pack)
        started = time.perf_counter()
        book = Phrasebook.load(pack)
        router = Router(book)
        router.warm_up()
        print(f"{len(book.phrases):,} phrases, ready in {time.perf_counter() - started:.2f} s")
    slowest = 0.0
    for language in book.languages:
        for kind, texts in _turns(source.phrasebook, language, max(2, arguments.turns)):
            ms = [_time_ms(router, text, language) for text in texts]
            high = statistics.quantiles(ms, n=20, method="inclusive")[-1]
            slowest = max(slowest, high)
            print(f"{language}, {kind}: median {statistics.median(ms):.1f} ms, 95th percentile {high:.1f} ms")
    return int(slowest > LIMIT_MS)


def _time_ms(router: Router, text: str, language: str) -> float:
    started = time.perf_counter()
    router.route([Hearing(Hypothesis(text), confidence=1.0)], language)
    return (time.perf_counter() - started) * 1000


def _turns(book: Phrasebook, language: str, count: int) -> Iterator[tuple[str, list[str]]]:
    random = Random(0)
    phrases = list(book.phrases.values())

    def sentence() -> str:
        reading = sample_reading(book, random.choice(phrases), random)
        return random.choice(list(islice(book.surfaces(reading, language), 20)))

    def shuffled() -> str:
        words = f"{sentence()} {sentence()}".split()
        return " ".join(random.sample(words, len(words)))

    yield "one phrase", [sentence() for _ in range(count)]
    yield "three clauses", [". ".join(sentence().rstrip(".") for _ in range(3)) for _ in range(count)]
    yield "no phrase", [shuffled() for _ in range(count)]


def _multiplied(side: Side, times: int, folder: Path) -> Side:
    """Each copy of a phrase ends in a made-up word, so it shares the longest possible start with the real one."""
    target = folder / side.language
    shutil.copytree(side.folder / SLOTS, target / SLOTS)
    for path in (*side.folder.glob("*.toml"), *side.folder.glob("*.tsv")):
        shutil.copy(path, target)
    (target / PHRASES).mkdir()
    language = Language.load(side.folder)
    for path in (side.folder / PHRASES).glob("*.tsv"):
        rows = [row for _, row in read_table(path, ())]
        copies = [_marked(row, copy, language) for copy in range(1, times) for row in rows]
        lines = ["\t".join(row) for row in rows[:1]] + ["\t".join(row.values()) for row in rows + copies]
        (target / PHRASES / path.name).write_text("\n".join(lines), encoding="utf-8")
    return replace(side, folder=target)


def _marked(row: dict[str, str], copy: int, language: Language) -> dict[str, str]:
    word = language.from_latin("".join(Random(copy).choices("bdfgklmnprst", k=6))).text
    marked = {
        name: " | ".join(f"{part} {word}" for part in row[name].split("|")) for name in _WORDINGS if row.get(name)
    }
    return row | marked | {"id": f"{row['id']}-copy-{copy}"}

"""`dragoman-build words`"""

import argparse
import random
from pathlib import Path

from device_app.errors import InputError
from device_app.hear.word_model import FOLDER, split_words
from device_app.text_files import read_lines
from device_app.translate.direction import Direction
from dragoman_build.corpus import corpus_files, forbidden_keys, read_oriented, require_script
from dragoman_build.expansion import expand_phrasebook
from dragoman_build.ngrams import WordModelRecipe
from dragoman_build.scoring import sentence_key
from dragoman_build.source_pack import SourcePack, add_pack_argument


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pack_argument(parser)
    for name, about in (
        ("text", "sentences in the language, one a line"),
        ("corpus", "sentence pairs, whose other side is used"),
        ("counts", "lines of a word, a tab and how often it is used"),
        ("exclude", "test sets and manifests; no sentence in them is used"),
    ):
        parser.add_argument(f"--{name}", type=Path, nargs="+", default=[], metavar="PATH", help=about)
    parser.add_argument("--weight", type=float, default=WordModelRecipe.weight, help="against the audio (%(default)s)")
    parser.add_argument("--letter-bonus", type=float, default=WordModelRecipe.letter_bonus, help="(%(default)s)")


def run(arguments: argparse.Namespace) -> int:
    pack = SourcePack(arguments.pack)
    pairs = [row for path in corpus_files(arguments.corpus) for row in read_oriented(path, pack.english, pack.other)]
    pairs += expand_phrasebook(pack.phrasebook, random.Random(0))
    texts = []
    for path in arguments.text:
        lines = read_lines(path)
        require_script(str(path), lines, pack.other, "Give sentence pairs to --corpus.")
        texts += lines
    texts += [text for row in pairs for text in (row.other, row.colloquial)]
    tests = forbidden_keys(arguments.exclude)
    fold = pack.other.spelling.characters
    names = {
        fold(word) for name, _ in Direction.of(pack.phrasebook, pack.other.code).names for word in split_words(name)
    }
    recipe = WordModelRecipe(fold, names - {""}, arguments.weight, arguments.letter_bonus)
    sentences = [text for text in texts if sentence_key(text) not in tests]
    words, word_pairs = recipe.write(pack.folder / FOLDER, sentences, _read_counts(arguments.counts))
    left_out = len(texts) - len(sentences)
    print(f"{words} words and {word_pairs} word pairs; {left_out} test sentences left out. {pack.how_to_install}")
    return 0


def _read_counts(paths: list[Path]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for path in paths:
        for number, line in enumerate(read_lines(path), 1):
            *words, count = line.split() or ["0"]
            if not count.isdecimal():
                raise InputError(f"{path}, line {number}: expected a word, a tab and a whole number.")
            counts[" ".join(words)] = counts.get(" ".join(words), 0) + int(count)
    return counts

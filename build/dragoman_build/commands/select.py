"""`dragoman-build select`"""

import argparse
import itertools
from pathlib import Path

from device_app.errors import InputError
from device_app.phrasebook.loader import SLOTS
from device_app.phrasebook.wording import NAME, SLOT_PATTERN
from device_app.speak.shipped_text import rows
from device_app.text_files import read_lines
from device_app.turn import ENGLISH
from dragoman_build.arguments import positive
from dragoman_build.corpus import corpus_files, forbidden_keys, read_parallel, require_script
from dragoman_build.porting import own_corpus, questions
from dragoman_build.porting.selection import Coverage, Masker
from dragoman_build.porting.sheet import require_new, text_id, write_sheet
from dragoman_build.scoring import sentence_key
from dragoman_build.source_pack import SourcePack, add_pack_argument

_MAX_WORDS = 25
_FIRST_NAMES = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pack_argument(parser)
    parser.add_argument(
        "sources", type=Path, nargs="+", help="another pair's corpus, or .txt files with an English sentence a line"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="the sheet to write")
    parser.add_argument("--count", type=positive, default=500, help="of sentences (%(default)s)")
    parser.add_argument("--exclude", type=Path, nargs="+", default=[], metavar="PATH", help="test sets")
    own_corpus.add_corpus_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    pack = SourcePack(arguments.pack)
    require_new(arguments.out)
    tests = forbidden_keys(arguments.exclude)
    texts = [text for text in _english(arguments.sources, pack) if not tests or sentence_key(text) not in tests]
    have = [row.english for row in own_corpus.own_sentences(pack, arguments.corpus)]
    have += [SLOT_PATTERN.sub("{slot}", phrase.texts[ENGLISH].text) for phrase in pack.phrasebook.phrases.values()]
    masker = Masker([*texts, *have], _names(pack))
    pool = list(dict.fromkeys(map(masker.masked, texts)))
    coverage = Coverage([*map(masker.grams, pool)], [len(text.split()) for text in pool])
    before = {gram for text in have for gram in masker.grams(masker.masked(text))}
    chosen = list(itertools.islice(coverage.choose(before), arguments.count))
    if not chosen:
        raise InputError(f"These sources add nothing to what {pack.pair} has: give others.")
    _write(arguments.out, pack, [pool[index] for index in chosen])
    after = before.union(*(coverage.sentences[index] for index in chosen))
    print(f"{arguments.out}: {len(chosen)} of {len(pool)} sentences, {sum(coverage.costs[at] for at in chosen)} words.")
    for name, length in ("words", 1), ("word pairs", 2):
        print(f"Coverage of {name}: {coverage.share(before, length):.0%} -> {coverage.share(after, length):.0%}")
    print(f"When it is filled, run `dragoman-build fill {pack.folder} {arguments.out}`.")
    return 0


def _english(paths: list[Path], pack: SourcePack) -> list[str]:
    texts = []
    for path in corpus_files(paths):
        lines = read_lines(path) if path.suffix.lower() == ".txt" else [row.english for row in read_parallel(path)]
        require_script(str(path), lines, pack.english, "English must be its first column.")
        texts += [" ".join(words) for line in lines if 0 < len(words := line.split()) <= _MAX_WORDS and "{" not in line]
    return texts


def _names(pack: SourcePack) -> set[str]:
    listed = rows(pack.pack.english.folder, f"{SLOTS}/{NAME}.tsv")
    return {name.strip() for row in listed for name in (row["text"], *row.get("variants", "").split("|"))}


def _write(path: Path, pack: SourcePack, sentences: list[str]) -> None:
    lines = [
        [text_id(own_corpus.SENTENCES, text), text, "", "", "", "keep each {name} as it is" if "{" in text else ""]
        for text in sentences
    ]
    if NAME not in pack.phrasebook.slot_values and any("{" in text for text in sentences):
        lines[:0] = itertools.islice(questions.slot_values(pack, NAME), _FIRST_NAMES)
    write_sheet(path, [questions.header(pack.other.code), *lines])

"""`dragoman-build harvest`"""

import argparse
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import regex

from device_app.cli.arguments import share
from device_app.errors import InputError
from device_app.language import Language
from device_app.packs.files import replacing
from device_app.text_files import read_lines
from dragoman_build import progress
from dragoman_build.corpus import forbidden_keys
from dragoman_build.porting import own_corpus
from dragoman_build.scoring import sentence_key
from dragoman_build.source_pack import SourcePack, add_pack_argument

_SENTENCE_END = regex.compile(r"(?<=[.!?])\s+|(?<=[؟۔।。！？።])\s*")
_NOT_SPEECH = regex.compile(r"://|www\.|[<>{}@=|\\]")
_WORDS = range(2, 41)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pack_argument(parser)
    parser.add_argument("text", type=Path, nargs="+", help="raw text in the language")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="a sentence a line, for `words --text`")
    parser.add_argument(
        "--unknown", type=share, default=0.2, metavar="SHARE", help="the most of a sentence's words (%(default)s)"
    )
    parser.add_argument(
        "--in-domain", type=share, default=0.2, metavar="SHARE", help="the least of its word pairs (%(default)s)"
    )
    parser.add_argument("--known", type=Path, nargs="+", default=[], metavar="FILE", help="more words, in any layout")
    parser.add_argument("--exclude", type=Path, nargs="+", default=[], metavar="PATH", help="test sets")
    own_corpus.add_corpus_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    pack = SourcePack(arguments.pack)
    if arguments.out.exists():
        raise InputError(f"{arguments.out} exists already: name a new file.")
    domain = [_words(pack.other, text) for text in _in_domain(pack, arguments.corpus)]
    pairs = {pair for words in domain for pair in itertools.pairwise(words)}
    if not pairs:
        raise InputError(f"{pack.pair} has no phrases or corpus to compare the text with: run `dragoman-build fill`.")
    known = {word for words in domain for word in words}
    known.update(word for path in arguments.known for line in read_lines(path) for word in _words(pack.other, line))
    tests, kept, tally = forbidden_keys(arguments.exclude), dict[tuple[str, ...], str](), Counter[str]()
    for sentence in _sentences(arguments.text):
        words = _words(pack.other, sentence)
        own, foreign = pack.other.letters(sentence)
        if len(words) not in _WORDS or foreign > own / 10 or _NOT_SPEECH.search(sentence):
            tally[f"not a spoken sentence of {pack.other.name}"] += 1
        elif sum(word not in known for word in words) > arguments.unknown * len(words):
            tally["too many unknown words"] += 1
        elif sum(pair in pairs for pair in itertools.pairwise(words)) < arguments.in_domain * (len(words) - 1):
            tally["too few in-domain word pairs"] += 1
        elif words in kept or sentence_key(sentence) in tests:
            tally["repeated, or in a test set"] += 1
        else:
            kept[words] = sentence
    dropped = "; ".join(f"{count} {why}" for why, count in tally.most_common()) or "none"
    if not kept:
        raise InputError(f"No sentence was kept (dropped: {dropped}): try --known, --unknown or --in-domain.")
    with replacing(arguments.out) as draft:
        draft.write_text("".join(f"{sentence}\n" for sentence in kept.values()), encoding="utf-8")
    print(f"{arguments.out}: {len(kept)} sentences. Dropped: {dropped}.")
    return 0


def _in_domain(pack: SourcePack, corpus: Path | None) -> Iterator[str]:
    book, code = pack.phrasebook, pack.other.code
    texts = [phrase.texts[code] for phrase in book.phrases.values()]
    texts += [
        text for by_id in book.slot_values.values() for value in by_id.values() for text in value.texts[code].values()
    ]
    for wording in (wording for text in texts for wording in text.wordings()):
        yield from (part for part in wording.parts if isinstance(part, str))
    yield from (text for row in own_corpus.own_sentences(pack, corpus) for text in (row.other, row.colloquial))


def _sentences(paths: Sequence[Path]) -> Iterable[str]:
    for path in paths:
        for line in progress.each(read_lines(path), path.name):
            yield from filter(None, _SENTENCE_END.split(" ".join(line.split())))


def _words(language: Language, text: str) -> tuple[str, ...]:
    return tuple("0" if word[-1].isdigit() else word for word in language.fold(text).split())

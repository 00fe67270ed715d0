"""The corpus that grows from returned sheets. It lies beside the pack, so that no bundle passes it on."""

import argparse
import random
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from device_app.packs.files import replacing
from device_app.phrasebook import Phrasebook
from device_app.phrasebook.wording import NAME
from device_app.text_files import read_lines
from device_app.turn import ENGLISH
from dragoman_build.corpus import Sentence, corpus_files, read_oriented
from dragoman_build.porting.sheet import Answer
from dragoman_build.source_pack import SourcePack

SENTENCES = "sentences"
_FILE = "sheets.tsv"
_MASK = re.compile(rf"\{{ ?({NAME}\d*) ?\}}", re.IGNORECASE)


def add_corpus_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--corpus", type=Path, metavar="DIR", help="the pack's own sentence pairs (PACK-corpus)")


def corpus_folder(pack: SourcePack, given: Path | None) -> Path:
    return given or beside(pack.folder, "corpus")


def beside(folder: Path, suffix: str) -> Path:
    named = folder if folder.name.startswith(f"{ENGLISH}-") else folder.resolve()
    return named.with_name(f"{named.name}-{suffix}")


def own_sentences(pack: SourcePack, given: Path | None) -> list[Sentence]:
    folder = corpus_folder(pack, given)
    files = corpus_files([folder]) if given or any(folder.glob("*.tsv")) else ()
    return [row for path in files for row in read_oriented(path, pack.english, pack.other)]


def pairs_of(answer: Answer, book: Phrasebook) -> list[Sentence]:
    """A paraphrase in the other language is only ever read by a model. Each pair gets its own names."""
    if not answer.english:
        raise answer.fault("the English is missing: put it back, or delete the row")
    wordings = [(answer.english, variant) for variant in answer.variants or [""]]
    wordings += [(variant, "") for variant in answer.row.variants.get(ENGLISH, ())]
    pick = random.Random(answer.id)
    return [
        Sentence(english, other, colloquial, answer.place)
        for english, other, colloquial in (
            _with_names(answer, (wording, answer.text, variant), book, pick) for wording, variant in wordings
        )
    ]


def _with_names(answer: Answer, texts: Sequence[str], book: Phrasebook, pick: random.Random) -> Iterator[str]:
    masks = [{mask.lower() for mask in _MASK.findall(text)} for text in texts if text]
    if any(found != masks[0] for found in masks) or any("{" in _MASK.sub("", text) for text in texts):
        raise answer.fault(f"every wording must keep each {{{NAME}}} of the English as it is, and have no other")
    names = list(book.slot_values.get(NAME, {}).values())
    if masks[0] and not names:
        raise answer.fault(f"the pack has no names to put in: translate some of the rows slots/{NAME}/... too")
    chosen = dict(
        zip(sorted(masks[0]), pick.sample(names, min(len(names), len(masks[0]))) * len(masks[0]), strict=False)
    )
    for text, code in zip(texts, (ENGLISH, answer.language, answer.language), strict=True):
        pieces = _MASK.split(text)
        pieces[1::2] = [chosen[mask.lower()].texts[code][""].text for mask in pieces[1::2]]
        yield "".join(pieces)


def store(folder: Path, by_id: Mapping[str, Sequence[Sentence]]) -> Path:
    """A fourth column has each pair's row id, so that a sheet which comes back again replaces its own pairs."""
    path = folder / _FILE
    lines = [line for line in read_lines(path) if line and line.split("\t")[-1] not in by_id] if path.exists() else []
    lines += ["\t".join((row.english, row.other, row.colloquial, id_)) for id_, rows in by_id.items() for row in rows]
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def stored_ids(folder: Path) -> set[str]:
    return {line.split("\t")[-1] for line in read_lines(folder / _FILE)} if (folder / _FILE).exists() else set()

"""`dragoman-build fill`"""

import argparse
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

from device_app.check import check_translation
from device_app.conversation.prompts import FILE as PROMPTS_FILE
from device_app.conversation.prompts import RESPONDENT_PROMPTS
from device_app.errors import InputError
from device_app.packs.manifest import Role, read_manifest
from device_app.phrasebook import Phrasebook
from device_app.speak.shipped_text import rows
from device_app.turn import ENGLISH
from dragoman_build import progress
from dragoman_build.corpus import screen
from dragoman_build.porting import models, own_corpus, recorded
from dragoman_build.porting.draft import Draft, drafting
from dragoman_build.porting.questions import PROMPTS
from dragoman_build.porting.sheet import Answer, read_answers
from dragoman_build.sample_readings import sample_reading
from dragoman_build.source_pack import SourcePack, add_pack_argument

_MOST_SHOWN = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pack_argument(parser)
    parser.add_argument("sheets", type=Path, nargs="*", help="from `new` or `select`, or folders of them")
    parser.add_argument("--recordings", type=Path, metavar="DIR", help="audio files named by id: prompts/your-turn.wav")
    own_corpus.add_corpus_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    source = SourcePack(arguments.pack)
    answers = _answers(arguments.sheets, source.other.code)
    if not answers and not arguments.recordings:
        raise InputError(f"There is nothing to put in: give a sheet with text in its '{source.other.code}' column.")
    sentences = [answer for answer in answers if answer.id.startswith(f"{own_corpus.SENTENCES}/")]
    others = [answer for answer in answers if not answer.id.startswith(f"{own_corpus.SENTENCES}/")]
    with drafting(source) as draft:
        for answer in others:
            draft.take(answer)
        book = draft.write()
        if arguments.recordings:
            print(f"Read {recorded.add_recordings(draft.folder, draft.code, book, arguments.recordings)} recordings.")
        _add_models(draft, book)
        pairs = {answer.id: own_corpus.pairs_of(answer, book) for answer in sentences}
        languages = book.languages[ENGLISH], book.languages[draft.code]
        _, faults = screen([first for first, *_ in pairs.values()], *languages)
        left_out = [f"{fault}, so training will leave it out" for fault in faults]
        _show([*left_out, *draft.notes, *_questioned(others, book)])
        missing = _missing(draft)
    if pairs:
        path = own_corpus.store(own_corpus.corpus_folder(source, arguments.corpus), pairs)
        print(f"Put {sum(map(len, pairs.values()))} sentence pairs into {path}.")
    print(f"{source.pair} has {len(book.phrases)} phrases and {sum(map(len, book.slot_values.values()))} slot values.")
    print(missing or source.how_to_install)
    return 0


def _answers(paths: Sequence[Path], code: str) -> list[Answer]:
    """The rows that are filled in."""
    files = [file for path in paths for file in (sorted(path.glob("[!.~]*.[ct]sv")) if path.is_dir() else [path])]
    by_id: dict[str, Answer] = {}
    for answer in (answer for file in files for answer in read_answers(file, code)):
        if not answer.text:
            if answer.text_f:
                raise answer.fault(f"it has a wording for a woman alone: fill in the '{code}' cell too")
            continue
        if not answer.id:
            raise answer.fault("the row has no id: restore it, or add a phrase of your own with `dragoman phrases`")
        first = by_id.setdefault(answer.id, answer)
        if first.content != answer.content:
            raise answer.fault(f"it repeats the id of {first.place} with other words: keep one of them")
    return list(by_id.values())


def _add_models(draft: Draft, book: Phrasebook) -> None:
    """Those that `setup` could not have tested until now."""
    manifest, rules = read_manifest(draft.folder, draft.code), book.languages[draft.code].rules
    if not manifest.voice and not recorded.unrecorded(draft.folder, draft.code):
        draft.manifest[Role.VOICE] = [models.recorded_voice(draft.code)]
    testable = Role.VOICE in draft.manifest and all(sample.text != sample.english for sample in manifest.sentences)
    if testable and not manifest.recognizer and (heard_as := rules.get("heard_as", [])):
        draft.manifest[Role.RECOGNIZER] = models.whisper_recognizers(draft.code, heard_as[0], rules.get("script"))
    draft.write()


def _questioned(answers: Sequence[Answer], book: Phrasebook) -> Iterator[str]:
    """The device checks a phrase each time it is used, so one that fails here would never be spoken."""
    for answer in (answer for answer in answers if answer.id in book.phrases):
        reading = sample_reading(book, book.phrases[answer.id], random.Random(0))
        english, languages = (
            book.clause(reading, ENGLISH).text,
            (book.languages[ENGLISH], book.languages[answer.language]),
        )
        for other in dict.fromkeys(book.clause(reading, answer.language, female).text for female in (False, True)):
            if reasons := check_translation(english, other, *languages):
                yield f"{answer.place}: not spoken until it or the language's rules are corrected: {reasons[0].detail}"
                break


def _show(notes: Sequence[str]) -> None:
    for note in notes[:_MOST_SHOWN]:
        progress.say(f"{note}.")
    if len(notes) > _MOST_SHOWN:
        progress.say(f"And {len(notes) - _MOST_SHOWN} more.")


def _missing(draft: Draft) -> str:
    manifest = read_manifest(draft.folder, draft.code)
    prompts = {row["id"] for row in rows(draft.folder, PROMPTS_FILE)}
    ids = [f"{PROMPTS}/{name}" for name in RESPONDENT_PROMPTS if name not in prompts]
    if any(sample.text == sample.english for sample in manifest.sentences):
        ids.insert(0, "samples/...")
    if ids:
        return f"A conversation still needs these rows of basics.csv: {', '.join(ids)}."
    if not manifest.voice:
        return (
            f"A conversation still needs --recordings of: {', '.join(recorded.unrecorded(draft.folder, draft.code))}."
        )
    return ""

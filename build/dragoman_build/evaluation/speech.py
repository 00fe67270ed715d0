"""Real recordings: how well they are heard, and what is spoken with their sentences in the phrasebook and out of it."""

from dataclasses import replace

from device_app.hear.gate import speech_in
from device_app.hear.recognizer import hear
from device_app.language import Language
from device_app.text_files import read_lines
from device_app.turn import ENGLISH, Route
from dragoman_build import progress
from dragoman_build.corpus import read_parallel
from dragoman_build.evaluation.findings import Findings, Line, Subject, percent
from dragoman_build.hearing_calibration import CLOSE_ENOUGH
from dragoman_build.known_sentences import as_phrases, fillers
from dragoman_build.recordings import Clip
from dragoman_build.scoring import bleu, chrf, sentence_key, ter, wer, wrong_characters

_SHORTEST_SENTENCE = 4
"""English words."""


def evaluate(subject: Subject) -> Findings:
    columns = (
        *("Recordings", "Clips", "WER", "Spoken %", f"Spoken, over {CLOSE_ENOUGH:.0%} misheard %", "chrF, BLEU, TER"),
        *("In the book: first %", "spoken %", "spoken with another meaning %"),
        "Left out: spoken as another phrase %",
    )
    findings = Findings("Recordings", columns)
    for language in subject.other, ENGLISH:
        for name, clips in subject.recordings(language).items():
            free, present, absent = _turns(subject, language, name, clips)
            transcripts = [line.result.transcript for line in free]
            texts = [clip.english for clip in clips], [line.translation for line in free]
            findings.rows.append(
                (
                    name,
                    len(clips),
                    wer([clip.transcript for clip in clips], transcripts),
                    percent([line.spoken for line in free]),
                    percent([line.spoken and not line.right for line in free]),
                    ", ".join(f"{score(*texts):.1f}" for score in (chrf, bleu, ter))
                    if all(texts[0]) and language != ENGLISH
                    else "no references",
                    percent([line.right for line in present]),
                    percent([line.spoken and line.right for line in present]),
                    percent([line.spoken and not line.right for line in present]),
                    percent([line.spoken and not line.right for line in absent]),
                )
            )
            findings.lines += [*free, *present, *absent]
    return findings


def _turns(subject: Subject, language: str, name: str, clips: list[Clip]) -> tuple[list[Line], list[Line], list[Line]]:
    """Each clip is heard once, and then routed with each of the three phrasebooks."""
    pipeline, recorded = subject.pipeline, [clip.transcript for clip in clips]
    book, other = pipeline.phrasebook, pipeline.phrasebook.other_language(language)
    others = fillers(_other_sentences(subject, language), recorded)
    with_them, without = (
        pipeline.router_for(book.with_user_phrases(as_phrases([*others, *added], language, other)))
        for added in (recorded, [])
    )
    free, present, absent = [], [], []
    for clip in progress.each(clips, name):
        hearings = [
            pipeline.judge(hear(pipeline.recognizer(language), samples), language)
            for samples in speech_in(clip.audio().samples)
        ]
        result = pipeline.route(hearings, language)
        free.append(
            Line(
                name,
                clip.transcript,
                clip.english,
                result,
                wrong_characters(clip.transcript, result.transcript) <= CLOSE_ENOUGH,
            )
        )
        line = Line(
            f"{name}, in the book", clip.transcript, sentence_key(clip.transcript), with_them.route(hearings, language)
        )
        present.append(replace(line, right=line.translation == line.reference))
        line = Line(f"{name}, left out", clip.transcript, "", without.route(hearings, language))
        absent.append(replace(line, right=not _is_another_phrase(line, book.languages[language])))
    return free, present, absent


def _other_sentences(subject: Subject, language: str) -> list[str]:
    """Monolingual text, or failing that the translations in the training data, without its word lists."""
    text, codes = subject.data / "text", subject.codes(language)
    for path in (text / "monolingual" / "sentences" / f"{code}.txt" for code in codes):
        if path.exists():
            return read_lines(path)
    paths = [path for code in codes for path in sorted(text.glob(f"train/*/{ENGLISH}-{code}.tsv"))]
    pairs = (pair for path in paths for pair in read_parallel(path))
    return [pair.other for pair in pairs if pair.other and len(pair.english.split()) >= _SHORTEST_SENTENCE]


def _is_another_phrase(line: Line, language: Language) -> bool:
    """A recorded sentence may happen to be a shipped phrase, which is then no mistake."""
    best, heard = line.result.best, line.result.transcript
    shipped = bool(best and best.acts and not best.acts[0].phrase_id.startswith("user/"))
    return bool(best and best.route is Route.PHRASE) and not (
        shipped and language.key(heard) == language.key(line.source)
    )

"""Real recordings: how well they are heard, and what is spoken with their sentences in the phrasebook and out of it."""

from collections.abc import Sequence
from dataclasses import replace

from device_app.audio import Samples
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
            books = ThreeBooks(subject, language, clips)
            turns = [books.turns(name, clip, clip.audio().samples) for clip in progress.each(clips, name)]
            free, present, absent = zip(*turns, strict=True)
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


class ThreeBooks:
    """Hears a clip once, and routes it with the pack's phrasebook, with one that has its sentence, and one without."""

    def __init__(self, subject: Subject, language: str, clips: Sequence[Clip]) -> None:
        self._pipeline, self._language = subject.pipeline, language
        book, recorded = subject.pipeline.phrasebook, [clip.transcript for clip in clips]
        others = fillers(_other_sentences(subject, language), recorded)
        self._with_them, self._without = (
            self._pipeline.router_for(
                book.with_user_phrases(as_phrases([*others, *added], language, book.other_language(language)))
            )
            for added in (recorded, [])
        )

    def turns(self, name: str, clip: Clip, samples: Samples) -> tuple[Line, Line, Line]:
        pipeline, language, said = self._pipeline, self._language, clip.transcript
        hearings = [pipeline.judge(hear(pipeline.recognizer(language), part), language) for part in speech_in(samples)]
        result = pipeline.route(hearings, language)
        free = Line(name, said, clip.english, result, wrong_characters(said, result.transcript) <= CLOSE_ENOUGH)
        present = Line(f"{name}, in the book", said, sentence_key(said), self._with_them.route(hearings, language))
        absent = Line(f"{name}, left out", said, "", self._without.route(hearings, language))
        return (
            free,
            replace(present, right=present.translation == present.reference),
            replace(absent, right=not _is_another_phrase(absent, pipeline.phrasebook.languages[language])),
        )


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

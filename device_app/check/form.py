"""Checks on how a translation looks: its script, its length, loops and the question mark."""

from collections import Counter
from collections.abc import Iterator

from device_app.check.sample import Sample
from device_app.language import Language
from device_app.language.clauses import Cue
from device_app.language.words import QUESTION, STOP

_LENGTH_RATIO = 2.0
_LENGTH_SLACK = 16
"""Letters. A short idiom can be several times as long in another language."""
_LONGEST_LOOP = 6


def in_wrong_script(text: str, language: Language, other: Language) -> bool:
    """Whether it is written mostly in the other party's script. A name or two is not enough."""
    words = [part for word in language.spelling.split(text) for part in other.spelling.split(word)]
    own = sum(language.letters(word)[0] > 0 for word in words)
    foreign = sum(language.letters(word)[0] == 0 and other.letters(word)[0] > 0 for word in words)
    return foreign > 2 * own


def form_faults(source: Sample, translation: Sample) -> Iterator[str]:
    if len(source.words) and not len(translation.words):
        yield "the translation is empty"
        return
    if _has_foreign_words(source, translation):
        yield f"part of the translation is not in {translation.language.name}"
    shorter, longer = sorted(length_of(sample) for sample in (source, translation))
    if longer > _LENGTH_RATIO * shorter + _LENGTH_SLACK:
        yield f"the translation is far too {'short' if length_of(translation) == shorter else 'long'}"
    if _repeats(translation) > max(2, _repeats(source)) or _repeats(translation, shortest=3) > _repeats(source):
        yield "the translation repeats itself"
    for sample, other in ((source, translation), (translation, source)):
        if _asks(sample) and other.words.pauses[-1] == STOP and not _may_ask(other):
            yield "a question and a statement were exchanged"


def _has_foreign_words(source: Sample, translation: Sample) -> bool:
    """A name or an abbreviation may pass through as it is."""
    letters, words = translation.language.letters, translation.language.spelling.split(translation.text)
    foreign = [word.strip(".,!?،؟。，！？") for word in words if letters(word)[1]]
    passed = all(not word.islower() and word != word.lower() and word in source.text for word in foreign)
    return bool(foreign) and not (passed and len(foreign) * 2 <= len(words))


def length_of(sample: Sample) -> float:
    """In letters, without numbers and the names of calendars, which one side may spell out."""
    skipped = {
        place
        for kind in ("number", "calendar")
        for mention in sample.mentions(kind)
        for place in range(mention.start, mention.end)
    }
    letters = sum(len(word) for place, word in enumerate(sample.words.words) if place not in skipped)
    return letters * sample.language.letter_weight


def _repeats(sample: Sample, shortest: int = 1) -> int:
    """The most times that a run of words comes straight after itself. Digit strings do not count."""
    numbers = {
        mention.start
        for mention in sample.mentions("number")
        if mention.sure or sample.words.words[mention.start].isalpha()
    }
    words = [word for place, word in enumerate(sample.words.words) if place not in numbers]
    most = 1
    for size in range(shortest, max(_LONGEST_LOOP, len(words) // 2 if len(words) < 60 else 0) + 1):
        runs: Counter[int] = Counter()
        for place in range(size, len(words)):
            runs[place] = runs[place - 1] + 1 if words[place] == words[place - size] else 0
        most = max(most, 1 + max(runs.values(), default=0) // size)
    return most


def _asks(sample: Sample) -> bool:
    return sample.words.pauses[-1] == QUESTION and not sample.language.clauses.has(Cue.REQUEST, sample.words.text)


def _may_ask(sample: Sample) -> bool:
    return QUESTION in sample.words.pauses or sample.language.clauses.has(Cue.QUESTION, sample.words.text)

"""Checks that a translator kept the tense, the mood and the whole of a sentence, and did not stammer."""

from collections.abc import Iterator

from device_app.check.features import unanswered
from device_app.check.form import length_of
from device_app.check.sample import Sample

_MUST_OVERLAP = {"tense": "the {} tense became the {}", "mood": "a {} became a {}"}
_LENGTH_RATIO = 1.6
_LENGTH_SLACK = 14
_STAMMER_WITHIN = 4
_SHORTEST_CONTENT_WORD = 4


def grammar_faults(source: Sample, translation: Sample) -> Iterator[str]:
    for kind, fault in _MUST_OVERLAP.items():
        ours, theirs = source.possible(kind), translation.possible(kind)
        lost, added = unanswered(source, translation, kind), unanswered(translation, source, kind)
        if ours and theirs and (lost or added or not ours & theirs):
            yield fault.format(max(lost or ours), max(added or theirs))
    if source.possible("person") and (owners := _invented_owners(source, translation)):
        yield f"the owner '{min(owners)}' was added"
    if length_of(source) > _LENGTH_RATIO * length_of(translation) + _LENGTH_SLACK:
        yield "the translation is far too short"
    yield from (
        fault for fault, pattern in translation.language.meaning.slips if pattern.search(translation.words.text)
    )
    if _stammers(translation) and not _repeats_a_word(source):
        yield "the translation repeats itself"


def may_have_asked(source: Sample, translation: Sample) -> bool:
    """With no mark and no question word, "you have pain" is as likely a question, and a translator only guesses."""
    about_hearer = any(mention.start == 0 and mention.values == {"you"} for mention in translation.sure("person"))
    unmarked = not source.words.pauses[-1] and not source.possible("mood")
    return about_hearer and unmarked and translation.possible("mood") == {"statement"}


def _invented_owners(source: Sample, translation: Sample) -> set[str]:
    """ "Your side", from a text with no "you" in it. A third person may be any noun."""
    owners = {owner for mention in translation.sure("owner") for owner in mention.values}
    return owners - source.possible("person") - source.possible("owner") - {"other"}


def _repeats_a_word(sample: Sample) -> bool:
    repeatable = sample.language.rules.words("meaning.repeatable")
    words = [word for word in sample.words.words if word not in repeatable]
    return len(set(words)) < len(words)


def _stammers(sample: Sample) -> bool:
    """A small model that lacks a word often says a neighbour twice. Grammar repeats verbs and featured words."""
    featured = {
        place
        for kind in ("number", "unit", "tense", "negation", "side")
        for mention in sample.mentions(kind)
        for place in range(mention.start, mention.end)
    }
    words, language = sample.words.words, sample.language
    return any(
        not language.spelling.verb(word) and word not in language.rules.words("meaning.repeatable")
        for place, word in enumerate(words)
        if len(word) >= _SHORTEST_CONTENT_WORD
        and place not in featured
        and word in words[place + 1 : place + 1 + _STAMMER_WITHIN]
    )

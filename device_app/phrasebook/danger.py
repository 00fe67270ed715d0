"""Looks for a danger phrase anywhere in a transcript, even a garbled one."""

from collections.abc import Iterator

from rapidfuzz import fuzz, process
from rapidfuzz.distance import LCSseq

from device_app.language import Language
from device_app.language.clauses import Cue
from device_app.language.words import QUESTION, Words
from device_app.phrasebook.book import Phrasebook
from device_app.phrasebook.entries import DANGER, Reading
from device_app.phrasebook.match import Matcher

_ALIKE = 84
"""Of 100, by sound."""
_SHORTEST_FUZZY = 8
"""Letters. A shorter phrase is found by chance inside other words."""
_REACH = 4
"""How many words away, in the same clause, a negation still bears on a phrase."""


def find_danger(book: Phrasebook, matcher: Matcher, language: str) -> Reading | None:
    """The longest exact one, or else the one that sounds most alike. One that is negated or asked does not count."""
    rules, words = book.languages[language], matcher.words
    exact = [
        found
        for found in matcher.everywhere()
        if DANGER in found.reading.phrase.tags and not found.marks and not found.guessed
        if found.end - found.start > 1 or (words.breaks(found.start) and words.breaks(found.end))
        if not _overruled(rules, words, found.start, found.end, words.between(found.start, found.end))
    ]
    if exact:
        return max(exact, key=lambda found: (found.end - found.start, -found.cost)).reading
    return next(_alike(book, rules, words), None)


def _alike(book: Phrasebook, language: Language, words: Words) -> Iterator[Reading]:
    sounds = [language.sound_key(word) for word in words.words]
    heard, owners = "".join(sounds), [place for place, sound in enumerate(sounds) for _ in sound]
    scored = []
    for keys, wordings in (index.dangers for index in book.indexes(language.code)):
        near = process.extract(heard, keys, scorer=LCSseq.similarity, score_cutoff=_SHORTEST_FUZZY - 1, limit=None)
        for key, shared, place in near:
            if len(key) < _SHORTEST_FUZZY or shared * 100 < (_ALIKE - 5) * len(key):
                continue
            found = fuzz.partial_ratio_alignment(key, heard)
            if found and (score := found.score if len(heard) > len(key) else fuzz.ratio(key, heard)) >= _ALIKE:
                scored.append(
                    (score, len(key), wordings[place], owners[found.dest_start], owners[found.dest_end - 1] + 1)
                )
    for _, _, (phrase_id, wording), start, end in sorted(scored, reverse=True):
        if phrase_id in book.phrases and not _overruled(language, words, start, end, wording):
            yield Reading(book.phrases[phrase_id])


def _overruled(language: Language, words: Words, start: int, end: int, wording: str) -> bool:
    links = language.clauses.links(words)
    first, last = start, end
    while first > max(0, start - _REACH) and not words.breaks(first) and first - 1 not in links:
        first -= 1
    while last < min(len(words), end + _REACH) and not words.breaks(last) and last not in links:
        last += 1
    own = language.words(wording)
    asked = words.pauses[last] == QUESTION or language.clauses.has(Cue.ASKS, words.between(first, last))
    if asked and own.pauses[-1] != QUESTION and not language.clauses.has(Cue.REQUEST, words.between(first, last)):
        return True
    negative = language.is_negative(own)
    if negative or language.is_negative(Words.of(words.between(start, end))):
        return negative != language.is_negative(Words.of(words.between(start, end)))
    # A phrase with its own verb is not negated by the verb of the next clause.
    closed = language.clauses.has(Cue.CLOSED, words.between(start, end))
    return language.is_negative(Words.of(words.between(first, end if closed else last)))

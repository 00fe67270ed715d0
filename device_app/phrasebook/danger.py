"""Looks for a danger phrase anywhere in a transcript, even a garbled one."""

from collections.abc import Iterator

import numpy as np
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
_SHARED = 80
_SHORTEST_FUZZY = 8
"""Letters. A shorter phrase is found by chance inside other words."""
_MOST_INSERTED = 2
_REACH = 4
"""How many words away, in the same clause, a negation still bears on a phrase."""


def find_danger(book: Phrasebook, matcher: Matcher, language: str) -> Reading | None:
    """The longest exact one, or else the one that sounds most alike. One that is negated or asked does not count."""
    rules, words = book.languages[language], matcher.words
    everything = [found for found in matcher.everywhere() if not found.marks and not found.guessed]
    exact = [
        found
        for found in everything
        if DANGER in found.reading.phrase.tags
        if found.end - found.start > 1 or (words.breaks(found.start) and words.breaks(found.end))
        if not _overruled(rules, words, found.start, found.end, words.between(found.start, found.end))
    ]
    if exact:
        return max(exact, key=lambda found: (found.end - found.start, -found.cost)).reading
    # Words that spell out another phrase are not a garbled one: "my head hurts" is not "my heart hurts".
    for reading, start, end in _alike(book, rules, words):
        if not any(found.start <= start and end <= found.end for found in everything):
            return reading
    return None


def _alike(book: Phrasebook, language: Language, words: Words) -> Iterator[tuple[Reading, int, int]]:
    sounds = [language.sound_key(word) for word in words.words]
    heard, owners = "".join(sounds), [place for place, sound in enumerate(sounds) for _ in sound]
    scored = []
    for keys, wordings in (index.dangers for index in book.indexes(language.code)):
        for place, complete in _shortlist(heard, keys):
            key, wording = keys[place], wordings[place]
            if complete and (span := _with_insertions(Words.of(wording[1]), words)):
                scored.append((100.0, len(key), wording, *span))
            found = fuzz.partial_ratio_alignment(key, heard, score_cutoff=_ALIKE)
            if found and (score := found.score if len(heard) > len(key) else fuzz.ratio(key, heard)) >= _ALIKE:
                scored.append((score, len(key), wording, owners[found.dest_start], owners[found.dest_end - 1] + 1))
    for _, _, (phrase_id, text), start, end in sorted(scored, reverse=True):
        if phrase_id in book.phrases and not _overruled(language, words, start, end, text):
            yield Reading(book.phrases[phrase_id]), start, end


def _shortlist(heard: str, keys: list[str]) -> Iterator[tuple[int, bool]]:
    """The keys with enough of their letters in the text, in order; and whether all of them are."""
    shared = process.cdist([heard], keys, scorer=LCSseq.similarity, dtype=np.int32)[0]
    lengths = np.fromiter(map(len, keys), np.int32, len(keys))
    for place in np.flatnonzero((lengths >= _SHORTEST_FUZZY) & (shared * 100 >= _SHARED * lengths)):
        yield int(place), bool(shared[place] == lengths[place])


def _with_insertions(wording: Words, heard: Words) -> tuple[int, int] | None:
    """Where its words come in order, with a few between them: "I really can't breathe"."""
    for start in (place for place, word in enumerate(heard.words) if word == wording.words[0]):
        wanted = list(wording.words)
        for place in range(start, min(len(heard), start + len(wording) + _MOST_INSERTED)):
            if place > start and heard.breaks(place):
                break
            wanted = wanted[1:] if heard.words[place] == wanted[0] else wanted
            if not wanted:
                return start, place + 1
    return None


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
    clauses, span, before = language.clauses, words.between(start, end), words.between(first, start)
    if (negative := language.is_negative(Words.of(span))) or language.is_negative(own):
        return negative != language.is_negative(own)
    # A whole clause is not negated by the one beside it: "I can't walk I have been shot".
    governed = clauses.has(Cue.GOVERNS, before) or (first < start and words.words[start - 1] in clauses.negators)
    verb_follows = (
        end < last and language.spelling.verb(words.words[end]) and not language.spelling.verb(words.words[end - 1])
    )
    first = first if governed or not clauses.has(Cue.COMPLETE, span) else start
    last = last if verb_follows or not clauses.has(Cue.CLOSED, span) else end
    return language.is_negative(Words.of(words.between(first, last)))

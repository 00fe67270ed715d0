"""Checks that negation, sides, order, units, people and medicines arrive."""

import re
from collections.abc import Iterator
from itertools import pairwise

from rapidfuzz import fuzz

from device_app.check.sample import Sample
from device_app.language.clauses import Cue
from device_app.language.meaning import NEGATION, TRIP, Mention

_MUST_ARRIVE = {
    "answer": "the answer '{}'",
    "side": "the side '{}'",
    "order": "'{}'",
    "unit": "the unit '{}'",
    "calendar": "the {} calendar",
    "day": "the day '{}'",
    "person": "the person '{}'",
    "subject": "the subject '{}'",
    "relative": "the relative '{}'",
    "medicine": "the medicine '{}'",
    "rate": "'{}'",
}
"""Any other kind is a set of opposites: it may be left unsaid, but not exchanged for another of its kind."""
_IN_SEQUENCE = ("side", "answer", "day")
_IMPLIED = "implied"
_PLAIN = "plain"
_OWN_CHECK = frozenset({"number", NEGATION, _IMPLIED, "drug", "count", TRIP, "routine", "tense"})
_ANCHORS = ("place", "unit", "routine")
_ANCHOR_WITHIN = {"order": 4, TRIP: 2}
_SAME_DRUG = 75


def feature_faults(source: Sample, translation: Sample) -> Iterator[str]:
    yield from _negation_faults(source, translation)
    for kind in sorted((source.by_kind.keys() | translation.by_kind.keys()) - _OWN_CHECK):
        lost, added = unanswered(source, translation, kind), unanswered(translation, source, kind)
        label = _MUST_ARRIVE.get(kind, "'{}'")
        if lost and added:
            yield f"{label.format(min(lost))} became '{min(added)}'"
        elif kind in _MUST_ARRIVE and (lost or added):
            yield f"{label.format(min(lost or added))} was {'lost' if lost else 'added'}"
        elif kind in _IN_SEQUENCE and _reordered(source.sure(kind), translation.sure(kind)):
            yield f"two of the {kind}s changed places"
    if any(_reattached(source, translation, kind) for kind in _ANCHOR_WITHIN):
        yield "before and after, or from and to, changed places"
    for sample, other, fate in ((source, translation, "lost"), (translation, source, "added")):
        if drug := _unanswered_drug(sample, other):
            yield f"the medicine '{drug}' was {fate}"


def unanswered(sample: Sample, other: Sample, kind: str) -> frozenset[str]:
    """The values of the first feature that one text surely has, and that the other cannot have."""
    possible = other.possible(kind)
    return next((mention.values for mention in sample.sure(kind) if not mention.values & possible), frozenset())


def _reordered(ours: list[Mention], theirs: list[Mention]) -> bool:
    return len(ours) == len(theirs) and any(
        not one.values & other.values for one, other in zip(ours, theirs, strict=True)
    )


def _negation_faults(source: Sample, translation: Sample) -> Iterator[str]:
    ours, theirs = _negations_by_clause(source), _negations_by_clause(translation)
    if len(source.sure(NEGATION)) > _possible_negations(translation, source):
        yield "a negation was lost"
    elif len(translation.sure(NEGATION)) > _possible_negations(source, translation):
        yield "a negation was added"
    elif len(ours) == len(theirs):
        clauses = list(zip(ours, theirs, strict=True))
        if any(any(one) and not other for one, other in clauses) and any(
            any(other) and not one for one, other in clauses
        ):
            yield "a negation moved to another clause"


def _possible_negations(sample: Sample, other: Sample) -> int:
    """A word such as "stop" can stand for a negation, unless the other text has its own. An answer cannot."""
    answers = {mention.start for mention in sample.sure("answer")}
    implied = [mention for mention in sample.mentions(_IMPLIED) if not mention.values & other.possible(_IMPLIED)]
    # Some languages need a negation to say "until" or "only". One that used a plain word for it has no such excuse.
    negations = [mention for mention in sample.mentions(NEGATION) if not mention.values & other.possible(_PLAIN)]
    return len(implied) + sum(mention.start not in answers for mention in negations)


def _anchored(sample: Sample, kind: str) -> set[tuple[str, str]]:
    """Each "before" or "from" with the thing that it is about."""
    anchors = sorted(
        (mention for name in _ANCHORS for mention in sample.mentions(name)), key=lambda mention: mention.start
    )
    pairs = set()
    for mention in sample.sure(kind):
        anchor = next((anchor for anchor in anchors if 0 <= anchor.start - mention.end < _ANCHOR_WITHIN[kind]), None)
        if anchor and anchor.sure and not any(map(sample.words.breaks, range(mention.end, anchor.start + 1))):
            pairs.add((min(mention.values), min(anchor.values)))
    return pairs


def _reattached(source: Sample, translation: Sample, kind: str) -> bool:
    """From Tehran became to Tehran; or before the tablet became before food, in a text that has both."""
    ours, theirs = _anchored(source, kind), _anchored(translation, kind)
    things = [frozenset().union(*map(sample.possible, _ANCHORS)) for sample in (source, translation)]
    return any(
        thing == other_thing or (value == other_value and thing in things[1] and other_thing in things[0])
        for value, thing in ours - theirs
        for other_value, other_thing in theirs - ours
    )


def _negations_by_clause(sample: Sample) -> list[list[bool]]:
    """Whether each is sure, in the clauses that "and", "but" and full stops divide, if all of those are whole."""
    words = sample.words
    links = sample.language.clauses.links(words)
    cuts = sorted({0, len(words), *links, *(place for place in range(len(words)) if words.ends_sentence(place))})
    spans = list(pairwise(cuts))
    if len(spans) < 2 or not all(sample.language.clauses.has(Cue.COMPLETE, words.between(*span)) for span in spans):
        return []
    return [[found.sure for found in sample.mentions(NEGATION) if start <= found.start < end] for start, end in spans]


def _unanswered_drug(sample: Sample, other: Sample) -> str | None:
    """A medicine that the phrasebook lacks, known by its ending, must be there by its sound."""
    listed = {place for mention in sample.mentions("medicine") for place in range(mention.start, mention.end)}
    for mention in (mention for mention in sample.mentions("drug") if mention.start not in listed):
        word = sample.words.words[mention.start]
        heard = _consonants(other.language.to_latin("".join(other.words.words)))
        if fuzz.partial_ratio(_consonants(sample.language.to_latin(word)), heard) < _SAME_DRUG:
            return word
    return None


def _consonants(latin: str) -> str:
    return re.sub(r"(.)\1+", r"\1", re.sub("[aeiouâyhvw]", "", latin).replace("z", "s"))

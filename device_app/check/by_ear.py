"""Checks a text against the audio itself: it must beat its own opposites, and be in the right language."""

import difflib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import regex
from rapidfuzz.distance import Levenshtein

from device_app.check import meanings_differ
from device_app.language import Language
from device_app.language.meaning import NEGATION, NUMBER, TRIP
from device_app.turn import DEFAULT_THRESHOLD, ENGLISH, Doubt, Hearing, Hypothesis, Reason

MARGIN = 2.0
"""A text must be e to this power, about seven times, as likely as any opposite."""

# By this much, other ordinary words may sound better than the phrase and still be taken for a mishearing of it.
_SLIP = 3.0
_SLIPS_TOGETHER = 10.0
_SLIPPED_LETTERS = 2
_GARBLED_LETTERS = 4
_UNEXPLAINED_LETTERS = 6
_SLOWEST_LETTERS_A_SECOND = 2.5
_MARGINS_S = 1.0
_OTHER_PARTY = 0.5
_OWN_LANGUAGE = 0.04
_SHORTEST_TO_PLACE_S = 1.5
_GUESSED = -2.0
CLOSING_MARKS = regex.compile(r"\p{P}*$")
_NUMBER = regex.compile(r"(?<![\d:.])\d+(?:\.\d+)?(?![\d:])")


def judged(hearing: Hearing, language: Language, other: Language) -> Hearing:
    """With the doubts that only the audio can raise."""
    doubts = [*hearing.doubts, *_language_doubts(hearing, language, other)]
    if len(language.sound_key(hearing.best.text)) < _SLOWEST_LETTERS_A_SECOND * (hearing.speech_s - _MARGINS_S):
        doubts.append(Reason(Doubt.UNCLEAR, "more was said than was understood"))
    if hearing.force:
        heard = hearing.best
        others = [
            *language.opposite_texts(heard.text),
            *(text for text in hearing.near_misses if meanings_differ(heard.text, text, language)),
        ]
        doubts += rival_doubts(hearing, heard, others, language)
    return replace(hearing, doubts=tuple(doubts))


def rival_doubts(hearing: Hearing, chosen: Hypothesis, others: Iterable[str], language: Language) -> tuple[Reason, ...]:
    if not hearing.force or chosen.log_prob is None:
        return ()
    floor = chosen.log_prob - MARGIN
    # The audio cannot tell "two" from "to"; only the words around it can, and the recognizer has weighed those.
    sound = language.sound_key(chosen.text, exact=True)
    texts = {in_style(text, chosen.text, language) for text in others if language.sound_key(text, exact=True) != sound}
    close = [rival for rival in hearing.force(sorted(texts), floor) if (rival.log_prob or 0) > floor]
    rival = max(close, key=lambda rival: rival.log_prob or 0, default=None)
    return (Reason(Doubt.AMBIGUOUS, f"it may have been '{rival.text}'"),) if rival else ()


def contrary_doubts(
    hearing: Hearing, chosen: Hypothesis, language: Language, in_domain: Callable[[str], bool]
) -> tuple[Reason, ...]:
    """Where the transcript is not `chosen`, each difference must be a likely slip, and not some other real sentence."""
    heard, ours = map(language.spelling.split, (hearing.best.text, chosen.text))
    steps = difflib.SequenceMatcher(None, [*map(language.fold, ours)], [*map(language.fold, heard)], autojunk=False)
    sound, key = language.sound_key(chosen.text, exact=True), language.key(chosen.text)
    # Whisper can skip words that it cannot make out at almost no cost, so scores alone would let "except ..." go.
    if len(language.sound_key(hearing.best.text, exact=True)) - len(sound) > _UNEXPLAINED_LETTERS:
        return (Reason(Doubt.AMBIGUOUS, "more was said than this phrase"),)
    leads = {}
    for kind, start, end, first, last in steps.get_opcodes():
        text = in_style(" ".join([*ours[:start], *heard[first:last], *ours[end:]]), hearing.best.text, language)
        other_sound = language.sound_key(text, exact=True)
        distance = Levenshtein.distance(other_sound, sound)
        # The phrase must explain all of the audio, even a part that was garbled.
        unexplained = abs(len(other_sound) - len(sound)) > _SLIPPED_LETTERS + (kind == "replace")
        if kind == "equal" or not distance or language.key(text) == key:
            continue
        words = heard[first:last]
        ordinary = not hearing.is_word or all(hearing.is_word(word) or in_domain(word) for word in words)
        if _changes_a_feature(text, chosen.text, language, ordinary):
            leads[text] = -MARGIN
        elif unexplained or _may_be_meant(hearing, words, distance, ordinary, in_domain):
            leads[text] = _SLIP
    score = chosen.log_prob or 0
    # Two real differences can hide each other, since either one alone leaves a sentence that fits the audio badly.
    if len(leads) > 1 and (hearing.best.log_prob or 0) > score + _SLIPS_TOGETHER:
        return (Reason(Doubt.AMBIGUOUS, f"it sounded more like '{hearing.best.text}'"),)
    for rival, lead in zip(hearing.force(list(leads)) if hearing.force else (), leads.values(), strict=False):
        # The search may have spelt the transcript with other tokens than scoring does.
        best = hearing.best if language.fold(rival.text) == language.fold(hearing.best.text) else rival
        if (best.log_prob or 0) > score + lead:
            return (Reason(Doubt.AMBIGUOUS, f"it sounded more like '{rival.text}'"),)
    return ()


def _changes_a_feature(text: str, chosen: str, language: Language, ordinary: bool) -> bool:
    """A garbled word loses what it meant, and the phrase's own opposites are there to test that."""
    ours, theirs = (
        {(found.kind, found.values) for found in language.meaning.mentions(language.words(each)) if found.sure}
        for each in (text, chosen)
    )
    added = {kind for kind, _ in ours - theirs} - {TRIP}
    return bool(added & {NUMBER, NEGATION}) or (ordinary and (bool(added) or meanings_differ(text, chosen, language)))


def _may_be_meant(
    hearing: Hearing, words: Sequence[str], distance: int, ordinary: bool, in_domain: Callable[[str], bool]
) -> bool:
    # With no word model to blame, or in the interview's own words, even one letter may be meant.
    if not hearing.is_word or (all(map(in_domain, words)) and len("".join(words)) > _SLIPPED_LETTERS):
        return True
    trusted = (hearing.confidence or 0) >= DEFAULT_THRESHOLD
    return trusted and distance > (_SLIPPED_LETTERS if ordinary else _GARBLED_LETTERS)


def in_style(text: str, model: str, language: Language) -> str:
    """`text`, spelt and punctuated as `model` is wherever they agree, so that only their real difference is scored."""
    if not any(map(str.isdigit, model)):
        text = _NUMBER.sub(lambda number: language.number_words(number[0]), language.numbers.in_context(text))
    text = language.spelling.in_letters_of(text, model)
    ours, theirs = map(language.spelling.split, (regex.sub(r"(?<!\d)[^\P{P}'’-]|[^\P{P}'’-](?!\d)", " ", text), model))
    our_keys, their_keys = ([*map(language.fold, words)] for words in (ours, theirs))
    for first, other, size in difflib.SequenceMatcher(None, our_keys, their_keys, autojunk=False).get_matching_blocks():
        ours[first : first + size] = theirs[other : other + size]
    styled: str = CLOSING_MARKS.sub("", language.spelling.join(ours), count=1) + _closing(model)
    return styled[:1].upper() + styled[1:] if model[:1].isupper() else styled


def _closing(text: str) -> str:
    found = CLOSING_MARKS.search(text)
    return found[0] if found else ""


def _language_doubts(hearing: Hearing, language: Language, other: Language) -> Sequence[Reason]:
    if not hearing.languages:
        return []
    own, others = (sum(hearing.languages.get(code, 0) for code in side.heard_as) for side in (language, other))
    # A word or two is too little to tell a language by, unless the recognizer is all but certain.
    long_enough = hearing.speech_s >= _SHORTEST_TO_PLACE_S
    if others > _OTHER_PARTY and (long_enough or own < _OWN_LANGUAGE / 10) and others > 10 * own:
        return [Reason(Doubt.WRONG_LANGUAGE, f"this is {other.name}, not {language.name}")]
    # Told the language, Whisper makes "Thank you" of a few sounds that it could not follow, and its words are guesses.
    if own < _OWN_LANGUAGE and (long_enough or hearing.best.worst < _GUESSED):
        # Given another language, the English model may translate it, fluently and wrongly.
        doubt = Doubt.WRONG_LANGUAGE if language.code == ENGLISH and long_enough else Doubt.OTHER_LANGUAGE
        return [Reason(doubt, f"possibly another language than {language.name}")]
    return []

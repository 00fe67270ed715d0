"""Cuts a turn's text into the pieces that are translated one at a time."""

import re
from collections.abc import Iterator, Sequence

from device_app.language import Language
from device_app.language.clauses import Cue
from device_app.turn import Hearing

LONGEST_PIECE = 24
"""Words. A small model starts to drop clauses from longer sentences."""
_SHORTEST_PIECE = 4
_PIECE = re.compile(r".*?(?:\s+|[。？！，]+|$)", re.DOTALL)


def transcript_of(hearings: Sequence[Hearing]) -> str:
    return " ".join(filter(None, (hearing.best.text.strip() for hearing in hearings)))


def with_pauses(hearings: Sequence[Hearing], language: Language) -> str:
    """The transcript with a comma between stretches, where the recognizer wrote no mark for the pause."""
    *earlier, last = [hearing.best.text.strip() for hearing in hearings]
    return " ".join([*(text if language.words(text).pauses[-1] else text + language.comma for text in earlier), last])


def sentences(text: str, language: Language) -> Iterator[tuple[str, bool]]:
    """Each piece, and whether it had to be cut out of its sentence where that may change the meaning."""
    tokens = [token for token in _PIECE.findall(text) if token]
    start = 0
    for end in range(1, len(tokens) + 1):
        last = language.words(tokens[end - 1])
        if end == len(tokens) or (last.ends_sentence(len(last)) and _stands(tokens[start:end], language)):
            yield from _shortened(tokens[start:end], language)
            start = end


def _stands(sentence: list[str], language: Language) -> bool:
    """Not where the full stop is an abbreviation's, or follows a bare "Don't"."""
    words = language.words("".join(sentence))
    return words.ends_sentence(len(words)) and not language.clauses.has(Cue.DANGLING, words.between(0, len(words)))


def _shortened(tokens: list[str], language: Language) -> Iterator[tuple[str, bool]]:
    if len(tokens) <= LONGEST_PIECE:
        yield "".join(tokens).strip(), False
        return
    bound = language.clauses.has(Cue.BINDING, language.words("".join(tokens)).text)
    start = 0
    while len(tokens) - start > LONGEST_PIECE:
        places = range(start + _SHORTEST_PIECE, start + LONGEST_PIECE + 1)
        quality, cut = max((_cut_quality(tokens[start:place], tokens[place], language), place) for place in places)
        yield "".join(tokens[start:cut]).strip(), bound or quality < 2
        start = cut
    yield "".join(tokens[start:]).strip(), bound


def _cut_quality(before: list[str], following: str, language: Language) -> int:
    """A pause and a word such as "but" each count, after a whole clause."""
    words = language.words("".join(before))
    text = words.between(0, len(words))
    if not (language.clauses.has(Cue.COMPLETE, text) and language.clauses.has(Cue.CLOSED, text)):
        return 0
    return 1 + bool(words.pauses[-1]) + (0 in language.clauses.links(language.words(following)))

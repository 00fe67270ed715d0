"""Phrasebooks made of recorded sentences, for measuring how well a phrase is picked out by sound."""

import random
from collections.abc import Iterable, Sequence
from functools import partial

from rapidfuzz import fuzz, process

from device_app.language import Language
from device_app.phrasebook import UserPhrase
from dragoman_build.recordings import evenly
from dragoman_build.scoring import sentence_key

BOOK_LINES = 5000


def as_phrases(sentences: Iterable[str], language: str, other: str) -> list[UserPhrase]:
    """Each is 'translated' as its own key, so that a result shows which one was picked."""
    by_key = {sentence_key(sentence): sentence for sentence in sentences}
    return [
        UserPhrase(f"user/{number}", {language: text, other: key})
        for number, (key, text) in enumerate(by_key.items())
        if key
    ]


def fillers(lines: Sequence[str], recorded: Iterable[str]) -> list[str]:
    """The rest of the book: other sentences, none of them recorded."""
    taken = set(map(sentence_key, recorded))
    return evenly([line for line in dict.fromkeys(lines) if sentence_key(line) not in taken], BOOK_LINES)


def near_twin(sentence: str, vocabulary: Sequence[str], language: Language, pick: random.Random) -> str | None:
    """The sentence with one word added, dropped or changed, often to one that sounds alike."""
    words = language.spelling.split(sentence)
    place = pick.randrange(len(words))
    read = partial(language.readings.sounds, exact=False)
    alike = [
        word for word, _, _ in process.extract(words[place], vocabulary, scorer=fuzz.ratio, processor=read, limit=12)
    ]
    change = pick.choice(
        [[pick.choice(alike)]] * 2 + [[pick.choice(vocabulary)], [], [pick.choice(vocabulary), words[place]]]
    )
    twin = language.spelling.join([*words[:place], *change, *words[place + 1 :]])
    sound = partial(language.sound_key, exact=True)
    differs = sound(twin) != sound(sentence) and language.key(twin) != language.key(sentence)
    return twin if twin and differs else None

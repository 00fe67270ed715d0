import itertools
import math
import random

import pytest

from device_app.errors import PackError
from device_app.hear.word_model import END, NGRAMS_FILE, WordGuide, WordModel
from dragoman_build.ngrams import WordModelRecipe

SENTENCES = [
    "My arm hurts.",
    "my leg hurts",
    "Ali has 3 tablets",
    "give Ali water",
    "دست من درد می‌کند",
    "tablet water waters",
]


@pytest.fixture
def model(tmp_path):
    WordModelRecipe(str.lower, {"ali", "reza"}).write(tmp_path, SENTENCES, {"head": 5, "my": 50})
    return WordModel(tmp_path, str.lower)


def guided(model, pieces, familiar=()):
    guide, total = WordGuide(model, pieces, familiar), 0.0
    state = guide.start()
    for token in range(len(pieces) + 1):
        state, bonus = guide.step(state, token)
        total += bonus
    return total


def test_each_history_gives_a_distribution(model):
    words = {word.lower().strip(".") for sentence in SENTENCES for word in sentence.split()} - {"3"}
    for history in model.start(), model.word(model.start(), "my")[0]:
        chances = [
            math.exp(model.word(history, word)[1]) for word in (*words, "head", "<name>", "<number>", "<unk>", END)
        ]
        # The file keeps two decimals of each logarithm, and a score adds up to three of them.
        assert sum(chances) == pytest.approx(1, abs=0.035)


def test_names_numbers_and_endings_stand_in_for_unseen_words(model):
    assert model.sentence("my arm hurts") > model.sentence("hurts arm my")
    assert model.sentence("give reza water") > model.sentence("give rezq water") + 3
    assert model.sentence("ali has 7 tablets") == model.sentence("ali has 3 tablets")
    assert model.sentence("my heads hurts") > model.sentence("my headq hurts") + 3


@pytest.mark.parametrize("seed", range(20))
def test_a_sentence_earns_the_same_however_its_bytes_are_split(model, seed):
    pick = random.Random(seed)
    text = " " + pick.choice([*SENTENCES, "my, zork 12 من"])
    data = text.encode()
    cuts = sorted({0, len(data), *(pick.randrange(len(data)) for _ in range(9))})
    pieces = [data[start:end] for start, end in itertools.pairwise(cuts)]
    assert guided(model, pieces) == pytest.approx(guided(model, [data]))
    letters = sum(character.isalnum() or character == "\u200c" for character in text)
    assert guided(model, pieces) == pytest.approx(model.weight * model.sentence(text) + model.letter_bonus * letters)


def test_a_word_confirmed_earlier_is_likelier(model):
    assert guided(model, [b" give", b" zor", b"kin"], {"zorkin"}) > guided(model, [b" give", b" zor", b"kin"]) + 3


def test_a_damaged_model_says_what_to_do(model, tmp_path):
    (tmp_path / NGRAMS_FILE).write_text("\\data\\\n")
    with pytest.raises(PackError, match="dragoman setup"):
        WordModel(tmp_path, str.lower)

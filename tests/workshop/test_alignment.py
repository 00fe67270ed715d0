import random

from device_app.translate.word_meanings import WordMeanings
from dragoman_build.translation.alignment import word_meanings


def test_a_dropped_word_is_found_whatever_the_order_or_the_endings():
    pick = random.Random(0)
    sentences = [pick.sample(range(100, 400), 5) for _ in range(3000)]
    pairs = [(["the", *(f"w{n}" for n in numbers)], [f"x{n}" for n in sorted(numbers)]) for numbers in sentences]
    there = word_meanings(pairs)
    meanings = WordMeanings(there, word_meanings([pair[::-1] for pair in pairs]))
    kept, dropped = [
        word for word, listed in there.items() if listed == "x" + word[1:] and meanings.unanswered([word], [])
    ][:2]
    assert meanings.unanswered(["the", kept, dropped], [f"x{kept[1:]}am"]) == [dropped]

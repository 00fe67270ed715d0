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
        word for word, listed in there.items() if listed == "x" + word[1:] and meanings.doubts([word], [])
    ][:2]
    assert meanings.doubts(["the", kept, dropped], [f"x{kept[1:]}am"]) == {kept: 0, dropped: 1}


def test_a_word_far_down_a_list_of_meanings_is_a_weak_answer():
    meanings = WordMeanings({"teapot": "quri garm rikht ruy"}, {})
    doubts = [meanings.doubts(["teapot"], [word])["teapot"] for word in ("quri", "garm", "ruy", "sag")]
    assert doubts == [0, 0.5, 0.75, 1]

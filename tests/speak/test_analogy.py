from device_app.speak.analogy import Analogy
from device_app.speak.pronunciation import SpellingToSound

LETTERS = {letter: (letter,) for letter in "bdfklmrst"} | {"w": ("w", "ū")}
RULES = SpellingToSound(LETTERS, ("a", "i"), "mw", {"l": "il-"})


def test_a_word_takes_the_vowels_of_known_words_of_its_pattern():
    analogy = Analogy(RULES, {"mktwb": "maktūb", "ktb": "kitab", "mdrs": "mdarris"})
    assert [analogy.read(word) for word in ("mkswr", "fdr", "mksr")] == ["maksūr", "fidar", "mkassir"]


def test_the_commonest_reading_wins_and_a_word_not_said_as_spelled_has_no_vote():
    known = {"drs": "daris", "ktb": "kitab", "ksr": "kisar", "bbb": "xyz", "ddd": "xyz", "fff": "xyz"}
    assert Analogy(RULES, known).read("fdr") == "fidar"


def test_a_prefix_is_set_apart_unless_too_little_would_be_left():
    analogy = Analogy(RULES, {"ktb": "kitab"})
    assert [analogy.read(word) for word in ("lfdr", "lb")] == ["il-fidar", "lib"]


def test_with_nothing_known_the_consonants_remain():
    assert Analogy(RULES, {}).read("k?tb") == "ktb"
    assert Analogy(RULES, {}).read("?") == ""

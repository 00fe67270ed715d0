"""The shipped model, on sentences that its corpus does not hold."""

import random
from dataclasses import replace

import pytest

from device_app.backends import load_translator
from device_app.cli import main
from device_app.pipeline import Pipeline
from device_app.translate.plain import kept_numbers, set_aside
from device_app.turn import Decision, Doubt, Route
from tests.rigs.directions import direction


@pytest.fixture(scope="module")
def pipeline(pack):
    return Pipeline(pack)


@pytest.mark.parametrize(
    ("language", "text", "wanted"),
    [
        ("en", "The nurse will bring your mother some warm soup later.", ["پرستار", "مادرتان", "سوپ"]),
        ("fa", "برادرم دیشب کلیدش رو تو مغازه گم کرد", ["brother", "key", "last night"]),
    ],
)
def test_a_free_sentence_is_translated(pipeline, language, text, wanted):
    result = pipeline.translate_text(text, language)
    assert (result.decision, result.best.route) == (Decision.SPEAK, Route.NEURAL)
    assert [word for word in wanted if word not in result.best.translation.text] == []


@pytest.mark.parametrize(
    ("language", "text", "wanted"),
    [
        ("en", "My neighbour's old phone number was 0912 448 7305.", "0912 448 7305"),
        ("en", "The village is three hundred and forty years old.", "سیصد و چهل"),
        ("fa", "دیروز ۱۲۷۵ نفر از پل رد شدند", "1275"),
        ("en", "Yesterday I spoke to Zubin about your son.", "زوبین"),
    ],
)
def test_numbers_and_names_arrive_intact(pipeline, language, text, wanted):
    assert wanted in pipeline.translate_text(text, language).best.translation.text


@pytest.mark.parametrize(
    ("digit", "word"), list(enumerate(["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"], 2))
)
def test_a_digit_is_translated_as_well_as_its_word(pipeline, digit, word):
    by_digit, by_word = (pipeline.translate_text(f"My brother sold {n} sheep.", "en") for n in (digit, word))
    assert by_digit.decision is Decision.SPEAK
    assert by_digit.best.translation == by_word.best.translation


@pytest.mark.parametrize(
    ("text", "wanted"),
    [("No, we brought nine sacks.", "نه، 9 "), ("My brother sold twenty nine sheep.", " 29 ")],
)
def test_nine_is_not_written_so_that_the_voice_says_no(pipeline, text, wanted):
    assert wanted in pipeline.translate_text(text, "en").best.translation.text


def test_it_names_the_word_that_it_does_not_know(pipeline):
    result = pipeline.translate_text("The nurse will bring your mother a xylophone later.", "en")
    assert result.decision is not Decision.SPEAK
    assert any(reason.doubt is Doubt.UNKNOWN_WORD and "xylophone" in reason.detail for reason in result.reasons)


def test_prose_from_another_field_is_not_spoken(pipeline):
    text = "The tribunal's ruling overturned decades of precedent concerning maritime salvage rights."
    assert pipeline.translate_text(text, "en").decision is Decision.REPHRASE


def test_long_input_is_translated_to_its_end(pipeline):
    text = "The nurse will bring your mother some warm soup later. " * 30 + "Then my brother will sell his horse."
    translation = pipeline.translate_text(text, "en").best.translation.text
    assert translation.count("سوپ") == 30
    assert "اسب" in translation


def test_a_glossary_term_holds_inside_a_sentence(pack, pipeline, tmp_path):
    (tmp_path / "terms.csv").write_text("en,fa\nxylophone,زایلوفون\n", "utf-8")
    assert main(["phrases", "import", "en-fa", str(tmp_path / "terms.csv"), "--glossary"]) == 0
    try:
        assert (
            "زایلوفون"
            in pipeline.translate_text("The nurse will bring the xylophone later.", "en").best.translation.text
        )
    finally:
        main(["phrases", "undo", "en-fa"])


def test_a_glossary_term_beats_the_models_own_word(pack):
    translator = load_translator(pack.english.translators[0], replace(direction("en"), glossary=[("nurse", "بهیار")]))
    assert "بهیار" in translator.translate("The nurse is here.").text


@pytest.mark.parametrize("seed", range(30))
def test_a_number_is_set_aside_whole(seed):
    pick = random.Random(seed)
    language = direction(pick.choice(["en", "fa"])).source
    value = pick.randrange(11, 10 ** pick.randint(2, 6))
    words = language.words(f"x {language.number_words(value)} y 7 z 0{value}")
    tokens, kept = set_aside(words, list(kept_numbers(words, language, str)))
    assert [kept.get(token, token) for token in tokens] == ["x", str(value), "y", "7", "z", f"0{value}"]

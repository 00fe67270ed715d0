from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from device_app.errors import PackError
from device_app.language import Language
from tests.rigs.text_pack import SHIPPED, language_of

LANGUAGES = {"en": Language.load(SHIPPED / "en"), "fa": Language.load(SHIPPED / "en-fa")}
quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def key(text):
    return LANGUAGES[language_of(text)].key(text)


def numbers(language, text):
    return [number.value for number in language.numbers.find(language.words(text))]


@pytest.mark.parametrize(
    "spellings",
    [
        ("نمی‌توانم", "نمی توانم", "نمیتوانم", "نمي تونم", "نمیتونم"),
        ("سردرد دارم", "سر درد دارم", "سر‌درد دارم", "سَردرد دارَم", "من سردرد دارم", "سردرد دارم.\u200f"),
        ("یک کیف", "يك كيف", "یه کیف", "ﯾﮏ ﮐﯿﻒ", "یک کیـــف"),
        ("۲۵ روز", "٢٥ روز", "25 روز", "بیست و پنج روز", "بیست‌وپنج روز", "۲۵روز"),
        ("دو تا قرص بخورید", "دوتا قرص بخورین", "۲ قرص بخور", "لطفاً دو عدد قرص بخورید"),
        ("دستتان را", "دستتونو", "دستتون را"),
        ("خانهٔ ما", "خانه‌ی ما", "خانه ی ما", "خونه ما", "خانۀ ما"),
        ("بچه‌ها آمده‌اند", "بچه ها آمده اند", "بچه‌ها اومدند"),
        ("I can't go", "I cannot go", "i can not go.", "I can’t, um, go", "I CANT GO"),
        ("Show me the pills", "Could you please show me the tablets?", "I need you to show me the pills, sir"),
        ("Where do you live?", "Can you tell me where you live?"),
        ("1,500 dollars", "$1500", "one thousand five hundred dollars", "fifteen hundred dollars"),
    ],
)
def test_spellings_of_the_same_words_compare_equal(spellings):
    assert {key(text) for text in spellings} == {key(spellings[0])}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("درد دارم", "درد ندارم"),
        ("درد دارم", "درد دارید"),
        ("درد دارم", "درد داشتم"),
        ("برادرم زد", "برادرم را زد"),
        ("اتاق یک را باز کنید", "اتاق را باز کنید"),
        ("نه", "۹"),
        ("Can you walk?", "Walk."),
        ("Turn right now", "Turn now"),
        ("Wait for me", "Wait"),
        ("Take it now", "Take it"),
        ("Well water is dirty", "Water is dirty"),
        ("a little pain", "little pain"),
        ("Take .5 ml", "Take 5 ml"),
        ("-5 degrees", "5 degrees"),
        ("5%", "5"),
        ("Go to the ER", "Go to the"),
        ("Tell me if it hurts", "Does it hurt?"),
    ],
)
def test_different_meanings_stay_apart(one, other):
    assert key(one) != LANGUAGES[language_of(one)].key(other)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("two hundred and fifty thousand and five", ["250005"]),
        ("twenty, five", ["20", "5"]),
        ("two three", ["2", "3"]),
        ("zero point two five", ["0.25"]),
        ("one and a half million", ["1500000"]),
        ("the twenty-third", ["23"]),
        ("8:05", ["8", "5"]),
        ("1,5", []),
        ("هزار و سیصد و هفتاد", ["1370"]),
        ("پونصد هزار", ["500000"]),
        ("دو میلیون و نیم", ["2500000"]),
        ("۲٫۵ و ۱٬۰۰۰", ["2.5", "1000"]),
        ("ده پونزده", ["10", "15"]),
        ("سی سی سی", ["30"]),
        ("سه شنبه", []),
    ],
)
def test_numbers_are_read(text, expected):
    assert numbers(LANGUAGES[language_of(text)], text) == [Decimal(value) for value in expected]


@quick
@given(st.sampled_from(list(LANGUAGES.values())), st.integers(0, 10**11), st.sampled_from(["", ".25", ".05"]))
def test_a_number_put_into_words_reads_back(language, whole, decimals):
    assert numbers(language, language.number_words(f"{whole}{decimals}")) == [Decimal(f"{whole}{decimals}")]


@quick
@given(st.sampled_from(list(LANGUAGES.values())), st.text(st.sampled_from("aI1۲ .,?-'/:\u200cنهمی") | st.characters()))
def test_any_text_can_be_read(language, text):
    words = language.words(text)
    assert len(words.pauses) == len(words) + 1
    assert all(mention.end <= len(words) for mention in language.meaning.mentions(words))
    assert " " not in language.sound_key(text) + language.key(text)


def test_the_sound_key_merges_spellings_that_sound_alike():
    persian = LANGUAGES["fa"]
    assert persian.sound_key("۳ قرص") == persian.sound_key("ثه غرس") != persian.sound_key("سی قرص")


def test_opposite_texts_flip_one_word():
    assert {"پای راستم درد میکنه", "پای چپم درد نمیکنه"} <= set(LANGUAGES["fa"].opposite_texts("پای چپم درد می‌کنه."))
    assert {"raise your right arm", "don't raise your left arm"} <= set(
        LANGUAGES["en"].opposite_texts("Raise your left arm.")
    )


UNSPACED = """
format = 1
code = "zh"
name = "Mandarin"
script = "Han"
spelling = { unspaced = '\\p{Han}', loose_spaces = true, letters = { "藥" = "药" } }
paraphrase = { light = ["请"], synonyms = { "医生" = "大夫" } }
[numbers]
joiner = "零"
words = { 1 = "一", 2 = "二, 两", 5 = "五" }
scales = { 10 = "十", 100 = "百", 10000 = "万" }
say = { 0 = "零" }
"""


def test_a_language_with_no_spaces_needs_only_data(tmp_path):
    (tmp_path / "language.toml").write_text(UNSPACED, encoding="utf-8")
    language = Language.load(tmp_path)
    assert numbers(language, "二十五片，一百零五，两万五百") == [25, 105, 20500]
    assert language.key("请找大夫拿藥。") == language.key("找医生拿药")


def test_units_may_come_before_tens(tmp_path):
    rules = UNSPACED.split("[numbers]")[0] + '[numbers]\njoiner = "wa"\nunits_first = true\nsay = { 0 = "sifr" }\n'
    (tmp_path / "language.toml").write_text(rules + 'words = { 5 = "khamsa", 20 = "ishrin" }', encoding="utf-8")
    assert numbers(Language.load(tmp_path), "khamsa wa ishrin") == [25]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 2", "not in format 1"),
        ('code = "zh"', "", "lacks 'code'"),
        ('code = "zh"', "code = zh", "line 3"),
        ('["请"]', '["(请"]', "in the pattern"),
        ('["请"]', '["@nothing"]', "'@nothing' is not under"),
        ('["请"]', '"请"', "wrong type"),
    ],
)
def test_faulty_rules_are_named(tmp_path, old, new, message):
    (tmp_path / "language.toml").write_text(UNSPACED.replace(old, new), encoding="utf-8")
    with pytest.raises(PackError, match=f"language.toml.*{message}"):
        Language.load(tmp_path).key("药")


def test_a_standard_persian_word_is_never_respelled_into_another():
    persian = LANGUAGES["fa"]
    for one, other in (
        ("شد", "شود"),
        ("برد", "برود"),
        ("بگوید", "بگویید"),
        ("می\u200cروند", "می\u200cراند"),
        ("آسم", "اسم"),
    ):
        assert persian.key(one) != persian.key(other)

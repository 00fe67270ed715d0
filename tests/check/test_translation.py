from pathlib import Path

import pytest

from device_app.check import check_free_translation, check_translation
from device_app.check.topics import topics_of
from device_app.language import Language
from device_app.turn import Doubt
from dragoman_build.corpus import corpus_files, read_parallel
from tests.rigs.text_pack import language_of, shipped_book


def faults(source, translation, check=check_translation):
    book, code = shipped_book(), language_of(source)
    reasons = check(source, translation, book.languages[code], book.languages[book.other_language(code)])
    return "; ".join(reason.detail for reason in reasons)


@pytest.mark.parametrize(
    ("english", "persian", "fault"),
    [
        ("Take 15 drops.", "پنجاه قطره بخورید.", "number"),
        ("Take two tablets three times a day.", "روزی دو بار سه قرص بخورید.", "changed places"),
        ("Use it one to three times a day.", "روزی سه بار از آن استفاده کنید.", "number 1"),
        ("Use it every 6 hours.", "تا ۶ ساعت از آن استفاده کنید.", "every"),
        ("Wash it 3 times a day.", "۳ روز آن را بشویید.", "counts something else"),
        ("I never signed it.", "هیچ‌وقت آن را امضا کردم.", "negation"),
        ("Don't be afraid.", "بترسید.", "negation"),
        ("We plan to stay.", "قصد دارد بماند.", "person"),
        ("Is this your bag?", "این کیف منه؟", "person"),
        ("It is 120 over 80.", "۸۰ روی ۱۲۰ است.", "changed places"),
        ("The number is 0 9 1 2 3 4 5.", "شماره ۰۹۱۲۳۵ است.", "digits"),
        ("The code is 482913.", "کد ۴۸۲۹۱ است.", "number"),
        ("I agree.", "موافق نیستم.", "negation"),
        ("Don't stop the treatment.", "درمان را قطع کنید.", "negation"),
        ("I have a fever but I have no cough.", "تب ندارم ولی سرفه دارم.", "moved"),
        ("I have no fever.", "نه، تب دارم.", "negation"),
        ("The left eye is red.", "چشم راست قرمز است.", "side"),
        ("The left eye and the right ear.", "چشم راست و گوش چپ.", "changed places"),
        ("Wash before the test.", "بعد از آزمایش بشویید.", "before"),
        ("Eat before you take the tablet.", "قبل از غذا قرص بخورید.", "changed places"),
        ("The bus goes from Tehran to Qom.", "اتوبوس از قم به تهران می‌رود.", "changed places"),
        ("It costs 500 rials.", "۵۰۰ تومان است.", "unit"),
        ("It was 5 April.", "۵ فروردین بود.", "calendar"),
        ("He has a knife.", "چاقو دارم.", "person"),
        ("I hit you.", "شما من را زدید.", "subject"),
        ("My sister fell.", "برادرم افتاد.", "relative"),
        ("Use insulin.", "از وارفارین استفاده کنید.", "medicine"),
        ("Use clindamycin.", "از جنتامایسین استفاده کنید.", "medicine"),
        ("Open the window.", "پنجره را ببندید.", "open"),
        ("Is the road safe?", "جاده امن است.", "question"),
        ("The road beyond the second village was washed away by the flood.", "جاده.", "too"),
    ],
)
def test_a_changed_meaning_is_caught_in_both_directions(english, persian, fault):
    assert fault in faults(english, persian)
    assert fault in faults(persian, english)


@pytest.mark.parametrize(
    ("translation", "fault"),
    [
        ("", "empty"),
        ("The road is wet.", "not in Persian"),
        ("جاده wet است.", "not in Persian"),
        ("جاده خیس خیس خیس است.", "repeats"),
        ("جاده خیس است جاده خیس است.", "repeats"),
    ],
)
def test_junk_is_caught(translation, fault):
    assert fault in faults("The road is wet.", translation)


@pytest.mark.parametrize(
    ("english", "persian"),
    [
        ("Come at 8:30.", "ساعت هشت و نیم بیایید."),
        ("It took two and a half hours.", "دو ساعت و نیم طول کشید."),
        ("He was born in nineteen ninety.", "او در سال ۱۹۹۰ به دنیا آمد."),
        ("My number is oh nine one two three four five.", "شماره‌ام ۰۹۱۲۳۴۵ است."),
        ("Which one is it?", "کدام است؟"),
        ("A man came.", "یک مرد آمد."),
        ("He left the house.", "او از خانه رفت."),
        ("That is right, come right now.", "درست است، همین الان بیایید."),
        ("I have never seen anything.", "من هرگز هیچ چیز ندیده‌ام."),
        ("Avoid salt.", "نمک نخورید."),
        ("Could you open the window?", "لطفاً پنجره را باز کنید."),
        ("Use clindamycin.", "از کلیندامایسین استفاده کنید."),
        ("You need an MRI today.", "امروز باید MRI بدهید."),
        ("I'd like something for a cough.", "چیزی برای سرفه می‌خواهم."),
        ("No my back was against the wall", "نه، پشتم به دیوار بود."),
        ("Spread the blanket on the ground.", "پتو را روی زمین پهن کنید."),
        ("Keep an eye on my son-in-law.", "حواستان به دامادم باشد."),
        ("My uncle sat down.", "عمویم نشست."),
    ],
)
def test_a_faithful_translation_passes(english, persian):
    for check in (check_translation, check_free_translation):
        assert faults(english, persian, check) == faults(persian, english, check) == ""


@pytest.mark.parametrize(
    ("english", "persian", "fault"),
    [
        ("He has a fever.", "سرفه دارد.", "fever"),
        ("My leg is swollen.", "دستم ورم کرده است.", "leg"),
        ("Bring the passport and the visa.", "گذرنامه را بیاورید.", "visa"),
        ("Come to the tent.", "به چادر بروید.", "come"),
        ("I gave my phone to you.", "تلفنتان را به شما دادم.", "owner"),
        ("I took the tablets.", "قرص‌ها را می‌خورم.", "tense"),
        ("If you have a fever, come.", "تب دارید، بیایید.", "if"),
    ],
)
def test_a_translators_slip_is_caught_on_the_free_route_only(english, persian, fault):
    assert fault in faults(english, persian, check_free_translation)
    assert fault in faults(persian, english, check_free_translation)
    assert faults(english, persian) == ""


@pytest.mark.parametrize(
    ("source", "translation", "fault"),
    [
        ("گذرنامه‌ام را گرفتند", "They took the passport.", "owner"),
        ("is the road open", "جاده باز است.", "question became"),
        ("we need water", "آیا آب لازم داریم؟", "statement became"),
        ("The ointment helps the burn.", "پماد به پماد سوختگی کمک می‌کند.", "repeats"),
        ("دستتون درد نکنه", "Your arm does not hurt.", "thanks"),
    ],
)
def test_a_slip_in_one_direction_is_caught(source, translation, fault):
    assert fault in faults(source, translation, check_free_translation)


def test_an_unmarked_sentence_about_the_hearer_is_doubted_but_not_failed():
    english, persian = (shipped_book().languages[code] for code in ("en", "fa"))

    def doubts(source, translation):
        return [reason.doubt for reason in check_free_translation(source, translation, persian, english)]

    assert doubts("در عضلاتتان درد دارید", "You have pain in your muscles.") == [Doubt.AMBIGUOUS]
    assert doubts("در عضلاتتان درد دارید.", "You have pain in your muscles.") == []
    assert doubts("در عضلاتم درد دارم", "I have pain in my muscles.") == []


def test_both_languages_list_the_same_topics():
    english, persian = (topics_of(language).known for language in shipped_book().languages.values())
    assert english == persian


def test_a_language_that_lists_no_topics_is_not_asked_for_them(tmp_path):
    (tmp_path / "language.toml").write_text(
        'format = 1\ncode = "de"\nname = "German"\nscript = "Latin"\n[numbers.say]\n1 = "eins"', encoding="utf-8"
    )
    english, german = shipped_book().languages["en"], Language.load(tmp_path)
    assert check_free_translation("Fever and cough.", "Fieber und Husten.", english, german) == ()


@pytest.mark.parametrize("limit", ["", "حداقل "])
def test_a_highest_dose_must_arrive_as_one(limit):
    english = "Take at most four tablets."
    assert not faults(english, "حداکثر چهار قرص بخورید.", check_free_translation)
    assert "at-most" in faults(english, f"{limit}چهار قرص بخورید.", check_free_translation)


def test_few_correct_pairs_are_stopped():
    corpus = corpus_files([Path(__file__).parents[2] / "build/corpora/en-fa"])
    rows = [row for file in corpus for row in read_parallel(file) if row.held_out][:750]
    pairs = [pair for row in rows for pair in ((row.english, row.other), (row.colloquial or row.other, row.english))]
    stopped = sum(bool(faults(*pair, check_free_translation)) for pair in pairs)
    assert len(pairs) > 1000
    assert stopped < 0.03 * len(pairs)


@pytest.mark.parametrize(
    ("source", "translation", "fault"),
    [
        ("نمی‌توانم به پهلو بخوابم.", "I cannot sleep on your side.", "the owner 'you' was added"),
        ("مادرم بیمارستان بود.", "My mother was a hospital.", "a person became a place"),
        ("برادرم گفت خسته است.", "My brother said she is tired.", "a pronoun does not fit"),
        ("He will take insulin.", "او انسولین خواهد خورد.", "'take' became 'eat'"),
        ("I was not eating, I was sleeping.", "غذا نمی‌خورم، خوابیده بودم.", "tense"),
    ],
)
def test_a_translators_slip_is_named(source, translation, fault):
    assert fault in faults(source, translation, check_free_translation)

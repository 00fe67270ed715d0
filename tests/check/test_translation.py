import pytest

from device_app.check import check_translation
from tests.rigs.text_pack import language_of, shipped_book


def faults(source, translation):
    book, code = shipped_book(), language_of(source)
    reasons = check_translation(source, translation, book.languages[code], book.languages[book.other_language(code)])
    return "; ".join(reason.detail for reason in reasons)


@pytest.mark.parametrize(
    ("english", "persian", "fault"),
    [
        ("Take 15 drops.", "پنجاه قطره بخورید.", "number"),
        ("Take two tablets three times a day.", "روزی دو بار سه قرص بخورید.", "changed places"),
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
        ("My uncle sat down.", "عمویم نشست."),
    ],
)
def test_a_faithful_translation_passes(english, persian):
    assert faults(english, persian) == faults(persian, english) == ""

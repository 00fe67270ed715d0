from itertools import islice
from random import Random

import pytest

from device_app.phrasebook import Phrasebook
from device_app.translate.router import Router
from device_app.turn import Act, Decision, Doubt
from dragoman_build.sample_readings import sample_reading
from tests.rigs.text_pack import in_english, shipped_book, small_pack, typed


@pytest.fixture(scope="module")
def router():
    return Router(shipped_book())


@pytest.mark.parametrize(
    ("said", "meaning"),
    [
        ("Could you, um, show me where the pain is", "Where does it hurt?"),
        ("Can you tell me when the pain started?", "When did the pain start?"),
        ("Sir, I need you to step out of the vehicle.", "Step out of the vehicle."),
        ("Three times a day, take two pills.", "Take 2 tablets 3 times a day."),
        ("take two point five ml", "Take 2.5 millilitres."),
        ("the twelfth of March twenty twenty", "12 March 2020."),
        ("8:05 a.m.", "8:05 in the morning."),
        ("Stop! Stop! Stop!", "Stop!"),
        ("Hi, I'm a medic, I'm here to help you.", "Hello. I am a medic. I am here to help you."),
        ("نمي تونم نفس بكشم", "I can't breathe."),
        ("پاسپورتمو گم کردم", "I have lost my passport."),
        ("سی و پنج سالمه", "I am 35 years old."),
        ("نه تا بچه دارم", "I have 9 children."),
        ("نه حامله نیستم", "No. I am not pregnant."),
        ("یه دکتر لازم دارم", "I need a doctor."),
        ("اسمم مریم احمدیه", "My name is Maryam Ahmadi."),
        ("دو و نیم میلیون تومن", "2,500,000 tomans."),
        ("بیست و سوم خرداد هزار و سیصد و هفتاد", "23 Khordad 1370 in the Solar Hijri calendar."),
        ("صفر نهصد و دوازده سیصد و چهل و پنج شصت و هفت هشتاد و نه", "0 9 1 2 3 4 5 6 7 8 9."),
        ("تب ندارم ولی سرفه میکنم", "I do not have a fever. But I have a cough."),
        ("تب دارم اسهال دارم", "I have a fever. I have diarrhoea."),
    ],
)
def test_a_paraphrase_finds_its_phrase(router, said, meaning):
    result = typed(router, said)
    assert (result.decision, in_english(result)) == (Decision.SPEAK, meaning)


@pytest.mark.parametrize("language", ["en", "fa"])
def test_shipped_wordings_are_found_and_pass_the_checks(router, language):
    book, random = shipped_book(), Random(1)
    unspoken = []
    for phrase in book.phrases.values():
        reading = sample_reading(book, phrase, random)
        main, *variants = islice(book.surfaces(reading, language), 8)
        said = random.choice(variants) + main[-1] if variants and random.random() < 0.3 else main
        result = typed(router, said) if any(map(str.isalpha, said)) else None
        if result and result.decision is not Decision.SPEAK:
            unspoken.append((said, *map(str, result.reasons)))
    assert [row for row in unspoken if not row[1].startswith(Doubt.AMBIGUOUS)] == []
    assert len(unspoken) < len(book.phrases) / 100


PIECES = {
    "no": ("both", "No.", "نه."),
    "number": ("both", "{number}.", "{number}."),
    "pain": ("both", "Pain.", "درد."),
    "dont": ("both", "Don't!", "نکنید!"),
    "stop": ("both", "Stop!", "بایستید!"),
    "drive": ("both", "Drive.", "رانندگی کنید."),
    "dont-drink": ("both", "Don't drink.", "ننوشید."),
    "smoke": ("both", "Do you smoke?", "آیا سیگار می‌کشید؟"),
    "shoot": ("both", "I will shoot.", "شلیک می‌کنم."),
    "dont-know": ("both", "I don't know.", "نمی‌دانم."),
    "armed": ("both", "He is armed.", "مسلح است."),
    "food": ("both", "With food.", "با غذا."),
    "take": ("both", "Take {number} tablets.", "{number} قرص بخورید."),
    "take-the": ("both", "Don't take the tablets.", "قرص‌ها را نخورید."),
    "today": ("both", "Come today, not tomorrow.", "امروز بیایید، نه فردا."),
    "fever": ("both", "I have a fever.", "تب دارم."),
    "cough": ("both", "I have a cough.", "سرفه دارم."),
    "is-bad": ("respondent", "It is dangerous.", "خطرناک است."),
    "is-it-bad": ("respondent", "Is it dangerous?", "آیا خطرناک است؟"),
    "bleeds": ("respondent", "It is bleeding.", "خونریزی دارد."),
    "does-it-bleed": ("operator", "Is it bleeding?", "آیا خونریزی دارد؟"),
}


@pytest.fixture(scope="module")
def pieces(tmp_path_factory):
    english = [f"{name}¦{speaker}¦¦¦¦{text}" for name, (speaker, text, _) in PIECES.items()]
    persian = [f"{name}¦{text}" for name, (_, _, text) in PIECES.items()]
    return Router(Phrasebook.load(small_pack(tmp_path_factory.mktemp("pack"), english, persian, ())))


@pytest.mark.parametrize(
    "said",
    [
        *("No pain", "No, pain.", "don't stop", "Don't. Stop.", "no stop", "Don't drink and drive."),
        *("do you smoke and drive", "Drive and I will shoot.", "Stop or I will shoot.", "If he is armed, stop."),
        *("I don't know he is armed", "Don't take the tablets, with food.", "Don't take the tablets. With food."),
        *(
            "two, no, three",
            "two, um, three",
            "two three",
            "Take 2 tablets. No. Take 3 tablets.",
            "Take 2 tablets, sorry, 3",
        ),
        *(
            "Don't take any tablets.",
            "Come tomorrow, not today.",
            "Take 05 tablets",
            "Take -5 tablets",
            "I have a fever?",
        ),
        *("Take the second tablets", "Take two fifty tablets", "I had a fever.", "Can you drive?"),
        *(
            "نه تب دارم نه سرفه دارم",
            "نمیدونم مسلح است",
            "دو نه سه",
            "نه درد",
            "آیا تب دارم",
            "سیگار میکشید.",
            "سیگار میکشید",
        ),
    ],
)
def test_known_pieces_are_not_spoken_as_another_meaning(pieces, said):
    assert typed(pieces, said).decision is not Decision.SPEAK


@pytest.mark.parametrize(
    ("said", "meaning"),
    [
        ("No, stop!", "No. Stop!"),
        ("I have a fever I have a cough", "I have a fever. I have a cough."),
        ("Take 2 tablets and then drive.", "Take 2 tablets. Then, Drive."),
        ("Don't drink. Drive.", "Don't drink. Drive."),
        ("خطرناکه؟", "Is it dangerous?"),
        ("خطرناکه.", "It is dangerous."),
        ("خونریزی داره", "It is bleeding."),
    ],
)
def test_clauses_and_moods_that_are_clear_are_spoken(pieces, said, meaning):
    result = typed(pieces, said)
    assert (result.decision, in_english(result)) == (Decision.SPEAK, meaning)


def test_a_tie_is_confirmed_with_both_meanings(pieces):
    result = typed(pieces, "خطرناکه")
    assert result.decision is Decision.CONFIRM
    assert {candidate.translation.text for candidate in result.candidates} == {"It is dangerous.", "Is it dangerous?"}


@pytest.mark.parametrize(
    ("said", "expects", "meaning"),
    [
        ("نه", "number", "9."),
        ("نه", "yesno", "No."),
        ("نخیر", "number", "No."),
        ("۱۳۷۰", "year", "1370 in the Solar Hijri calendar."),
    ],
)
def test_the_pending_question_breaks_a_tie_and_nothing_more(router, said, expects, meaning):
    result = typed(router, said, question=Act("question", expects=expects))
    assert (result.decision, in_english(result)) == (Decision.SPEAK, meaning)


@pytest.mark.parametrize(("said", "name"), [("My name is Kowalski.", "کووالسکی"), ("اسمم نوذری است", "Nuzari")])
def test_an_unlisted_name_is_spelled_by_sound_and_confirmed(router, said, name):
    result = typed(router, said)
    assert (result.decision, result.reasons[0].doubt) == (Decision.CONFIRM, Doubt.UNKNOWN_WORD)
    assert name[:3] in result.best.translation.text


def test_a_bare_name_is_confirmed_when_something_else_was_asked_for(router):
    decisions = [
        typed(router, "بهروز", question=Act("question", expects=kind)).decision for kind in ("name", "duration")
    ]
    assert decisions == [Decision.SPEAK, Decision.CONFIRM]


def test_an_unknown_word_is_a_name_only_where_one_is_expected(router):
    assert typed(router, "I am flabbergasted").best is None
    assert typed(router, "Kowalski", question=Act("question", expects="name")).decision is Decision.CONFIRM


def test_a_long_answer_gives_its_trusted_clauses_and_says_there_are_gaps(router):
    result = typed(router, "We walked for hours in the hills. I have a fever. My goat ran off. I need water.")
    assert (result.decision, in_english(result)) == (Decision.CONFIRM, "I have a fever. I need water.")
    assert [reason.doubt for reason in result.reasons] == [Doubt.GAPS]


@pytest.mark.parametrize(
    "said",
    [
        "I have a fever, if my thermometer is any good.",
        "My uncle shouted, I have a gun.",
        "I have a fever. Not really.",
    ],
)
def test_a_clause_that_unknown_words_bear_on_is_not_trusted(router, said):
    assert typed(router, said).best is None


@pytest.mark.parametrize(
    ("said", "danger"),
    [
        ("the goat ran off and then I can't breathe and it is blue", "I can't breathe."),
        ("I really can't breathe any more you see", "I can't breathe."),
        ("i cant breath", "I can't breathe."),
        ("the goat could not run I have been shot", "I have been shot."),
        ("نمی تونم نفص بکسم", "I can't breathe."),
        ("بزمون نمیدوید تیر خوردم نمیدونم چطوری", "I have been shot."),
        ("the goat and I can breathe", None),
        ("the goat does not have chest pain", None),
        ("I don't think I am dying of it", None),
        ("بزمون درد قفسه سینه نداره", None),
        ("بزمون رفت سرم درد میکنه", None),
    ],
)
def test_a_possible_danger_is_passed_on_unless_it_is_negated(router, said, danger):
    result = typed(router, said)
    assert result.decision is not Decision.SPEAK
    assert (result.danger and in_english(result, result.danger)) == danger

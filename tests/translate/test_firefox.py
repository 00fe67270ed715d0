import pytest

from device_app.backends import load_translator
from device_app.errors import PackError
from device_app.packs.pack import Model
from device_app.translate.free import translate_freely
from device_app.translate.translator import FreeTranslation
from device_app.turn import Doubt, Reason
from tests.rigs.directions import direction
from tests.rigs.firefox_model import write_model

WORDS = {"Water.": "آب.", "Bread.": "نان.", "Where?": "کجا؟"}


def load(folder):
    return load_translator(Model("tiny", "firefox", folder), direction("en"))


@pytest.fixture
def folder(tmp_path):
    return write_model(tmp_path, WORDS)


def test_translates_and_claims_no_confidence(folder):
    translator = load(folder)
    assert [translator.translate(word) for word in WORDS] == [FreeTranslation(word) for word in WORDS.values()]


def test_a_bare_transcript_is_given_to_the_model_as_written_text(folder):
    assert load(folder).translate(" water\n").text == "آب."


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("is it far?", "Is it far?"),
        ("کجا؟", "کجا؟"),
        ("take 5%", "Take 5%."),
        ('say "no"', 'Say "no"'),
    ],
)
def test_a_closing_mark_is_added_only_where_there_is_none(text, written):
    assert direction("en").tidied(text) == written


def test_colloquial_persian_is_made_standard():
    assert direction("fa").tidied("نمیتونم برم خونه") == "نمی\u200cتوانم بروم خانه."


def test_long_input_is_not_cut(folder):
    assert load(folder).translate("Water. Bread. " * 200).text.split() == ["آب.", "نان."] * 200


def test_names_the_words_it_cannot_spell(folder):
    assert load(folder).translate("Water. Penicillin.").unknown_words == ("Penicillin.",)


@pytest.mark.parametrize("text", ["", "  ", "?!"])
def test_no_words_give_no_words(folder, text):
    assert load(folder).translate(text).text == ""


def test_separate_vocabularies(folder):
    shared = folder / "vocab.enxx.spm"
    (folder / "srcvocab.enxx.spm").write_bytes(shared.read_bytes())
    shared.rename(folder / "trgvocab.enxx.spm")
    assert load(folder).translate("Bread.").text == "نان."


@pytest.mark.parametrize("name", ["vocab.enxx.spm", "model.enxx.intgemm.alphas.bin"])
def test_a_cut_or_missing_file_is_named(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:100])
    with pytest.raises(PackError, match="damaged"):
        load(folder)
    (folder / name).unlink()
    with pytest.raises(PackError, match="missing"):
        load(folder)


def test_a_panic_in_the_library_is_an_ordinary_error(tmp_path):
    with pytest.raises(PackError, match="damaged"):
        load(write_model(tmp_path, WORDS, leave_out=["decoder_l1_ffn_W1"])).translate("Water.")


def test_a_model_of_another_variety_says_so_even_when_a_second_translator_agrees(folder):
    english = direction("en")
    standard = load_translator(Model("tiny", "firefox", folder, {"variety": "Old Persian"}), english)
    checked = translate_freely("Water.", [standard, load(folder)], english.source, english.target)
    assert checked.reasons == (Reason(Doubt.OTHER_VARIETY, "this is Old Persian, not Persian"),)

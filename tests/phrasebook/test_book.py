from dataclasses import replace

import pytest

from device_app.errors import InputError, PackError
from device_app.phrasebook import Phrasebook, Reading, UserPhrase, Value, build_index_cache
from device_app.phrasebook.match import Matcher
from device_app.translate.router import Router
from device_app.turn import Act, Clause, Decision
from device_app.user_phrases.loading import load_user_phrases
from device_app.user_phrases.store import PhraseStore
from tests.rigs.text_pack import in_english, shipped_book, small_pack, typed

ENGLISH = [
    "sit¦operator¦plan¦¦¦Sit down.¦(take/have) a seat",
    "hurts¦respondent¦¦¦pain-{body}=yes¦My {body} hurts.",
    "children¦respondent¦¦¦children={number}¦I have {number:1-20} <child/children>.",
    "untranslated¦both¦¦¦¦Good luck.",
]
PERSIAN = [
    "sit¦بنشینید.¦be-neshinid.¦¦خانم بنشینید.¦khânom be-neshinid.",
    "hurts¦{body:my} درد می‌کند.¦{body:my} dard mi-konad.",
    "children¦{number} بچه دارم.¦{number} bachche dâr-am.",
]


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    return Phrasebook.load(small_pack(tmp_path_factory.mktemp("pack"), ENGLISH, PERSIAN))


def test_a_pack_may_cover_only_some_phrases(book):
    assert list(book.phrases) == ["test/sit", "test/hurts", "test/children"]
    assert book.domains == ("test",)
    assert [act.phrase_id for act in book.plan("test")] == ["test/sit"]


def test_slots_are_rendered_in_their_form_with_their_romanization(book):
    reading = Reading(book.phrases["test/hurts"], (("body", Value("body", "head")),))
    assert book.clause(reading, "fa") == Clause("سرم درد می‌کند.", "sar-am dard mi-konad.")
    assert book.act(reading) == Act("test/hurts", fact="pain-head", value="yes", slots=(("body", "head"),))


def test_a_word_agrees_with_its_number_and_a_range_is_kept(book):
    said = [in_english(typed(Router(book), f"{count} تا بچه دارم")) for count in ("۱", "سه", "۲۱", "2.5")]
    assert said == ["I have 1 child.", "I have 3 children.", None, None]


def test_a_woman_is_addressed_in_her_own_wording(book):
    assert typed(Router(book), "Have a seat", female_addressee=True).best.translation.clauses == (
        Clause("خانم بنشینید.", "khânom be-neshinid."),
    )
    assert book.utterance("test/sit", "fa").text == "بنشینید."


def test_opposites_change_one_number_unit_or_side():
    book = shipped_book()

    def opposites(text):
        reading = Matcher(book, text, "en").whole()[0].readings[0]
        return {book.clause(other, "en").text for other in book.opposites(reading, "en")}

    assert {"Take 30 milligrams.", "Take 13 micrograms."} <= opposites("Take 13 milligrams.")
    assert "My right knee hurts." in opposites("My left knee hurts.")


@pytest.mark.parametrize(
    ("english", "persian", "message"),
    [
        ("sit¦both¦¦¦¦Sit.", "x¦بله", r"en/phrases/test.tsv:3: 'sit' is already used at .*:2"),
        ("x¦nurse¦¦¦¦Yes.", "x¦بله", r"en/phrases/test.tsv:3: the speaker"),
        ("x¦both¦loud¦¦¦Yes.", "x¦بله", r"test.tsv:3: unknown tag 'loud'"),
        ("x¦both¦¦¦¦My {limb}.", "x¦{limb}", r"test.tsv:3: there is no slot type 'limb'"),
        ("x¦both¦¦¦¦My {body}.", "x¦سرم", r"en-fa/phrases/test.tsv:3: every wording must have each slot"),
        ("x¦both¦¦¦¦My {body}.", "x¦{body:her}", r"en-fa/phrases/test.tsv:3: 'body' has no form 'her'"),
        ("x¦both¦¦¦¦Yes.¦(yes/yeah", "x¦بله", r"en/phrases/test.tsv:3: stray '\('"),
        ("x¦both¦¦¦¦Yes.", "y¦بله", r"en-fa/phrases/test.tsv:3: the English side has no phrase 'y'"),
        ("x¦both¦¦¦¦Yes.¦a¦b", "x¦بله", r"test.tsv:3: 8 cells under 7 columns"),
        ("x¦both¦¦¦¦Yes.¦" + "(a/b) " * 12, "x¦بله", r"test.tsv:3: its choices make over"),
    ],
)
def test_a_faulty_row_is_named_by_file_and_line(tmp_path, english, persian, message):
    with pytest.raises(PackError, match=message):
        Phrasebook.load(small_pack(tmp_path, [ENGLISH[0], english], [PERSIAN[0], persian], ("body",)))


def test_a_file_saved_on_windows_loads_the_same(tmp_path, book):
    pack = small_pack(tmp_path, ENGLISH, PERSIAN)
    for path in tmp_path.glob("*/phrases/test.tsv"):
        path.write_text(path.read_text("utf-8") + "\n\t\t\n", encoding="utf-8-sig", newline="\r\n")
    loaded = Phrasebook.load(pack)
    assert [phrase.texts for phrase in loaded.phrases.values()] == [phrase.texts for phrase in book.phrases.values()]


def test_the_saved_index_is_used_only_while_it_is_right(tmp_path):
    pack = replace(small_pack(tmp_path, ENGLISH, PERSIAN), cache_folder=tmp_path)
    build_index_cache(pack)
    saved = tmp_path / "phrase-index-en.txt"
    written = saved.stat().st_mtime_ns
    secret = UserPhrase("mine", {"en": "A secret.", "fa": "یک راز."})
    assert typed(Router(Phrasebook.load(pack, [secret])), "a secret").decision is Decision.SPEAK
    assert saved.stat().st_mtime_ns == written
    saved.write_bytes(saved.read_bytes().replace(b"test/sit", b"test/hurts"))
    assert in_english(typed(Router(Phrasebook.load(pack)), "Take a seat")) == "Sit down."
    rows = tmp_path / "en/phrases/test.tsv"
    rows.write_text(rows.read_text().replace("(take/have)", "(grab/have)"))
    assert in_english(typed(Router(Phrasebook.load(pack)), "Grab a seat")) == "Sit down."


def test_only_stored_phrases_have_a_saved_index_and_it_goes_when_they_do(tmp_path):
    pack = replace(small_pack(tmp_path, ENGLISH, PERSIAN), user_folder=tmp_path / "user")
    store, sheet = PhraseStore(pack.user_folder), tmp_path / "once.csv"
    sheet.write_text("en,fa\nA secret.,یک راز.\n", encoding="utf-8")

    def decision(text, *files):
        return typed(Router(Phrasebook.load(pack, load_user_phrases(pack, files))), text).decision

    def on_disk():
        return "".join(path.read_text("utf-8") for path in pack.user_folder.rglob("*.txt"))

    with store.editing("a test") as phrases:
        phrases["user/well"] = UserPhrase("user/well", {"en": "The well is dry.", "fa": "چاه خشک است."})
    older = store.phrases()
    Phrasebook.load(pack, older).save_user_indexes()
    saved = pack.user_folder / "index/phrase-index-en.txt"
    written = saved.stat().st_ino
    assert decision("the well is dry") is decision("a secret", sheet) is Decision.SPEAK
    assert (saved.stat().st_ino, "dry" in on_disk(), "secret" in on_disk()) == (written, True, False)

    with store.editing("a test") as phrases:
        phrases["user/well"] = UserPhrase("user/well", {"en": "The well is full.", "fa": "چاه پر است."})
    assert not on_disk()
    # As a conversation that is still on the older phrases would.
    Phrasebook.load(pack, older).save_user_indexes()
    assert (decision("the well is full"), decision("the well is dry")) == (Decision.SPEAK, Decision.REPHRASE)


def test_a_users_phrase_is_literal_and_spoken_as_written(book):
    entry = UserPhrase("1", {"en": "Bring form 12 (red/blue) {now}.", "fa": "فرم ۱۳ (قرمز/آبی) را بیاورید."})
    router = Router(book.with_user_phrases([entry]))
    result = typed(router, "bring form twelve (red/blue) now")
    assert (result.decision, result.best.translation.text) == (Decision.SPEAK, entry.text["fa"])
    assert typed(router, "Bring form 12 red now.").best is None
    assert typed(router, "Bring form 13 (red/blue) now.").best is None


def test_a_users_phrase_wins_over_a_shipped_one(book):
    router = Router(book.with_user_phrases([UserPhrase("1", {"en": "Sit down", "fa": "بفرمایید بنشینید"})]))
    assert typed(router, "Sit down.").best.translation.text == "بفرمایید بنشینید"


def test_two_users_phrases_with_one_wording_are_confirmed(book):
    entries = [UserPhrase(text, {"en": text, "fa": "شیر بیاورید."}) for text in ("Bring milk.", "Bring a tap.")]
    result = typed(Router(book.with_user_phrases(entries)), "شیر بیارین")
    assert (result.decision, len(result.candidates)) == (Decision.CONFIRM, 2)


def test_a_correction_keeps_the_slots_and_drops_the_old_romanization(book):
    corrected = book.with_user_phrases([UserPhrase("test/hurts", {"fa": "{body:my} درد دارد."}, reviewed=True)])
    assert typed(Router(corrected), "My head hurts.").best.translation.clauses == (Clause("سرم درد دارد."),)
    assert corrected.phrases["test/hurts"].reviewed
    with pytest.raises(InputError, match=r"test/hurts.*each slot"):
        book.with_user_phrases([UserPhrase("test/hurts", {"fa": "درد دارد."})])


def test_a_disabled_phrase_is_neither_found_nor_planned(book):
    disabled = book.with_user_phrases([UserPhrase("test/sit", disabled=True)])
    assert typed(Router(disabled), "Sit down.").decision is Decision.REPHRASE
    assert disabled.plan("test") == []
    assert typed(Router(book), "Sit down.").decision is Decision.SPEAK

"""`new`, `fill`, `select` and `harvest`."""

import itertools
import math
import random
import re
from collections import Counter

import pytest

from device_app.packs.files import digests
from device_app.packs.manifest import read_manifest
from device_app.packs.store import open_pack
from dragoman_build.cli import main as workshop
from dragoman_build.corpus import read_parallel
from dragoman_build.porting.models import alphabet
from dragoman_build.porting.selection import Coverage, Masker
from dragoman_build.source_pack import SourcePack
from tests.rigs.new_language import NewPack, read_sheet, run, translate_sheet, write_sheet


@pytest.fixture
def new(tmp_path):
    return NewPack(tmp_path, "--voice", "fi", "--hear", "fi")


def sheet(folder, *rows, code="xx"):
    write_sheet(folder / "sheet.csv", [dict(zip(("id", "en", code), row, strict=True)) for row in rows])
    return folder / "sheet.csv"


def test_the_recognizers_join_once_they_can_be_tested(new):
    assert not read_manifest(new.folder, "xx").recognizer
    assert new.fill() == 0
    recognizers = read_manifest(new.folder, "xx").recognizer
    assert (recognizers[0].name, recognizers[0].options["language"]) == ("whisper-small-xx", "fi")
    before = digests(new.folder)
    assert new.fill() == 0
    assert digests(new.folder) == before


@pytest.mark.parametrize(
    ("script", "text", "foreign"), [("Latin", "Ŋä'a", "ب"), ("Arabic", "می‌رَوم", "a"), ("Han", "医院", "1")]
)
def test_an_alphabet_holds_its_script_alone(script, text, foreign):
    assert re.fullmatch(f"[{alphabet(script)}]+", text)
    assert not re.match(f"[{alphabet(script)}]", foreign)


def test_numbers_keep_their_value_before_anyone_says_how_to_speak_them(new):
    language = SourcePack(new.folder).other
    for value in 0, 7, 10, 25, 105, 1990, 40_000:
        assert language.number_words(value).replace(" ", "") == str(value)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--script", "Latin"], "no voice 'xx'"),
        (["--script", "Elvish", "--voice", "fi"], "no script 'Elvish'"),
        ([], "--script"),
        (["--like", "nowhere"], "not a pack's source folder"),
    ],
)
def test_a_refused_start_leaves_nothing(tmp_path, capsys, options, message):
    assert run(workshop, "new", tmp_path / "en-xx", "--name", "Xish", *options) == 1
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (("slots/dose/tablets", "", "pilleri"), "line 3: every wording must have each slot"),
        (("../../elsewhere", "", "a"), "line 3: '../../elsewhere' is no id"),
        (("meanings/negation", "", "(ne"), "line 3: '(ne' is not a word"),
        (("sentences/1", "{name} left.", "Hän lähti."), "line 3: every wording must keep each {name}"),
        (("conversation/yes", "", "Joo."), "line 3: it repeats the id"),
        (("conversation/no", "", "???"), "line 3: the letters of the 'xx' cell were lost"),
    ],
)
def test_a_faulty_row_is_named_and_nothing_changes(new, capsys, row, message):
    before = digests(new.folder)
    assert new.build("fill", sheet(new.root, ("conversation/yes", "Yes.", "Jao."), row)) == 1
    assert message in capsys.readouterr().err
    assert digests(new.folder) == before
    assert not new.corpus.exists()


def test_a_phrase_that_the_checks_would_block_is_pointed_out(new, capsys):
    assert new.fill() == 0
    assert "not spoken" not in capsys.readouterr().err
    assert new.build("fill", sheet(new.root, ("conversation/yes", "Yes.", "Ne."))) == 0
    assert "line 2: not spoken until" in capsys.readouterr().err


def test_a_relative_lends_its_text_but_not_its_scores(tmp_path):
    folder = tmp_path / "en-prs"
    assert run(workshop, "new", folder, "--name", "Dari", "--like", "en-fa") == 0
    manifest = read_manifest(folder, "prs")
    assert manifest.voice and manifest.recognizer and not manifest.from_english
    assert not (folder / "calibration.json").exists()
    assert SourcePack(folder).other.heard_as == ["fa"]
    slots = tmp_path / "en-prs-sheets" / "slots.csv"
    hospital = next(row for row in read_sheet(slots) if row["id"] == "slots/place/hospital")
    assert hospital["prs_spoken"]
    write_sheet(slots, [hospital | {"prs": "شفاخانه"}])
    assert run(workshop, "fill", folder, slots) == 0
    text = SourcePack(folder).phrasebook.slot_values["place"]["hospital"].texts["prs"][""]
    assert (text.text, text.spoken) == ("شفاخانه", "")
    assert run(workshop, "new", folder, "--name", "Dari", "--like", "en-fa") == 1


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Ali Karimi hit Dr. Quist.", "{name} hit Dr. {name2}."),
        ("Will you call Will on Monday?", "Will you call {name} on Monday?"),
        ("My name is Zorbek, from Tehran.", "My name is {name}, from Tehran."),
    ],
)
def test_names_are_masked(text, masked):
    assert Masker(["you will"], {"Ali", "Will"}).masked(text) == masked


@pytest.mark.parametrize("seed", range(10))
def test_the_lazy_choice_is_the_plain_greedy_one(seed):
    pick = random.Random(seed)
    sentences = [frozenset((str(pick.randrange(60)),) for _ in range(pick.randint(1, 8))) for _ in range(80)]
    counts, covered, expected = Counter(itertools.chain(*sentences)), {("0",), ("1",)}, []
    chosen = list(Coverage(sentences, [*map(len, sentences)]).choose(set(covered)))
    while covered < {*counts, *covered}:
        gains = [
            math.fsum(math.sqrt(counts[gram]) for gram in grams - covered) / (len(grams) + 4) for grams in sentences
        ]
        expected.append(gains.index(max(gains)))
        covered |= sentences[expected[-1]]
    assert chosen == expected


def test_select_skips_tests_other_names_and_what_is_translated_already(new):
    lines = ["Ali sees the boat.", "Reza sees the boat.", "The baker buys the coat.", "A secret test sentence."]
    source, tests = new.root / "english.txt", new.root / "test.txt"
    source.write_text("\n".join(lines))
    tests.write_text("a secret test sentence")
    command = ["select", source, "--exclude", tests, "--out"]
    assert new.build(*command, new.root / "1.csv") == 0
    asked = [row["en"] for row in read_sheet(new.root / "1.csv") if row["id"].startswith("sentences/")]
    assert sorted(asked) == ["The baker buys the coat.", "{name} sees the boat."]
    assert new.build(*command, new.root / "1.csv") == 1
    translate_sheet(new.root / "1.csv")
    assert new.build("fill", new.root / "1.csv") == new.build("fill", new.root / "1.csv") == 0
    assert len(read_parallel(new.corpus / "sheets.tsv")) == 2
    assert new.build(*command, new.root / "2.csv") == 1


def test_harvest_keeps_known_words_in_familiar_company(new, capsys):
    new.corpus.mkdir()
    (new.corpus / "a.tsv").write_text("a\tBauro skipa ne vidu.\nb\tKofur zaldi kaupu.\n")
    raw, known, tests, out = (new.root / f"{name}.txt" for name in ("raw", "known", "tests", "out"))
    raw.write_text(
        "Bauro skipa kaupu. Vidu ne skipa bauro!\nKofur zaldi blorp frob.\nBAURO SKIPA KAUPU\n"
        "Kofur zaldi https://example.org\nسلام دوست من\nKofur zaldi lavu?\nBauro skipa vidu.\n"
    )
    known.write_text("lavu\t12\n")
    tests.write_text("bauro skipa vidu\n")
    assert new.build("harvest", raw, "--known", known, "--exclude", tests, "--out", out) == 0
    assert out.read_text().splitlines() == ["Bauro skipa kaupu.", "Kofur zaldi lavu?"]
    said = capsys.readouterr().out
    assert "1 too many unknown words" in said and "1 too few in-domain word pairs" in said


def test_a_pack_installs_before_anything_is_filled_in(new, monkeypatch):
    monkeypatch.setenv("DRAGOMAN_HOME", str(new.root / "home"))
    new.install()
    assert open_pack("en-xx").other.voice.options["voice"] == "fi"

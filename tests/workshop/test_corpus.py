import random

import pytest

from device_app.errors import InputError
from device_app.packs.supply import SHIPPED
from device_app.translate.pieces import PLACEHOLDERS
from dragoman_build.corpus import read_oriented, read_parallel, screen
from dragoman_build.logistic import fit_logistic
from dragoman_build.scoring import sentence_key, wer
from dragoman_build.source_pack import SourcePack
from dragoman_build.translation.examples import Examples
from dragoman_build.translation.material import Sources, gather

PACK = SourcePack(SHIPPED / "en-fa")
CORPUS = SHIPPED.with_name("build") / "corpora" / "en-fa"
ROWS = read_parallel(CORPUS / "checkpoint-01.tsv")


def write(path, pairs, encoding="utf-8", newline="\n"):
    path.write_text("".join(f"{english}\t{other}\n" for english, other in pairs), encoding, newline=newline)
    return path


def screened(path):
    return screen(read_parallel(path), PACK.english, PACK.other)


def test_a_file_from_a_spreadsheet_reads_like_a_clean_one(tmp_path):
    pairs = [('"He said ""stop"", twice."', "دو بار گفت ایست."), ("", ""), ("Yes.", "بله.")]
    kept, faults = screened(write(tmp_path / "a.tsv", pairs, "utf-8-sig", "\r\n"))
    assert ([row.english for row in kept], faults) == (['He said "stop", twice.', "Yes."], [])


@pytest.mark.parametrize("gap", ["\n", "\t", "\u00a0"])
def test_a_break_inside_a_quoted_cell_is_a_space(tmp_path, gap):
    rows = read_parallel(write(tmp_path / "a.tsv", [(f'"Do not{gap}move."', "تکان نخورید."), ("Yes.", "بله.")]))
    assert [(row.english, row.other) for row in rows] == [("Do not move.", "تکان نخورید."), ("Yes.", "بله.")]


def test_a_stray_quotation_mark_swallows_no_row(tmp_path):
    pairs = [('"Wait', "صبر"), ('"Yes, ""now""."', "بله"), ('Go."', "برو")]
    assert [row.english for row in read_parallel(write(tmp_path / "a.tsv", pairs))] == ['"Wait', 'Yes, "now".', 'Go."']


@pytest.mark.parametrize(
    ("pairs", "fault"),
    [
        ([("بله.", "Yes.")], "column 1, is not in English"),
        ([("Yes.", "Bale.")], "column 2, is not in Persian"),
        ([("Yes.", "بله.\tchecked by Sara")], "column 3, is not in Persian"),
        ([], "is empty"),
    ],
)
def test_columns_in_the_wrong_language_are_refused_where_rows_are_not_screened(tmp_path, pairs, fault):
    with pytest.raises(InputError, match=fault):
        read_oriented(write(tmp_path / "a.tsv", pairs), PACK.english, PACK.other)


def test_a_slipped_column_is_found_near_where_it_slips(tmp_path):
    english, other = [row.english for row in ROWS], [row.other for row in ROWS]
    assert not screened(write(tmp_path / "a.tsv", zip(english, other, strict=True)))[1]
    del other[120]
    with pytest.raises(InputError, match=r"a\.tsv:121: .*one row apart"):
        screened(write(tmp_path / "a.tsv", zip(english, other, strict=False)))


def test_wrong_scripts_are_left_out_and_swapped_columns_refused(tmp_path):
    pairs = [(row.english, row.other) for row in ROWS[:9]]
    assert (
        "a.tsv:10: the Persian is in the wrong" in screened(write(tmp_path / "a.tsv", [*pairs, ("Go.", "boro")]))[1][0]
    )
    with pytest.raises(InputError, match="English first"):
        screened(write(tmp_path / "a.tsv", [pair[::-1] for pair in pairs]))


def test_no_test_or_development_sentence_is_trained_on_however_it_is_spelt(tmp_path):
    tests = write(
        tmp_path / "test.tsv",
        [(ROWS[0].english.upper(), "x"), ("x", ROWS[1].other.replace("ی", "ي")), ("where does it hurt", "x")],
    )
    material = gather(PACK, Sources([CORPUS / "checkpoint-01.tsv"], exclude=[tests]))
    trained = {sentence_key(row.english) for row, _ in material.weighted}
    assert material.held_out.development
    assert not trained & {sentence_key(row.english) for row in [*ROWS[:2], *material.held_out.development]}
    assert sentence_key("Where does it hurt?") not in trained
    assert sum(weight for row, weight in material.weighted if not row.place) < 0.5 * len(ROWS)


@pytest.mark.parametrize("seed", range(10))
def test_both_sides_of_an_example_hold_the_same_placeholders(seed):
    examples = Examples(PACK.english, PACK.other, {"car": "ماشین"}, {"Ali": "علی"})
    for row in ROWS[:80]:
        examples.add(row.english, row.other, 1)
    examples.add(
        "Ali drove the car 250 kilometres in forty minutes.", "علی ماشین را ۲۵۰ کیلومتر در چهل دقیقه راند.", 20
    )
    drawn = [[sorted(set(side) & set(PLACEHOLDERS)) for side in pair] for pair in examples.draw(random.Random(seed))]
    assert all(source == target for source, target in drawn)
    assert max(len(source) for source, _ in drawn) >= 3


def test_calibration_recovers_known_odds_and_leans_against_costly_mistakes():
    pick = random.Random(0)
    evidence = [{"score": pick.gauss(0, 1)} for _ in range(4000)]
    right = [pick.random() < 1 / (1 + 2.718 ** -(2 * row["score"] + 1)) for row in evidence]
    assert fit_logistic(evidence, right, 1) == pytest.approx({"score": 2, "intercept": 1}, abs=0.2)
    assert fit_logistic(evidence, right, 2.718)["intercept"] == pytest.approx(0, abs=0.2)


def test_scoring_ignores_only_spelling():
    assert wer(["می‌خواهم کتاب را.", "Don't go!"], ["ميخواهم كِتاب را", "dont go"]) == 0
    assert wer(["one two three four"], ["one two tree four"]) == 25

import random
from xml.etree import ElementTree

import pytest

from device_app.confidence import chance
from dragoman_build.benchmarks.chart import chart
from dragoman_build.benchmarks.comparison import Comparison, table
from dragoman_build.benchmarks.live import NeverAsking, Turn, live_turns
from dragoman_build.cli import main
from dragoman_build.logistic import fit_logistic
from tests.rigs.speech import said

COMPARISON = Comparison(
    "<Dari>",
    "free",
    250,
    [
        ("a b", Turn(10, "a b", True, 0.1), Turn(400, "a c", cpu_s=1)),
        ("a b", Turn(90, "a b", False, 0.1), Turn(600, "a c", cpu_s=1)),
        ("a b", Turn(None, "a c", False, 0.4), Turn(9000, "a c", cpu_s=1)),
    ],
)


def test_a_question_hides_no_slow_turn_and_only_the_same_turns_are_compared():
    findings = table([COMPARISON])
    row = findings.cells()[0]
    assert row[3:6] == ["2 of 3", "50 / 500", "10.0x"]
    assert row[-4:] == ["33", "10", "16.7 / 50.0", "0.20 / 1.00"]


def test_the_chart_is_svg_with_bars_to_scale():
    svg = ElementTree.fromstring(chart([COMPARISON]))
    ours, theirs = (float(bar.get("width")) for bar in svg.findall("{*}rect")[-2:])
    assert theirs == pytest.approx(10 * ours)
    assert "<Dari>, free speech" in list(svg.itertext())


def test_a_turn_that_would_be_asked_about_is_timed_and_not_counted_as_unasked(pack):
    with live_turns(NeverAsking(pack)) as live:
        known, odd = (live.turn(said(text), "en", 0.25) for text in ("Please sit down.", "Saturn has purple glaciers."))
    assert known.ms is not None and odd.ms is not None
    assert (known.unasked, odd.unasked, known.transcript) == (True, False, "Please sit down.")


def test_a_few_examples_borrow_a_relative_s_slope_but_not_its_optimism():
    pick = random.Random(0)
    evidence = [{"score": pick.gauss(0, 1)} for _ in range(30)]
    right = [index % 4 == 0 for index in range(30)]
    alone, borrowed = (fit_logistic(evidence, right, 1.0, like) for like in (None, {"score": 2.0, "intercept": 5.0}))
    assert alone["score"] + 0.8 < borrowed["score"] < 2
    assert chance(borrowed, {"score": 0.0}) < 0.4


def test_ctranslate2_is_given_our_own_weights_and_translates_alike(pack, tmp_path, capsys):
    corpus = tmp_path / "pairs.tsv"
    corpus.write_text(
        "The nurse will bring your mother some warm soup later.\tپرستار بعداً برای مادرتان سوپ گرم می‌آورد.\n"
    )
    assert main(["bench-translation", pack.pair, str(corpus)]) == 0
    assert "agree on 1 of 1" in capsys.readouterr().out

"""The error analysis, the report and the interview scripts."""

import random
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path

import pytest

from device_app.conversation.values import Party
from device_app.turn import Clause, Utterance
from dragoman_build.cli import main as workshop
from dragoman_build.evaluation import plot
from dragoman_build.evaluation.interview_script import read_script
from dragoman_build.evaluation.ratings import Rated, analyse, read_ratings
from dragoman_build.evaluation.results import Judged
from tests.rigs.new_language import run, write_sheet

SCRIPTS = sorted((Path(__file__).parents[2] / "build" / "corpora" / "interviews").glob("*.tsv"))


@pytest.mark.parametrize("seed", range(5))
def test_weights_are_recovered_and_ranked_by_total_damage(seed):
    pick, turns = random.Random(seed), []
    kinds = {"negation": (2.5, 0.05), "word sense": (1.0, 0.5), "order": (0.2, 0.3)}
    for _ in range(2000):
        errors = Counter(name for name, (_, chance) in kinds.items() if pick.random() < chance)
        turns.append(Rated(round(5 - sum(kinds[name][0] for name in errors) + pick.uniform(-0.5, 0.5)), errors, {}))
    categories = analyse(turns).categories
    assert [category.name for category in categories] == ["word sense", "negation", "order"]
    for category in categories:
        assert category.weight == pytest.approx(kinds[category.name][0], abs=0.1)
        assert 0 < category.standard_error < 0.05


def test_categories_that_always_come_together_are_named():
    analysis = analyse([Rated(2, Counter("ab"), {}), Rated(2, Counter("ab"), {}), Rated(3, Counter("cc"), {})])
    assert analysis.inseparable == ["a", "b"]
    assert {category.name: category.weight for category in analysis.categories} == {"a": 1.5, "b": 1.5, "c": 1.0}


def test_ratings_are_read_as_people_type_them(tmp_path):
    path = tmp_path / "ratings.csv"
    path.write_text('Errors;Rating\n"Word-Sense x2; order.";۳\nnone;5\n;\nword sense، order;4,5\n')
    assert [(turn.rating, turn.errors) for turn in read_ratings(path)] == [
        (3, {"word sense": 2, "order": 1}),
        (5, {}),
        (4.5, {"word sense": 1, "order": 1}),
    ]


@pytest.mark.parametrize("rating", ["0", "6", "nan", "good", ""])
def test_a_bad_rating_is_named(tmp_path, capsys, rating):
    (tmp_path / "ratings.csv").write_text(f"rating,errors\n5,\n{rating},order\n")
    assert run(workshop, "errors", tmp_path / "ratings.csv") == 1
    assert "line 3: the rating is" in capsys.readouterr().err


def test_the_report_shows_text_as_text_and_each_cell_in_its_own_direction(tmp_path):
    texts = {"source": "<script>alert(1)</script> & co", "translation": "۲ قرص (هر ۸ ساعت).", "errors": "<img src=x>"}
    write_sheet(tmp_path / "ratings.csv", [texts | {"rating": "2", "heard": "a\u202eb"}])
    assert run(workshop, "errors", tmp_path / "ratings.csv") == 0
    tags, shown = [], {}

    class Reader(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.append((tag, dict(attributes)))

        def handle_data(self, data):
            shown[data.strip()] = tags[-1] if tags else None

    Reader().feed((tmp_path / "report.html").read_text())
    assert all(shown[text] == ("td", {"dir": "auto"}) for text in (*texts.values(), "ab"))
    assert not [tag for tag, attributes in tags if tag == "script" or {"src", "href"} & attributes.keys()]


def test_the_curve_follows_the_threshold_down_and_never_speaks_a_forbidden_turn():
    points = plot.curve(
        [Judged(0.3, False), Judged(0.9, True), Judged(None, False), Judged(0.6, False), Judged(0.6, True)]
    )
    assert [(point.spoken_percent, point.wrong_percent) for point in points] == [(0, 0), (20, 0), (60, 20), (80, 40)]
    assert plot.at_default(points) == points[2]


@pytest.mark.parametrize("path", SCRIPTS, ids=lambda path: path.stem)
def test_each_scripted_wording_passes_its_own_patterns(path):
    steps = read_script(path, "fa")
    assert sum(bool(step.fact) for step in steps) >= 8
    for step in steps:
        language = "en" if step.speaker is Party.OPERATOR else "fa"
        for wording in step.wordings:
            assert step.is_meant_by(Utterance(language, (Clause(wording),))), wording
        assert not step.is_meant_by(Utterance(language, (Clause("Hm."),)))
    assert read_script(path, "zh") == []

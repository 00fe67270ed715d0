import re
from random import Random

import pytest

from hw.events import ButtonEdge, Edge
from hw.gestures import GestureRecognizer, Kind, Timings

EDGES = {"+": Edge.DOWN, "-": Edge.UP, "!": Edge.GONE}


def recognize(edges, timings=None, clicking=(), tick_s=None):
    recognizer, gestures, now_s = GestureRecognizer(timings or Timings(), clicking), [], 0
    for edge in edges:
        while tick_s and (now_s := now_s + tick_s) < edge.at_s:
            gestures += recognizer.tick(now_s)
        gestures += recognizer.feed(edge)
    gestures += recognizer.tick(1e6)
    assert recognizer.deadline_s is None
    return gestures


def script(text):
    """Such as "a+0 a-100": button a goes down at 0 ms and up at 100 ms. "!" is gone."""
    return [ButtonEdge(word[0], EDGES[word[1]], 1 + int(word[2:]) / 1000) for word in text.split()]


@pytest.mark.parametrize(
    ("edges", "kinds"),
    [
        ("a+0 a-100", "down tap"),
        ("a+0 a-3 a+6 a-9 a+12 a-100 a+105 a-110", "down tap"),
        ("a+0 a-10", "down fumble"),
        ("a+0 a-100 a+250 a-350", "down down double-tap"),
        ("a+0 a-100 a+500 a-600", "down tap down tap"),
        ("a+0 a-100 a+200 a-300 a+400 a-500", "down down down triple-tap"),
        ("a+0 a-100 a+200 a-210", "down down fumble"),
        ("a+0 a-100 a+200 a-1000", "down down hold release"),
        ("a+0 a-700 a+720 a-1000", "down hold release"),
        ("a+0 a-2000", "down hold long-hold release"),
        ("a+0 a-5000", "down hold long-hold very-long-hold release"),
        ("a+0 a-100000 a+101000 a-101100", "down hold long-hold very-long-hold stuck back down tap"),
        ("a+0 b+50 b-100 a-150 a+155 a-200", "down both"),
        ("a+0 b+600 a-700 a+800 a-900 b-1000 b+2000 b-2100", "down hold both down tap"),
        ("a+0 b+50 b-100 b+95000 b-95100", "down both stuck down tap"),
        ("a+0 a-100 b+200 b-1000", "down fumble down hold release"),
        ("a+0 a-1000 b+1000 b-2000", "down hold release down hold release"),
        ("a+0 a-100 a!110", "down gone"),
        ("a+0 a!600 a!700 a-2000 a+3000 a-3100", "down hold gone back down tap"),
        ("a-0 a+100 b!150 a-200", "down gone tap"),
    ],
)
def test_gestures(edges, kinds):
    assert [gesture.kind for gesture in recognize(script(edges))] == kinds.split()


def test_times_are_those_of_the_finger():
    gestures = recognize(script("a+0 a-1000"))
    assert [(gesture.down_s, gesture.at_s) for gesture in gestures] == [(1, 1), (1, 1.4), (1, 2)]


def test_a_warning_by_triple_tap_waits_only_for_the_debounce():
    assert recognize(script("a+0 a-100 a+200 a-300 a+400 a-500"))[-1].at_s == pytest.approx(1.53)


def test_a_button_that_only_clicks_can_tap():
    assert recognize(script("a+0 a-0"), clicking=["a"])[-1].kind is Kind.TAP


def test_timings_for_gloves():
    gloves = Timings(debounce_s=0.1, double_tap_s=0, hold_s=0.8)
    gestures = recognize(script("a+0 a-200 a+280 a-600 a+750 a-900"), gloves)
    assert [gesture.kind for gesture in gestures] == ["down", "tap", "down", "tap"]


def random_edges(random):
    edges, at_ms, down = [], 0, {"a": False, "b": False}
    for _ in range(30):
        at_ms += random.choice([0, 7, 101, 101, 503, 2003, 5003])
        button = random.choice("aab")
        edge = "!" if random.random() < 0.1 else "-" if down[button] else random.choice("++++-")
        down[button] = edge == "+"
        edges += script(f"{button}{edge}{at_ms}")
    return edges


def test_every_press_ends_once_whenever_the_clock_is_read():
    for seed in range(1000):
        check_story(random_edges(Random(seed)))


def check_story(edges):
    timings = Timings(stuck_s=4)
    gestures = recognize(edges, timings)
    assert gestures == recognize(edges, timings, tick_s=0.137)
    holds = "hold (long-hold (very-long-hold )?)?"
    press = f"(down ){{1,3}}((tap|double-tap|triple-tap|fumble|both|gone) |{holds}(release|both|gone|stuck) )"
    for button in "ab":
        story = "".join(f"{gesture.kind} " for gesture in gestures if gesture.button == button)
        assert re.fullmatch(f"({press}|gone |stuck |back )*", story), story
    for tap in (gesture for gesture in gestures if gesture.kind is Kind.TAP):
        others = [edge for edge in edges if edge.button != tap.button and edge.at_s < tap.at_s]
        if others and others[-1].edge is Edge.DOWN:
            # Only a jammed button may be down while the other taps.
            assert any(g.kind is Kind.STUCK and others[-1].at_s < g.at_s <= tap.at_s for g in gestures)

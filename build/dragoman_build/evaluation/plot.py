"""Errors against the share spoken unasked, as the threshold falls, in SVG."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from device_app.turn import DEFAULT_THRESHOLD
from dragoman_build.evaluation.results import Judged

_WIDTH, _HEIGHT = 320, 220
_LEFT, _RIGHT, _TOP, _BOTTOM = 48, 306, 12, 176
_SCALES = (4, 8, 20, 40, 100)
_TICKS = 4
_MOST_POINTS = 400


@dataclass(frozen=True)
class Point:
    threshold: float
    spoken_percent: float
    wrong_percent: float
    """Of all turns, as in the tables."""


def curve(turns: Sequence[Judged]) -> list[Point]:
    """From speaking nothing to speaking all that no check forbids."""
    ranked = sorted(((turn.confidence, turn.right) for turn in turns if turn.confidence is not None), reverse=True)
    points, spoken, wrong = [Point(float("inf"), 0, 0)], 0, 0
    for confidence, tied in itertools.groupby(ranked, lambda pair: pair[0]):
        for _, right in tied:
            spoken, wrong = spoken + 1, wrong + (not right)
        points.append(Point(confidence, 100 * spoken / len(turns), 100 * wrong / len(turns)))
    return points


def at_default(points: Sequence[Point]) -> Point:
    return [point for point in points if point.threshold >= DEFAULT_THRESHOLD][-1]


def svg(points: Sequence[Point]) -> str:
    top = next(scale for scale in _SCALES if scale >= points[-1].wrong_percent)

    def place(spoken_percent: float, wrong_percent: float) -> tuple[float, float]:
        x, y = _LEFT + (_RIGHT - _LEFT) * spoken_percent / 100, _BOTTOM - (_BOTTOM - _TOP) * wrong_percent / top
        return round(x, 1), round(y, 1)

    parts = []
    for tick in range(_TICKS + 1):
        x, y = place(100 * tick / _TICKS, top * tick / _TICKS)
        parts += [
            f'<path d="M{_LEFT} {y}H{_RIGHT}" stroke="#ddd"/>',
            f'<text x="{_LEFT - 6}" y="{y + 4}" text-anchor="end">{top * tick // _TICKS}</text>',
            f'<text x="{x}" y="{_BOTTOM + 16}" text-anchor="middle">{100 * tick // _TICKS}</text>',
        ]
    shown = [*points[:: len(points) // _MOST_POINTS + 1], points[-1]]
    line = " ".join("{},{}".format(*place(point.spoken_percent, point.wrong_percent)) for point in shown)
    default = at_default(points)
    x, y = place(default.spoken_percent, default.wrong_percent)
    return (
        f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" font-size="11" fill="#444">'
        f"<title>Errors against the share spoken unasked</title>{''.join(parts)}"
        f'<text x="{(_LEFT + _RIGHT) / 2}" y="{_HEIGHT - 8}" text-anchor="middle">Spoken unasked, % of turns</text>'
        f'<text transform="translate(14 {(_TOP + _BOTTOM) / 2}) rotate(-90)" text-anchor="middle">'
        "Spoken and wrong, % of turns</text>"
        f'<polyline points="{line}" fill="none" stroke="#1f5fa8" stroke-width="2"/>'
        f'<circle cx="{x}" cy="{y}" r="4" fill="#b3261e"/></svg>'
    )

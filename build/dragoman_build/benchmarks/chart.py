"""The benchmark's medians as pairs of bars, in SVG."""

import html
import statistics
from collections.abc import Sequence

from dragoman_build.benchmarks.comparison import Comparison

_WIDTH, _LEFT, _LONGEST, _TOP = 720, 190, 450, 62
_BAR, _GROUP = 16, 50
_OURS, _THEIRS = "#1f5fa8", "#a9afb8"
_ROUTES = {"phrase": "a known phrase", "free": "free speech"}


def chart(comparisons: Sequence[Comparison]) -> str:
    medians = [comparison.ms(statistics.median) for comparison in comparisons]
    scale = _LONGEST / max(map(max, medians), default=1)
    title = "From releasing the button to the first sound of the translation (median)"
    parts = [
        f'<title>{title}</title><rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="12" y="22" font-weight="bold">{title}</text>',
        _bar(12, 32, _BAR, _OURS, "Dragoman"),
        _bar(130, 32, _BAR, _THEIRS, "faster-whisper, CTranslate2 and Piper or espeak-ng, chained"),
    ]
    for place, (comparison, (ours, theirs)) in enumerate(zip(comparisons, medians, strict=True)):
        top, label = _TOP + place * _GROUP, html.escape(f"{comparison.speaker}, {_ROUTES[comparison.route]}")
        parts += [
            f'<text x="{_LEFT - 10}" y="{top + _BAR + 5}" text-anchor="end">{label}</text>',
            _bar(_LEFT, top, ours * scale, _OURS, f"{ours:,.0f} ms, {theirs / ours:.0f} times sooner"),
            _bar(_LEFT, top + _BAR + 2, theirs * scale, _THEIRS, f"{theirs:,.0f} ms"),
        ]
    size = f'viewBox="0 0 {_WIDTH} {_TOP + len(comparisons) * _GROUP}" width="{_WIDTH}"'
    style = 'font-family="sans-serif" font-size="13" fill="#222"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size} role="img" {style}>', *parts, "</svg>\n"])


def _bar(left: float, top: float, length: float, colour: str, label: str) -> str:
    return (
        f'<rect x="{left}" y="{top}" width="{max(length, 1):.1f}" height="{_BAR}" fill="{colour}"/>'
        f'<text x="{left + length + 6:.1f}" y="{top + _BAR - 3}">{label}</text>'
    )

"""A page that stands alone, and in which nothing that it quotes can run or fetch anything."""

from collections.abc import Iterable

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; media-src data:">
"""
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem; }
table { border-collapse: collapse; }
th, td { border-bottom: 1px solid #ccc; padding: .4rem .6rem; text-align: start; vertical-align: top; }"""


def page(title: str, style: str, body: Iterable[str]) -> str:
    """All three are HTML already."""
    top = f"{_HEAD}<title>{title}</title>\n<style>{_STYLE}{style}</style>\n<h1>{title}</h1>"
    return "\n".join([top, *body, "</html>\n"])

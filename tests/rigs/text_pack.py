"""Phrasebooks with no models: the shipped one, and small ones written by a test."""

import shutil
from functools import cache
from pathlib import Path

import platformdirs

from device_app.packs.pack import Pack, Side
from device_app.phrasebook import Phrasebook
from device_app.turn import Context, Hearing, Hypothesis

SHIPPED = Path(__file__).parents[2] / "models_quantized"
ENGLISH_HEADER = "id\tspeaker\ttags\texpects\tfact\ttext\tvariants"
OTHER_HEADER = "id\ttext\tspoken\tvariants\ttext_f\tspoken_f"


def text_pack(folder, cache_folder=None):
    return Pack("en-fa", Side("en", folder / "en"), Side("fa", folder / "en-fa"), folder / "user", cache_folder)


@cache
def shipped_book():
    indexes = platformdirs.user_cache_path("dragoman-tests", False) / "indexes"
    indexes.mkdir(parents=True, exist_ok=True)
    return Phrasebook.load(text_pack(SHIPPED, indexes))


def small_pack(folder, english, other, slots=("body",)):
    """The shipped rules and some shipped slot types, with these rows as the domain `test`. Cells are split at `¦`."""
    for side, header, rows in (("en", ENGLISH_HEADER, english), ("en-fa", OTHER_HEADER, other)):
        for kind in ("phrases", "slots"):
            (folder / side / kind).mkdir(parents=True)
        for name in ("language.toml", "verbs.tsv", *(f"slots/{kind}.tsv" for kind in slots)):
            if (SHIPPED / side / name).exists():
                shutil.copy(SHIPPED / side / name, folder / side / name)
        lines = [header, *(row.replace("¦", "\t") for row in rows)]
        (folder / side / "phrases/test.tsv").write_text("\n".join(lines), encoding="utf-8")
    return text_pack(folder)


def language_of(text):
    return (
        "fa"
        if any((character >= "\u0600" and character.isalpha()) or character in "۰۱۲۳۴۵۶۷۸۹" for character in text)
        else "en"
    )


def typed(router, text, **context):
    return router.route([Hearing(Hypothesis(text), confidence=1.0)], language_of(text), Context(**context))


def in_english(result, candidate=None):
    candidate = candidate or result.best
    return candidate and (candidate.meaning if result.language == "en" else candidate.translation).text

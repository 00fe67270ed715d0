"""The shipped Mandarin phrasebook, with no models."""

from functools import cache

import platformdirs

from device_app.packs.pack import Pack, Side
from device_app.phrasebook import Phrasebook
from tests.rigs.text_pack import SHIPPED

MANDARIN = SHIPPED / "en-zh"


@cache
def mandarin_book():
    indexes = platformdirs.user_cache_path("dragoman-tests", False) / "indexes-zh"
    indexes.mkdir(parents=True, exist_ok=True)
    sides = Side("en", SHIPPED / "en"), Side("zh", MANDARIN)
    return Phrasebook.load(Pack("en-zh", *sides, SHIPPED / "user", indexes))

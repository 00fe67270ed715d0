"""The shipped Iraqi phrasebook, with no models."""

from functools import cache

import platformdirs

from device_app.packs.pack import Pack, Side
from device_app.phrasebook import Phrasebook
from tests.rigs.text_pack import SHIPPED


@cache
def iraqi_book():
    indexes = platformdirs.user_cache_path("dragoman-tests", False) / "indexes-acm"
    indexes.mkdir(parents=True, exist_ok=True)
    sides = Side("en", SHIPPED / "en"), Side("acm", SHIPPED / "en-acm")
    return Phrasebook.load(Pack("en-acm", *sides, SHIPPED / "user", indexes))

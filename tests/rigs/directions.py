import functools

from device_app.packs.supply import SHIPPED
from device_app.translate.direction import Direction
from dragoman_build.source_pack import SourcePack


@functools.cache
def direction(source):
    """Out of English or Persian, by the shipped rules."""
    return Direction.of(SourcePack(SHIPPED / "en-fa").phrasebook, source)

"""Decides whether a turn is spoken, confirmed or asked for again."""

from device_app.decide.decision import decide
from device_app.decide.trust import transcript_trust

__all__ = ["decide", "transcript_trust"]

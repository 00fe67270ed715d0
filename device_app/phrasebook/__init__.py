"""Known sentences: their wordings and slots, and how to find them in a transcript."""

from device_app.phrasebook.book import Phrasebook, build_index_cache
from device_app.phrasebook.entries import Phrase, Reading, SlotValue, Value
from device_app.phrasebook.user_phrase import UserPhrase

__all__ = ["Phrase", "Phrasebook", "Reading", "SlotValue", "UserPhrase", "Value", "build_index_cache"]

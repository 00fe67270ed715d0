"""Romanizes words that the lexicon lacks: Latin names, abbreviations, and words like those it has."""

import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path

from device_app.speak import espeak_library
from device_app.speak.analogy import Analogy
from device_app.speak.pronunciation import Pronunciation, longest_first
from device_app.speak.shipped_text import rows

_ENGLISH_VOICE = "en-us"
_ABBREVIATION = re.compile("[A-Z]{1,4}|[^aeiouyAEIOUY]+|.")


class Guesser:
    def __init__(self, rules: Pronunciation, folder: Path, known: Mapping[str, str]) -> None:
        self._rules = rules
        self._analogy = Analogy(rules.spelling_to_sound, known) if rules.spelling_to_sound.letters else None
        self._ipa = longest_first(rules.from_ipa)
        values = (row.get("spoken", "") for slot in rules.latin_slots for row in rows(folder, f"slots/{slot}.tsv"))
        self._names = {rules.latin_key(spoken): spoken for spoken in values}

    def guess(self, word: str) -> str:
        rules = self._rules
        plain = "".join(letter for letter in unicodedata.normalize("NFD", word) if not unicodedata.combining(letter))
        if self._analogy and not plain.isascii():
            return rules.after_guess(self._analogy.read(word))
        if not plain.isascii() or not rules.latin_letters:
            return self._by_espeak(word, rules.guess_voice)
        key = rules.latin_key(plain.lower())
        if key in self._names:
            return self._names[key]
        if _ABBREVIATION.fullmatch(plain):
            return " ".join(rules.latin_letters.get(letter, "") for letter in plain.lower())
        return key if rules.native_name.search(plain.lower()) else self._by_espeak(plain.lower(), _ENGLISH_VOICE)

    def _by_espeak(self, word: str, voice: str | None) -> str:
        if voice is None:
            return word
        parts = espeak_library.text_to_ipa(word, voice).split()
        spoken = ("".join(self._rules.from_ipa[sound] for sound in self._ipa.findall(part)) for part in parts)
        return " ".join(map(self._rules.after_guess, spoken))

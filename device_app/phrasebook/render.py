"""Turns a reading into words."""

import itertools
import re
from collections.abc import Iterator, Mapping

from device_app.language import Language
from device_app.phrasebook.entries import SERIES, UNLISTED, Reading, Value
from device_app.phrasebook.loader import SlotValues
from device_app.phrasebook.wording import DIGITS, NUMBER, Agreement, Slot, Text, Wording
from device_app.turn import ENGLISH, Act, Clause

_Values = tuple[tuple[str, Value], ...]
_SHORTEST_JOINED = 4
_GROUPED_FROM = 5
"""Digits. Shorter numbers may be years."""


class Renderer:
    def __init__(self, values: SlotValues, languages: Mapping[str, Language]) -> None:
        self._values = values
        self._languages = languages

    def clause(self, reading: Reading, language: str, female: bool = False) -> Clause:
        text = reading.phrase.texts[language]
        clause = self._fill(text, reading.values, language, female)
        if text.literal:
            return clause
        spoken = clause.spoken and self._languages[language].join_spoken(clause.spoken)
        return Clause(clause.text[0].upper() + clause.text[1:].replace("..", "."), spoken)

    def value(self, value: Value, language: str, form: str = "", female: bool = False) -> Clause:
        if value.type == NUMBER:
            whole, point, decimals = value.id.partition(".")
            return Clause(f"{int(whole):,}{point}{decimals}" if len(whole) >= _GROUPED_FROM else value.id, value.id)
        if value.type == DIGITS:
            return Clause(" ".join(value.id), " ".join(value.id))
        if value.id == UNLISTED and value.heard:
            source, word = value.heard
            written = self._languages[language].from_latin(self._languages[source].to_latin(word))
            return Clause(word.title(), written.spoken) if source == language else written
        if value.id == SERIES:
            parts = [self.value(part, language, form, female) for _, part in value.values]
            spoken = [part.spoken or "" for part in parts]
            return Clause(" ".join(part.text for part in parts), " ".join(spoken) if all(spoken) else None)
        return self._fill(self._values[value.type][value.id].texts[language][form], value.values, language, female)

    def surfaces(self, reading: Reading, language: str) -> Iterator[str]:
        """Every wording with the main wording of each value, then with their other wordings. Numbers are in digits."""
        wordings = reading.phrase.texts[language].wordings()
        rows = [self._surfaces(wording, reading.values, language) for wording in wordings]
        seen = set()
        for text in itertools.chain.from_iterable(itertools.zip_longest(*rows)):
            if text is not None and text not in seen:
                seen.add(text)
                yield text

    def act(self, reading: Reading) -> Act:
        phrase = reading.phrase
        english = {name: self.value(value, ENGLISH).text for name, value in reading.values}
        fact, _, value = re.sub(r"\{(\w+)[^}]*\}", lambda slot: english.get(slot[1], slot[0]), phrase.fact).partition(
            "="
        )
        slots = tuple((value.type, english[name]) for name, value in reading.values)
        return Act(phrase.id, phrase.tags, phrase.expects or None, fact or None, value or None, slots)

    def _fill(self, text: Text, values: _Values, language: str, female: bool) -> Clause:
        shown, said = text.shown(female), text.said(female)
        by_name = dict(values)
        written = [self.value(by_name[slot.name], language, slot.form, female).text for slot in shown.slots]
        spoken = [
            self.value(by_name[slot.name], language, slot.form, female).spoken or "" for slot in (said or shown).slots
        ]
        if said is None or not all(spoken):
            return Clause(_join(shown, values, written))
        # The voice has its own copy, and in right-to-left text spaced digits would be shown in reverse.
        written = [
            "".join(text.split()) if slot.type == DIGITS and len(text.split()) >= _SHORTEST_JOINED else text
            for slot, text in zip(shown.slots, written, strict=True)
        ]
        return Clause(_join(shown, values, written), _join(said, values, spoken))

    def _surfaces(self, wording: Wording, values: _Values, language: str) -> Iterator[str]:
        by_name = dict(values)
        options = [self._value_surfaces(by_name[slot.name], language, slot.form) for slot in wording.slots]
        return (_join(wording, values, list(chosen)) for chosen in itertools.product(*options))

    def _value_surfaces(self, value: Value, language: str, form: str) -> list[str]:
        if (listed := self._values.get(value.type, {}).get(value.id)) is None:
            return [self.value(value, language, form).text]
        wordings = listed.texts[language][form].wordings()
        return [text for wording in wordings for text in self._surfaces(wording, value.values, language)]


def _join(wording: Wording, values: _Values, filled: list[str]) -> str:
    by_name, fillings = dict(values), iter(filled)
    text, is_one = "", False
    for part in wording.parts:
        if isinstance(part, Slot):
            filling = next(fillings)
            if by_name[part.name].type == NUMBER:
                is_one = filling == "1"
                filling = filling.zfill(2) if text.endswith(":") else filling
            text += filling
        elif isinstance(part, Agreement):
            text += part.one if is_one else part.many
        else:
            text += part
    return text

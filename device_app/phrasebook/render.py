"""Turns a reading into words."""

import itertools
import re
from collections.abc import Iterator, Mapping

from device_app.language import Language
from device_app.phrasebook.entries import SERIES, UNLISTED, Reading, Value
from device_app.phrasebook.loader import SlotValues
from device_app.phrasebook.wording import DIGITS, GENDERS, NUMBER, Agreement, Slot, Text, Wording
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
        rules = self._languages[language]
        written = rules.join_written(clause.text).replace("..", ".")
        return Clause(written[0].upper() + written[1:], clause.spoken and rules.join_spoken(clause.spoken))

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
                yield self._languages[language].join_written(text)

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
            return Clause(self._join(shown, values, written, language))
        # The voice has its own copy, and in right-to-left text spaced digits would be shown in reverse.
        written = [
            "".join(text.split()) if slot.type == DIGITS and len(text.split()) >= _SHORTEST_JOINED else text
            for slot, text in zip(shown.slots, written, strict=True)
        ]
        return Clause(self._join(shown, values, written, language), self._join(said, values, spoken, language))

    def _surfaces(self, wording: Wording, values: _Values, language: str) -> Iterator[str]:
        by_name = dict(values)
        options = [self._value_surfaces(by_name[slot.name], language, slot.form) for slot in wording.slots]
        return (self._join(wording, values, list(chosen), language) for chosen in itertools.product(*options))

    def _value_surfaces(self, value: Value, language: str, form: str) -> list[str]:
        if (listed := self._values.get(value.type, {}).get(value.id)) is None:
            return [self.value(value, language, form).text]
        wordings = listed.texts[language][form].wordings()
        return [text for wording in wordings for text in self._surfaces(wording, value.values, language)]

    def _join(self, wording: Wording, values: _Values, filled: list[str], language: str) -> str:
        by_name, fillings, numbers = dict(values), iter(filled), self._languages[language].agreement
        pieces: list[str] = []
        number_place, number_form = None, numbers.form_count - 1
        for part in wording.parts:
            if isinstance(part, Slot):
                filling = next(fillings)
                if by_name[part.name].type == NUMBER:
                    number_place, number_form = len(pieces), numbers.form_for(filling)
                    filling = filling.zfill(2) if pieces and pieces[-1].endswith(":") else filling
                pieces.append(filling)
            elif isinstance(part, Agreement) and part.slot:
                pieces.append(part.forms[min(self._gender(by_name[part.slot], language), len(part.forms) - 1)])
            elif isinstance(part, Agreement):
                pieces.append(part.forms[number_form])
                if number_place is not None and numbers.is_silent(number_form):
                    pieces[number_place:] = ["".join(pieces[number_place + 1 :]).lstrip()]
                    number_place = None
            else:
                pieces.append(part)
        return "".join(pieces)

    def _gender(self, value: Value, language: str) -> int:
        listed = self._values.get(value.type, {}).get(value.id)
        return GENDERS.index((listed and listed.texts[language][""].gender) or GENDERS[0])

"""Questions a phrase before it is imported."""

from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import permutations

from device_app.check.sample import Sample
from device_app.check.translation import check_samples
from device_app.errors import InputError
from device_app.language import Language
from device_app.packs.pack import Pack
from device_app.phrasebook import Phrasebook, Reading, UserPhrase, Value
from device_app.phrasebook.wording import SLOT_PATTERN, Slot
from device_app.speak.script import Script
from device_app.turn import Clause
from device_app.user_phrases.catalogue import Entry, each_agreeing_form
from device_app.user_phrases.spreadsheet import FEMININE, SPOKEN_FEMININE


class Review:
    def __init__(self, pack: Pack) -> None:
        self._pack = pack
        self._languages = {side.language: Language.load(side.folder) for side in pack.sides}

    @cached_property
    def _scripts(self) -> dict[str, Script]:
        return {side.language: Script(side.folder) for side in self._pack.sides}

    @cached_property
    def _phrasebook(self) -> Phrasebook:
        return Phrasebook.load(self._pack)

    def faults(self, before: Entry, after: Entry) -> Iterator[str]:
        """What makes a phrase unusable, whoever insists."""
        for code in self._languages:
            clause = after.clause(code)
            if not clause.text:
                yield f"no phrase has the id '{after.id}', and a new one needs text under '{code}'"
            elif _wordings(after, code) != _wordings(before, code):
                yield from self._wording_faults(after, code)

    def doubts(self, before: Entry, after: Entry) -> Iterator[str]:
        """Where the two languages seem to disagree, in what is new."""
        is_reworded = bool(after.own.text) and after.own.text != before.own.text

        @cache
        def read(language: Language, wording: str) -> Sample:
            return Sample.of(self._filled(after, language.code, wording), language)

        for source, target in permutations(self._languages.values()):
            known = () if is_reworded else before.own.variants.get(source.code, ())
            variants = [variant for variant in after.own.variants.get(source.code, ()) if variant not in known]
            text = after.clause(source.code).text
            for wording in [text, *variants] if is_reworded else variants:
                for reason in check_samples(read(source, wording), read(target, after.clause(target.code).text)):
                    yield reason.detail if wording == text else f"in the variant '{wording}', {reason.detail}"
            for code in source.code, target.code:
                feminine = after.feminine(code).text
                if feminine and (is_reworded or feminine != before.feminine(code).text):
                    texts = {side: after.clause(side).text for side in self._languages} | {code: feminine}
                    for reason in check_samples(read(source, texts[source.code]), read(target, texts[target.code])):
                        yield f"in the '{code}{FEMININE}' cell, {reason.detail}"

    def _filled(self, entry: Entry, code: str, wording: str) -> str:
        """With a value in each slot, since a slot's form may carry the "my" that the other language has as a word."""
        if not entry.has_slots(code):
            return wording
        book = self._phrasebook.with_user_phrases([UserPhrase(entry.id, {code: wording})])
        phrase = book.phrases[entry.id]
        return book.clause(Reading(phrase, self._sample_values(phrase.slots)), code).text

    def _sample_values(self, slots: Iterable[Slot]) -> tuple[tuple[str, Value], ...]:
        values = {}
        for number, slot in enumerate(slots, 2):
            listed = next(iter(self._phrasebook.slot_values.get(slot.type, {}).values()), None)
            inner = self._sample_values(listed.slots) if listed else ()
            values[slot.name] = Value(slot.type, listed.id if listed else str(number), inner)
        return tuple(sorted(values.items()))

    def _wording_faults(self, entry: Entry, code: str) -> Iterator[str]:
        clause, feminine = entry.clause(code), entry.feminine(code)
        for suffix, text in ("", clause.text), (FEMININE, feminine.text):
            if text and not any(letter.isalnum() for letter in text):
                yield f"the '{code}{suffix}' cell has no words"
        if entry.has_slots(code):
            try:
                self._phrasebook.with_user_phrases([entry.own])
            except InputError as error:
                yield str(error).rstrip(".")
                return
        for suffix, said, own in ("_spoken", clause, entry.own.spoken), (SPOKEN_FEMININE, feminine, entry.own.spoken_f):
            faults = map(self._scripts[code].romanization_fault, _without_slots(said)) if code in own else ()
            if fault := next(filter(None, faults), None):
                yield f"the '{code}{suffix}' cell {fault}; correct it or leave it empty"


def _wordings(entry: Entry, code: str) -> tuple[object, ...]:
    return entry.clause(code), entry.feminine(code), entry.own.variants


def _without_slots(clause: Clause) -> Iterator[Clause]:
    return each_agreeing_form(Clause(*(SLOT_PATTERN.sub("", text) for text in (clause.text, clause.spoken or ""))))

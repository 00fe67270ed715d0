"""What a free translator needs to know besides its model: the two languages, and the words it must not improvise."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import regex

from device_app.language import Language
from device_app.language.words import Words
from device_app.phrasebook import Phrasebook
from device_app.phrasebook.entries import GLOSSARY
from device_app.phrasebook.wording import NAME
from device_app.translate.plain import Kept, as_written

_LONGEST_TERM = 6
_WORD = regex.compile(r"[\p{L}\p{M}\u200c'’]+")


class Terms:
    """Fixed translations of words and short expressions."""

    def __init__(self, language: Language, pairs: Iterable[tuple[str, str]]) -> None:
        self._spelling = language.spelling
        self._table: Mapping[str, str] = {
            self._spelling.entry(language.words(term).words): translation for term, translation in reversed([*pairs])
        }

    def find(self, words: Words) -> Iterator[Kept]:
        """The longest first."""
        for length in range(_LONGEST_TERM if self._table else 0, 0, -1):
            for start in range(len(words) - length + 1):
                translation = self._table.get(self._spelling.entry(words.words[start : start + length]))
                if translation and not any(words.pauses[start + 1 : start + length]):
                    yield Kept(start, start + length, translation)


@dataclass(frozen=True)
class Direction:
    source: Language
    target: Language
    glossary: Sequence[tuple[str, str]] = ()
    """The user's terms, each with its translation."""
    names: Sequence[tuple[str, str]] = ()
    """The pack's personal names, likewise."""
    standard_texts: Sequence[str] = ()
    """In the source language, to show how its words are written."""

    @classmethod
    def of(cls, book: Phrasebook, source: str) -> "Direction":
        target = book.other_language(source)
        terms = [phrase.texts for phrase in book.edited.values() if phrase.domain == GLOSSARY and not phrase.disabled]
        names = [
            {code: forms[""] for code, forms in name.texts.items()} for name in book.slot_values.get(NAME, {}).values()
        ]
        glossary, listed = (
            [
                (wording, texts[target].text)
                for texts in some
                for wording in (texts[source].text, *texts[source].user_variants)
            ]
            for some in (terms, names)
        )
        standard = [phrase.texts[source].text for phrase in book.phrases.values()]
        return cls(book.languages[source], book.languages[target], glossary, listed, standard)

    def tidied(self, text: str) -> str:
        """For a model that knows only written text: standard for colloquial, a capital, and a closing mark."""
        text = " ".join(_WORD.sub(lambda word: self._standard(word[0]), text).split())
        closed = not text or (unicodedata.category(text[-1]) in ("Po", "Pe", "Pf") and text[-1] != "%")
        return text[:1].upper() + text[1:] + ("" if closed else self.source.rules.get("spelling.full_stop", "."))

    def _standard(self, word: str) -> str:
        standard = self.source.words(word).words
        if not standard or "".join(standard) == "".join(as_written(self.source, word).words):
            return word
        return " ".join(self._spellings.get(part, part) for part in standard)

    @cached_property
    def _spellings(self) -> Mapping[str, str]:
        words = dict.fromkeys(word.lower() for text in self.standard_texts for word in _WORD.findall(text))
        return {as_written(self.source, word).text: word for word in reversed(words)}

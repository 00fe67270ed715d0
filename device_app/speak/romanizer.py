"""Gives a clause in its language's romanization, with every vowel and with numbers in words."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from itertools import chain
from pathlib import Path

from device_app.language.language import Language
from device_app.speak.guessing import Guesser
from device_app.speak.lexicon import NUMBER, NUMBER_WORD, PAUSE, UNKNOWN, Entry, Lexicon, Pairs, aligned_runs
from device_app.speak.linking import Linker
from device_app.speak.pronunciation import Pronunciation, longest_first
from device_app.speak.shipped_text import rows
from device_app.turn import Clause

_NUMERAL = r"\d+(?:\.\d+)?"
# Nobody says a telephone or passport number, or one with a leading zero, as an amount.
_DIGIT_STRING = re.compile(r"(?<![\d.])(?:0\d+|\d{13,}|\d{7,}(?<!000))(?!\d)")
_LONG_DIGIT_RUN = re.compile(r"(?<![\d.])\d(?: \d){4,}(?![\d]|\.\d)")
_DIGITS_IN_A_BREATH = re.compile(r"(\d \d \d) (?=\d \d)")
_PAUSE = re.compile(r"([,?!;:]+|\.+(?!\d))")
_LETTER = r"[^\W\d_]"
_NOT_LATIN = re.compile(r"[^\W\d_A-Za-zÀ-ɏ]+")


class Romanizer:
    def __init__(self, rules: Pronunciation, folder: Path, phrases: Iterable[Mapping[str, str]] | None = None) -> None:
        """It learns from `phrases`, which are all of the side's own unless a measurement holds some back."""
        self._rules = rules
        self._language = Language.load(folder)
        if phrases is None:
            phrases = chain(rows(folder, "phrases/*.tsv"), rows(folder, "slots/*.tsv"), rows(folder, "prompts.tsv"))
        sentences: list[Pairs] = []
        values: list[Pairs] = []
        for row in phrases:
            (sentences if _PAUSE.search(rules.spelling(row["text"][-1:])) else values).extend(aligned_runs(row, rules))
        self._lexicon = Lexicon(rules, rows(folder, "lexicon.tsv"), sentences + values)
        self._guesser = Guesser(rules, folder, self._lexicon.readings)
        self._sound = longest_first(rules.sounds)
        self._word = re.compile(f"{_LETTER}(?:{rules.joiner}{_LETTER}|{_LETTER})*" if rules.joiner else f"{_LETTER}+")
        self._token = re.compile(f"{_NUMERAL}|[A-Za-zÀ-ž]+|{(self._word if rules.spaces else _NOT_LATIN).pattern}")
        # Slot values are linked throughout, and would teach that every two nouns are.
        linkable = sentences if rules.link else []
        kinds = {key: self._entry(key).kind for key in {key for run in linkable for key, _ in run}}
        self._linker = Linker(
            ([(key, kinds[key]) for key, _ in run], [bool(rules.linked.search(spoken)) for _, spoken in run])
            for run in linkable
        )

    def romanize(self, clause: Clause) -> str:
        spoken = self._mend(clause.spoken) if clause.spoken else self._add_vowels(clause.text)
        spoken = _DIGIT_STRING.sub(lambda digits: " ".join(digits[0]), spoken)
        spoken = _LONG_DIGIT_RUN.sub(lambda digits: _DIGITS_IN_A_BREATH.sub(r"\1, ", digits[0]), spoken)
        if (in_context := self._language.numbers.in_context(spoken)) != spoken:
            spoken = self._mend(in_context)
        spoken = re.sub(_NUMERAL, lambda numeral: self._say_number(numeral[0]), spoken)
        return self._rules.tidy(" ".join(spoken.split()))

    def _mend(self, spoken: str) -> str:
        """A slot may have been filled with a name as it was written, in any script."""
        if not self._rules.spaces:
            return _NOT_LATIN.sub(lambda run: self._add_vowels(run[0]), spoken)
        if not self._rules.sounds:
            return spoken

        def word(match: re.Match[str]) -> str:
            return self._add_vowels(match[0]) if self._sound.sub("", match[0]) else match[0]

        return self._word.sub(word, spoken)

    def _add_vowels(self, text: str) -> str:
        pieces = _PAUSE.split(self._rules.written_out(self._language.spelling.in_standard_letters(text)))
        return "".join(piece if index % 2 else " " + self._run(piece) for index, piece in enumerate(pieces)).strip()

    def _run(self, text: str) -> str:
        rules = self._rules
        words = self._token.findall(text)
        if not rules.spaces:
            words = [
                part for word in words for part in (self._lexicon.split(word) if _NOT_LATIN.match(word) else [word])
            ]
        keys = [PAUSE, *(NUMBER if word[0].isdigit() else rules.key(word) for word in words), PAUSE]
        entries = [self._entry(*trio) for trio in zip(words, keys, keys[2:], strict=False)]
        links = self._linker.links([(key, entry.kind) for key, entry in zip(keys[1:-1], entries, strict=True)])
        numeric = [False, *(entry.kind in (NUMBER, NUMBER_WORD) for entry in entries), False]
        said = []
        for index, (word, entry) in enumerate(zip(words, entries, strict=True)):
            in_number = numeric[index] and numeric[index + 2] and self._lexicon.number_word(keys[index + 1])
            spoken = in_number or entry.spoken or self._guesser.guess(word)
            is_linked = links[index] and not (word.isascii() and word.isalpha()) and not rules.linked.search(spoken)
            said.append(spoken + rules.link if is_linked else spoken)
        return " ".join(said)

    def _entry(self, word: str, before: str = "", after: str = "") -> Entry:
        if word[0].isdigit() or word == NUMBER:
            return Entry(word, NUMBER)
        if entry := self._lexicon.find(word, before, after):
            return entry
        by_letter = self._language.readings.spell(word)
        return Entry("" if by_letter == word else by_letter, UNKNOWN)

    def _say_number(self, numeral: str) -> str:
        text = self._rules.spelling(self._language.number_words(Decimal(numeral)))
        words = self._language.spelling.split(text)
        return " ".join(
            self._lexicon.number_word(self._rules.key(word)) or self._entry(word).spoken or self._guesser.guess(word)
            for word in words
        )

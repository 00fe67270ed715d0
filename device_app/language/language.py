"""One language's rules, each part compiled when it is first needed."""

from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from pathlib import Path

import regex

from device_app.language.agreement import NumberAgreement
from device_app.language.clauses import Clauses
from device_app.language.meaning import NEGATION, Meaning
from device_app.language.numbers import Numbers, digits_of
from device_app.language.paraphrase import Paraphrase
from device_app.language.readings import Readings
from device_app.language.rules import Pattern, Rules, rewrite
from device_app.language.spelling import Spelling
from device_app.language.tables import listed
from device_app.language.words import Words
from device_app.turn import Clause

_LETTER = regex.compile(r"\p{L}")
_DOUBLED = regex.compile(r"(\D)\1+")


class Language:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.code: str = rules.get("code")
        self.name: str = rules.get("name")
        self.heard_as: list[str] = rules.get("heard_as", [self.code])
        """The codes that a recognizer gives to speech in this language."""
        self.comma: str = rules.get("output.comma", ",")
        self.letter_weight: float = rules.get("letter_weight", 1.0)
        self._script = rules.compile(rf"(?=\p{{L}})\p{{Script_Extensions={rules.get('script')}}}", whole_words=False)

    @classmethod
    def load(cls, folder: Path) -> "Language":
        return cls(Rules(folder))

    @cached_property
    def spelling(self) -> Spelling:
        return Spelling(self.rules)

    @cached_property
    def numbers(self) -> Numbers:
        return Numbers(self.rules)

    @cached_property
    def agreement(self) -> NumberAgreement:
        return NumberAgreement(self.rules)

    @cached_property
    def readings(self) -> Readings:
        return Readings(self.rules)

    @cached_property
    def paraphrase(self) -> Paraphrase:
        return Paraphrase(self.rules, self.spelling, self.numbers)

    @cached_property
    def clauses(self) -> Clauses:
        return Clauses(self.rules, self.spelling)

    @cached_property
    def meaning(self) -> Meaning:
        return Meaning(self.rules, self.spelling, self.numbers)

    def fold(self, text: str) -> str:
        """Lower case, with one form of each letter and digit, and no punctuation, vowel marks or half-spaces."""
        return " ".join(Words.of(" ".join(self.spelling.tokens(self.spelling.characters(text)))).words)

    def words(self, text: str) -> Words:
        """Folded, with contractions, compounds and colloquial forms made standard."""
        return self.spelling.words(text)

    def key(self, text: str) -> str:
        """Equal for two texts that differ only in spelling, politeness and safe synonyms."""
        return "".join(step.symbol for step in self.paraphrase.row(self.paraphrase.reword(self.words(text))))

    def sound_key(self, text: str, exact: bool = False) -> str:
        """Roughly how it sounds: numbers in words, no spaces, and one letter for those that sound alike."""
        words = self.numbers.in_context(self.fold(text)).split()
        spoken = self.readings.sounds("".join(map(self._in_words, words)).replace(" ", ""), exact)
        return rewrite(spoken.translate(self.rules.alike), [*self._sounds, (_DOUBLED, r"\1")])

    def number_words(self, value: int | float | Decimal | str) -> str:
        return self.numbers.say(Decimal(str(value)))

    def is_negative(self, words: Words) -> bool:
        return any(mention.kind == NEGATION and mention.sure for mention in self.meaning.mentions(words))

    def letters(self, text: str) -> tuple[int, int]:
        """How many letters are in this language's script, and how many are not."""
        own = len(self._script.findall(text))
        return own, len(_LETTER.findall(text)) - own

    def opposite_texts(self, text: str) -> list[str]:
        """The text, folded, with one word changed to its opposite: a negation, a side, before for after."""
        folded = self.fold(text)
        return [other for other in dict.fromkeys(self._opposites(folded)) if other != folded]

    def join_written(self, text: str) -> str:
        """Mends a text where words that were put together must be written as one."""
        return rewrite(text, self._written_joins)

    def join_spoken(self, spoken: str) -> str:
        """Mends a romanization where a slot's value meets an ending."""
        return rewrite(spoken, self._spoken_joins)

    def to_latin(self, word: str) -> str:
        """A rough romanization of an unknown name."""
        return rewrite(self.readings.spell(word), self._to_latin)

    def from_latin(self, latin: str) -> Clause:
        written = rewrite(latin, self._from_latin)
        return Clause(written.title(), None if self._script.match(latin) else latin)

    def _opposites(self, folded: str) -> Iterator[str]:
        words = folded.split()
        for place, word in enumerate(words):
            verb = self.spelling.verb(word.translate(self.rules.alike))
            if verb and verb.opposite:
                # Where only the prefix differs, the rest keeps the speaker's own spelling.
                other = verb.opposite
                for cut, other_cut in ((0, 1), (1, 0), (1, 1)):
                    if verb.standard[cut:] == other[other_cut:] and verb.standard[:cut] == word[:cut]:
                        other = other[:other_cut] + word[cut:]
                        break
                yield " ".join([*words[:place], other, *words[place + 1 :]])
        for pattern, new in self._opposite_rules:
            for found in pattern.finditer(folded.translate(self.rules.alike)):
                yield " ".join(
                    f"{found.string[: found.start()]}{found.expand(new)}{found.string[found.end() :]}".split()
                )

    def _in_words(self, word: str) -> str:
        number = self.numbers.find(Words.of(word)) if word[-1].isdigit() else []
        if not number:
            return word
        whole = number[0].digits == digits_of(number[0].value)
        return self.fold(self.numbers.say(number[0].value) if whole else self.numbers.say_digits(number[0].digits))

    @cached_property
    def _sounds(self) -> list[tuple[Pattern, str]]:
        return self.rules.rewrites("sound.rewrites", whole_words=False)

    @cached_property
    def _opposite_rules(self) -> list[tuple[Pattern, str]]:
        # As the file spells them, since a recognizer would mark a folded spelling down.
        pairs = [pair.split("/") for pair in listed(self.rules.get("sound.opposites", ""))]
        swaps = [(self.rules.compile(old), new) for pair in pairs for old, new in (pair, pair[::-1])]
        return self.rules.rewrites("sound.negations") + swaps

    @cached_property
    def _written_joins(self) -> list[tuple[Pattern, str]]:
        return self.rules.exact_rewrites("output.joins")

    @cached_property
    def _spoken_joins(self) -> list[tuple[Pattern, str]]:
        return self.rules.rewrites("output.spoken_joins", whole_words=False)

    @cached_property
    def _to_latin(self) -> list[tuple[Pattern, str]]:
        return self.rules.rewrites("names.to_latin", whole_words=False)

    @cached_property
    def _from_latin(self) -> list[tuple[Pattern, str]]:
        return self.rules.exact_rewrites("names.from_latin")

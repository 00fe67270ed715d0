"""Makes the many ways to write the same words compare equal."""

import unicodedata
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache

import regex

from device_app.language.inflection import Inflection, Verb
from device_app.language.rules import NUMBER_SLOT, SLOT, Rules, rewrite
from device_app.language.tables import read_table
from device_app.language.words import COMMA, QUESTION, STOP, Words

_CACHED_WORDS = 8192
_MARKS = {
    **dict.fromkeys(".!。", STOP),
    **dict.fromkeys("?؟", QUESTION),
    **dict.fromkeys(",،、;؛()[]{}|—", COMMA),
    "–": "-",
    "−": "-",
    "‐": "-",
    "⁄": "/",
    "٫": ".",
    "٬": ",",
    "٪": "%",
    **dict.fromkeys("’‘ʼ`´", "'"),
    **dict.fromkeys('"“”„«»_*•', " "),
}
_TOKEN = r"""
    \d+(?:[.,:/]\d+)* | (?<![\w.])\.\d+
  | {unspaced} | (?:(?!{unspaced})[\p{{L}}\p{{M}}])+(?:'\p{{L}}+)*
  | \.{{2,}} | (?<=\d\ ?)-(?=\ ?\d) | (?<!\S)-(?=\.?\d) | [^\s'-]
"""
_BEFORE_FRACTION = regex.compile(r"(?=\p{No})")
_CLOCK = regex.compile(r"(?<=\d):(?=\d\d)")
_DASH = regex.compile(r"(?<!\d) -+ | -+ (?!\d)|--+")


class _Letters(dict[int, str]):
    """A table for `str.translate` that works out each character when it is first met."""

    def __init__(self, rules: Rules, standards: Mapping[str, str]) -> None:
        super().__init__()
        self._forms: dict[str, str] = {**_MARKS, **standards} | rules.get("spelling.letters", {})
        self._ignored = rules.compile(rules.get("spelling.ignored", "(?!)"), whole_words=False)

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        if category == "Nd":
            folded = str(unicodedata.digit(character))
        elif category == "Cf" or self._ignored.match(character):
            folded = ""
        elif category in ("Cc", "Co", "Cs"):
            folded = " "
        else:
            folded = self._forms.get(character, character)
        self[code] = folded
        return folded


class Spelling:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        table = rules.get("spelling.table", "")
        rows = read_table(rules.folder / table, ("standard", "others")) if table else ()
        self._other_letters = {row["standard"]: row["others"] for _, row in rows}
        self._standard_letters = {other: new for new, others in self._other_letters.items() for other in others}
        self._letters = _Letters(rules, self._standard_letters)
        unspaced = rules.get("spelling.unspaced", "(?!)")
        self._token = regex.compile(_TOKEN.format(unspaced=unspaced), regex.VERBOSE)
        self._unspaced = regex.compile(unspaced)
        self._written_word = regex.compile(rf"{unspaced}\p{{P}}*|(?:(?!{unspaced})\S)+")
        self._unwritten_space = regex.compile(rf"(?<={unspaced}\p{{P}}*) | (?={unspaced})")
        self._word_start = regex.compile(rf"(?<=\s|{unspaced}\p{{P}}?)(?=[\p{{L}}\p{{N}}])")
        self._rewrites = rules.rewrites("spelling.rewrites")
        self._raw_rewrites = rules.rewrites("spelling.raw_rewrites", whole_words=False)
        self._endings = rules.rewrites("spelling.endings")
        self._standards = {word: new for new, words in rules.lists("spelling.standard").items() for word in words}
        self.homographs = frozenset(rules.words("verbs.homographs"))
        self.loose_spaces: bool = rules.get("spelling.loose_spaces", False)
        self.verb = lru_cache(_CACHED_WORDS)(self._verb)
        self._standard = lru_cache(_CACHED_WORDS)(self._standardize)

    @cached_property
    def _inflection(self) -> Inflection:
        return Inflection(self._rules)

    def characters(self, text: str) -> str:
        # Without the space, 1½ would become 11/2.
        text = _BEFORE_FRACTION.sub(" ", text) if not text.isascii() else text
        return unicodedata.normalize("NFKC", text).casefold().translate(self._letters)

    def tokens(self, characters: str) -> list[str]:
        tokens = self._token.findall(_DASH.sub(" , ", characters) if "-" in characters else characters)
        return [COMMA if token == ":" or token.startswith("..") else token for token in tokens]

    def split(self, text: str) -> list[str]:
        """Its words as they are written, with their marks. In a script without spaces, each letter is one."""
        return list(self._written_word.findall(text))

    def join(self, words: Iterable[str]) -> str:
        """With spaces only where the script has them."""
        return str(self._unwritten_space.sub("", " ".join(words)))

    def word_starts(self, text: str) -> list[int]:
        """The offsets at which a word follows another."""
        return [start.start() for start in self._word_start.finditer(text)]

    def unspaced_letters(self, text: str) -> int:
        return len(self._unspaced.findall(text))

    def in_standard_letters(self, text: str) -> str:
        """By `spelling.table` alone."""
        return "".join(self._standard_letters.get(letter, letter) for letter in text)

    def in_letters_of(self, text: str, model: str) -> str:
        """In the other forms from `spelling.table`, if `model` is mostly written in those."""
        others, standards = (
            sum(map(forms.__contains__, model)) for forms in (self._standard_letters, self._other_letters)
        )
        return "".join(self._other_letters.get(letter, letter)[0] for letter in text) if others > standards else text

    def words(self, text: str) -> Words:
        return self.standard_words(self.prepare(text))

    def prepare(self, text: str) -> str:
        """`characters`, after the rewrites that must see half-spaces and marks."""
        for pattern, new in self._raw_rewrites:
            text = pattern.sub(new, text)
        return self.characters(text)

    def standard_words(self, characters: str) -> Words:
        """Takes the result of `prepare`, perhaps with slots put in."""
        characters = characters.replace(f"{NUMBER_SLOT}:{NUMBER_SLOT}", NUMBER_SLOT * 2)
        spaced = rewrite(" ".join(self.tokens(characters.translate(self._rules.alike))), self._rewrites)
        return self.respell(_CLOCK.sub(" ", spaced))

    def respell(self, spaced: str) -> Words:
        """Makes each word standard by itself."""
        return Words.of(" ".join(map(self._standard, spaced.split())))

    def entry(self, words: tuple[str, ...]) -> str:
        """Where spaces are loose, a table holds a compound once, joined."""
        return ("" if self.loose_spaces else " ").join(words)

    def _verb(self, word: str) -> Verb | None:
        return self._inflection.analyse(word)

    def _standardize(self, word: str) -> str:
        if word in self._standards:
            return self._standards[word]
        if word in self.homographs or word in (SLOT, NUMBER_SLOT):
            return word
        if verb := self.verb(word):
            return verb.standard
        return rewrite(word, self._endings)

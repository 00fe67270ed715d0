"""Text as our own models read and write it: folded words and three marks, with what must arrive intact set aside."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from device_app.language import Language
from device_app.language.meaning import NEGATION
from device_app.language.words import COMMA, QUESTION, STOP, Words
from device_app.translate.pieces import PLACEHOLDERS
from device_app.translate.word_meanings import stems

MARKS = (COMMA, STOP, QUESTION)
# Small numbers shape the grammar around them, and the model sees each one's word often enough to learn it.
_LARGEST_UNMASKED = 10
SMALL_NUMBERS = tuple(map(str, range(_LARGEST_UNMASKED + 1)))
_SHORTEST_DIGIT_STRING = 4
_SHORTEST_STEM = 5


@dataclass(frozen=True)
class Kept:
    """Words that the model only has to put in the right place."""

    start: int
    end: int
    translation: str

    def overlaps(self, other: "Kept") -> bool:
        return self.start < other.end and other.start < self.end


def as_written(language: Language, text: str) -> Words:
    """Folded, but with the writer's own forms: what a model learns to write. It reads `Language.words`."""
    spelling = language.spelling
    return Words.of(" ".join(spelling.tokens(spelling.prepare(text).translate(language.rules.alike))))


def safely_in_words(language: Language, digits: str) -> str:
    """The digits stay where the words could be read as a denial: Persian spells "nine" like "no"."""
    words = language.number_words(digits)
    mentions = language.meaning.mentions(language.words(words))
    return digits if any(mention.kind == NEGATION for mention in mentions) else words


def kept_in_digits(words: Words, language: Language, say: Callable[[str], str]) -> Iterator[Kept]:
    """The small numbers that `say` leaves in digits, and that the model would put into words."""
    for number in language.numbers.find(words):
        if number.value <= _LARGEST_UNMASKED and not number.ordinal and say(number.digits) == number.digits:
            yield Kept(number.start, number.end, number.digits)


def kept_numbers(words: Words, language: Language, say: Callable[[str], str]) -> Iterator[Kept]:
    """Digits stay digits, and a number in words is put into words by `say`."""
    numbers = language.numbers.find(words)
    run = 0
    for index, number in enumerate(numbers):
        following = numbers[index + 1] if index + 1 < len(numbers) else None
        run = run + 1 if len(number.digits) == 1 else 0
        if run and following and following.start == number.end and len(following.digits) == 1:
            continue
        if run >= _SHORTEST_DIGIT_STRING:
            string = numbers[index + 1 - run : index + 1]
            yield Kept(string[0].start, number.end, " ".join(digit.digits for digit in string))
        elif number.value > _LARGEST_UNMASKED and not number.ordinal and not words.words[number.end - 1][0].isdigit():
            yield Kept(number.start, number.end, say(number.digits))
        run = 0
    for place, word in enumerate(words.words):
        if word[-1].isdigit() and word not in SMALL_NUMBERS:
            yield Kept(place, place + 1, word)


def set_aside(words: Words, kept: Sequence[Kept]) -> tuple[list[str], dict[str, str]]:
    """The words and marks with placeholders in, and what each stands for. Of two that overlap, the first is kept."""
    chosen: list[Kept] = []
    for span in kept:
        if len(chosen) < len(PLACEHOLDERS) and not any(map(span.overlaps, chosen)):
            chosen.append(span)
    chosen.sort(key=lambda span: span.start)
    named = dict(zip(PLACEHOLDERS, chosen, strict=False))
    return with_placeholders(words, named), {name: span.translation for name, span in named.items()}


def with_placeholders(words: Words, spans: Mapping[str, Kept]) -> list[str]:
    starts = {span.start: (name, span.end) for name, span in spans.items()}
    tokens, place = [], 0
    while place < len(words):
        token, place = starts.get(place, (words.words[place], place + 1))
        tokens += [token, words.pauses[place]] if words.pauses[place] else [token]
    return tokens


def written(tokens: Sequence[str], spellings: Mapping[str, str], space: str) -> str:
    """Puts back capitals, half-spaces, the script's own marks and whatever was set aside."""
    text, starts_sentence = "", True
    for token in tokens:
        word = spellings.get(token) or _by_its_stem(token, spellings)
        if token in MARKS:
            text += word
        else:
            text += (space if text else "") + (word[:1].upper() + word[1:] if starts_sentence else word)
        starts_sentence = token in (STOP, QUESTION)
    return text


def _by_its_stem(word: str, spellings: Mapping[str, str]) -> str:
    """A form that the corpus lacks is spelt as its stem is, capitals aside."""
    stem = next((stem for stem in stems(word) if len(stem) >= _SHORTEST_STEM and stem in spellings), "")
    # A last letter such as ة is written so only at the end of a word.
    return spellings[stem].lower() + word[len(stem) :] if stem and spellings[stem][-1].lower() == stem[-1] else word

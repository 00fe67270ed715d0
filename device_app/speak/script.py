"""Turns a clause into the sentences that a voice is given."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from device_app.speak.pronunciation import Pronunciation, Source, longest_first
from device_app.speak.romanizer import Romanizer
from device_app.speak.sentence import Phonemes, Sentence
from device_app.turn import Clause

# espeak-ng cuts a longer clause anywhere, even inside phonemes, and Piper's delay grows with the length.
_MAX_SENTENCE_CHARACTERS = 140
_MAX_WORD_CHARACTERS = 30
_SENTENCE_END = re.compile(r"([.?!;:]+)(?![0-9A-Za-z])")
_ANY_PAUSE = re.compile(r"([.,?!;:]+)(?![0-9A-Za-z])")


class Script:
    def __init__(self, folder: Path) -> None:
        self.rules = Pronunciation.load(folder)
        has_romanization = bool(self.rules.sounds) or (folder / "lexicon.tsv").exists()
        self._romanizer = Romanizer(self.rules, folder) if has_romanization else None
        self._sound = longest_first(self.rules.sounds)

    def romanize(self, clause: Clause) -> str:
        """Empty for a language that has no romanization."""
        return self._romanizer.romanize(clause) if self._romanizer else ""

    def romanization_fault(self, clause: Clause) -> str | None:
        """The voice says the romanization and the screen shows the text, so the two must be the same words."""
        if self.rules.sounds and (strange := re.sub(r"[\W\d]", "", self._sound.sub("", clause.spoken or ""))):
            return f"has letters that the romanization lacks ({' '.join(dict.fromkeys(strange))})"
        said, written = self.romanize(clause), self.romanize(Clause(clause.text))
        if self.rules.skeleton(said) != self.rules.skeleton(written):
            return f"does not spell the same words as the text, which reads roughly '{written}'"
        return None

    def sentences(self, clause: Clause) -> list[Sentence]:
        rules = self.rules
        if rules.voice_reads is Source.SOUNDS:
            return [
                Sentence(tuple(self._phonemes(text)), "." if falls and ending == "?" else ending)
                for text, ending, falls in self._with_tunes(self.romanize(clause))
            ]
        text = (
            clause.text if rules.voice_reads is Source.TEXT else self.romanize(clause) or clause.spoken or clause.text
        )
        pieces = _split(rules.before_sounds(rules.written_out(text)), _SENTENCE_END)
        return [Sentence((text,), ending) for text, ending in pieces]

    def _with_tunes(self, spoken: str) -> Iterator[tuple[str, str, bool]]:
        """The word that makes a question fall may stand before a comma."""
        so_far = ""
        for text, ending in _split(spoken, _ANY_PAUSE):
            so_far = f"{so_far} {text}".strip()
            yield text, ending, bool(self.rules.falling_question.search(so_far))
            so_far = so_far if ending == "," else ""

    def _phonemes(self, spoken: str) -> Iterator[Phonemes]:
        for word in self.rules.before_sounds(spoken).split():
            for start in range(0, len(word), _MAX_WORD_CHARACTERS):
                if (phonemes := self._word(word[start : start + _MAX_WORD_CHARACTERS])).espeak:
                    yield phonemes

    def _word(self, word: str) -> Phonemes:
        found = ((rule, match) for rule in self.rules.stresses for at in rule.where if (match := at.search(word)))
        stress, match = next(found, (None, None))
        stressed_at = match.start(match.lastindex) if match and match.lastindex else None
        espeak, ipa = [], []
        for sound in self._sound.finditer(word):
            for_espeak, for_piper = self.rules.sounds[sound[0]]
            if stress and sound.start() == stressed_at:
                for_espeak, for_piper = stress.espeak.format(for_espeak), stress.ipa.format(for_piper)
            espeak.append(for_espeak)
            ipa.append(for_piper)
        # The bar keeps two sounds from being read as the name of a third.
        return Phonemes(self.rules.for_espeak("|".join(filter(None, espeak))), "".join(ipa))


def _split(text: str, pause: re.Pattern[str]) -> Iterator[tuple[str, str]]:
    pieces = [*pause.split(text), "."]
    for body, marks in zip(pieces[::2], pieces[1::2], strict=True):
        if any(letter.isalnum() for letter in body):
            *first, last = textwrap.wrap(body.strip(), _MAX_SENTENCE_CHARACTERS, break_on_hyphens=False)
            yield from ((part, ",") for part in first)
            yield last, next((mark for mark in "?!." if mark in marks), ",")

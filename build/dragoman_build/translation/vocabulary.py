"""A new model's pieces, and what it keeps about each language."""

import io
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import regex
from sentencepiece import SentencePieceTrainer

from device_app.language import Language
from device_app.translate.pieces import END, PLACEHOLDERS, SOURCE_FILE, START, UNKNOWN, WORD_START, language_piece
from device_app.translate.plain import as_written

_WRITTEN = regex.compile(r"\p{L}[\p{L}\p{M}\u200c'’]*|[^\w\s]")
_ORNAMENTS = regex.compile("[\u064e-\u0652\u0640]")
"""Vowel marks, and the stroke that stretches a letter."""


def train_pieces(folder: Path, lines: Iterable[str], languages: Sequence[str], size: int) -> None:
    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(lines),
        model_writer=model,
        vocab_size=size,
        hard_vocab_limit=False,
        model_type="bpe",
        character_coverage=0.9999,
        normalization_rule_name="identity",
        eos_id=END,
        unk_id=UNKNOWN,
        pad_id=START,
        bos_id=-1,
        control_symbols=[language_piece(code) for code in languages],
        user_defined_symbols=[WORD_START + placeholder for placeholder in PLACEHOLDERS],
        minloglevel=2,
    )
    (folder / SOURCE_FILE).write_bytes(model.getvalue())


def usual_spellings(language: Language, texts: Iterable[str]) -> dict[str, str]:
    """For each folded word or mark, how the texts most often write it, where that is different."""
    seen: Counter[str] = Counter()
    for text in texts:
        starts_sentence = True
        for form in _WRITTEN.findall(_ORNAMENTS.sub("", unicodedata.normalize("NFC", text))):
            # A capital that starts a sentence says nothing about the word.
            if not (starts_sentence and form[0].isupper()) or form[:2].rstrip("'’") == "I":
                seen[form] += 1
            starts_sentence = form in '.?!:"“'
    forms: defaultdict[str, list[str]] = defaultdict(list)

    def folded_form(form: str) -> str:
        # After a word, since a mark at the very start is dropped.
        return as_written(language, f"0 {form}").text[2:]

    for form, _ in seen.most_common():
        # The rules may set a clitic apart, and some words are never seen without one.
        *clitics, word = folded_form(form).split() or [""]
        bare = form.removeprefix("".join(clitics))
        if not clitics or folded_form(bare) == word:
            forms[word].append(bare)
    return {folded: ranked[0] for folded, ranked in sorted(forms.items()) if folded not in ("", ranked[0])}


def space_between_words(texts: Sequence[str]) -> str:
    return " " if sum(text.count(" ") for text in texts) > 0.03 * sum(map(len, texts)) else ""

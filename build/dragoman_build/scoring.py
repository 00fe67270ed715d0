"""Error rates and translation scores, on text with no case, punctuation, vowel marks or half-spaces."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache

import jiwer
import numpy as np
from opencc import OpenCC
from rapidfuzz.distance import Levenshtein
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.metrics.ter import TER

# Fixed here and not taken from a pack, so that no change to a pack's rules can change its own score.
_LETTER_FORMS = str.maketrans("يىكأإٱةۀ", "ییکاااهه", "'’ـ")
_IDEOGRAPH = re.compile("([\u3400-\u9fff])")
_SPACE_BY_IDEOGRAPH = re.compile("(?<=[\u3400-\u9fff]) | (?=[\u3400-\u9fff])")
_CHRF = CHRF()


@cache
def _simplifier() -> Callable[[str], str]:
    """A recognizer writes Simplified or Traditional characters as it likes, and neither is a mishearing."""
    convert: Callable[[str], str] = OpenCC("t2s").convert
    return convert


def normalize(text: str) -> str:
    kept = []
    text = _simplifier()(text) if _IDEOGRAPH.search(text) else text
    for character in unicodedata.normalize("NFC", text).lower().translate(_LETTER_FORMS):
        category = unicodedata.category(character)
        if category == "Nd":
            kept.append(str(unicodedata.digit(character)))
        elif category not in ("Mn", "Cf"):
            kept.append(" " if category.startswith("P") else character)
    return _SPACE_BY_IDEOGRAPH.sub("", " ".join("".join(kept).split()))


def sentence_key(text: str) -> str:
    """The same for two spellings of one sentence, to keep test sentences out of training."""
    return normalize(text).replace(" ", "").replace("آ", "ا")


def _words(texts: Sequence[str]) -> list[str]:
    """In a script without spaces each character counts as a word."""
    return [" ".join(_IDEOGRAPH.sub(r" \1 ", normalize(text)).split()) for text in texts]


def wer(references: Sequence[str], outputs: Sequence[str]) -> float:
    return 100 * float(jiwer.wer(_words(references), _words(outputs)))


def wrong_characters(reference: str, output: str) -> float:
    """As a share of the reference, from 0 up."""
    return Levenshtein.distance(normalize(reference), normalize(output)) / max(len(normalize(reference)), 1)


def chrf(references: Sequence[str], outputs: Sequence[str]) -> float:
    return float(_CHRF.corpus_score([*map(normalize, outputs)], [[*map(normalize, references)]]).score)


def bleu(references: Sequence[str], outputs: Sequence[str]) -> float:
    return float(BLEU().corpus_score(_words(outputs), [_words(references)]).score)


def ter(references: Sequence[str], outputs: Sequence[str]) -> float:
    return float(TER().corpus_score(_words(outputs), [_words(references)]).score)


def percentile(values: Sequence[float], percent: float = 95) -> float:
    return float(np.percentile(values, percent))

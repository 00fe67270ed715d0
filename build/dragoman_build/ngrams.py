"""Estimates a pack's word model. KenLM reads it on the device, but its wheels do not include its estimator."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from device_app.hear.word_model import END, FORMAT, LEXICON_FILE, NAME, NGRAMS_FILE, NUMBER, UNKNOWN, split_words

_START = "<s>"
_DISCOUNT = 0.8
_UNKNOWN_SHARE = 0.03
_WORD_LIST_SHARE = 0.35
_LEXICON_SCALE = 10_000_000
_ENDINGS = 24
_LONGEST_ENDING = 4


@dataclass(frozen=True)
class WordModelRecipe:
    fold: Callable[[str], str]
    names: Collection[str] = ()
    """Folded. One that the text lacks is scored as any other name in its place would be."""
    weight: float = 0.55
    letter_bonus: float = 0.9

    def words(self, sentence: str) -> list[str]:
        words = " ".join(map(self.fold, split_words(sentence))).split()
        return [NUMBER if word.isdigit() else word for word in words]

    def write(self, folder: Path, sentences: Iterable[str], word_counts: Mapping[str, int]) -> tuple[int, int]:
        """An interpolated Kneser-Ney bigram model. Returns how many words and pairs it holds."""
        pairs: Counter[tuple[str, str]] = Counter()
        for words in {tuple(self.words(sentence)) for sentence in sentences} - {()}:
            pairs.update(zip((_START, *words), (*words, END), strict=True))
        pairs.update(self._name_pairs(pairs))
        unigrams = self._unigrams(pairs, word_counts)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / NGRAMS_FILE).write_text(_arpa(unigrams, pairs), encoding="utf-8", newline="\n")
        plain = {word: chance for word, chance in unigrams.items() if not word.startswith("<")}
        names = sorted(set(self.names) - set(plain))
        plain |= dict.fromkeys(names, unigrams[NAME] / max(len(names), 1))
        lexicon = {
            "format": FORMAT,
            "weight": self.weight,
            "letter_bonus": self.letter_bonus,
            "endings": _productive_endings(plain),
            "names": names,
            "words": sorted(plain),
            "counts": [math.ceil(plain[word] * _LEXICON_SCALE) for word in sorted(plain)],
        }
        (folder / LEXICON_FILE).write_text(json.dumps(lexicon, ensure_ascii=False, separators=(",", ":")), "utf-8")
        return len(plain), len(pairs)

    def _name_pairs(self, pairs: Mapping[tuple[str, str], int]) -> Counter[tuple[str, str]]:
        """What stands around the names that the text has, for the names that it lacks."""
        return Counter(
            (NAME if first in self.names else first, NAME if second in self.names else second)
            for first, second in pairs
            if first in self.names or second in self.names
        )

    def _unigrams(self, pairs: Iterable[tuple[str, str]], word_counts: Mapping[str, int]) -> dict[str, float]:
        histories = Counter(second for _, second in pairs) + Counter((NAME, NUMBER))
        listed: Counter[str] = Counter()
        for entry, count in word_counts.items():
            if len(words := self.words(entry)) == 1:
                listed[words[0]] += count
        list_share = _WORD_LIST_SHARE if listed else 0.0
        per_history = (1 - _UNKNOWN_SHARE - list_share) / histories.total()
        per_listing = list_share / max(listed.total(), 1)
        chances = {word: histories[word] * per_history + listed[word] * per_listing for word in histories | listed}
        return chances | {UNKNOWN: _UNKNOWN_SHARE}


def _arpa(unigrams: Mapping[str, float], pairs: Mapping[tuple[str, str], int]) -> str:
    following: defaultdict[str, list[int]] = defaultdict(list)
    for (first, _), count in pairs.items():
        following[first].append(count)
    totals = {word: sum(counts) for word, counts in following.items()}
    back_off = {word: _DISCOUNT * len(counts) / totals[word] for word, counts in following.items()}
    lines = ["\\data\\", f"ngram 1={len(unigrams) + 1}", f"ngram 2={len(pairs)}", "", "\\1-grams:"]
    for word, chance in sorted({**unigrams, _START: 1e-99}.items()):
        lines.append(f"{math.log10(chance):.2f}\t{word}\t{math.log10(back_off.get(word, 1)):.2f}")
    lines += ["", "\\2-grams:"]
    for (first, second), count in sorted(pairs.items()):
        chance = (count - _DISCOUNT) / totals[first] + back_off[first] * unigrams[second]
        lines.append(f"{math.log10(chance):.2f}\t{first} {second}")
    return "\n".join([*lines, "", "\\end\\", ""])


def _productive_endings(words: Collection[str]) -> Sequence[str]:
    """The endings that most often make one known word out of another; an unknown word may be built the same way."""
    endings = Counter(
        word[-length:]
        for word in sorted(words)
        for length in range(1, _LONGEST_ENDING + 1)
        if len(word) - length > 3 and word[:-length] in words
    )
    return [ending for ending, _ in endings.most_common(_ENDINGS)]

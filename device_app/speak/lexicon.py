"""The vowels of written words, from a side's lexicon.tsv and from its own phrases."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from device_app.speak.pronunciation import PUNCTUATION, Pronunciation

NUMBER = "#"
"""Stands for any number, as a word and as a kind."""
PAUSE = "."
NUMBER_WORD = "number"
UNKNOWN = "unknown"
# The lexicon gives a word's usual reading; the phrases outvote it only when they often differ.
_LISTED_VOTES = 3
_MAX_AFFIX_LAYERS = 2
_NUMBER_SLOT = re.compile(r"\{(?:number|digits)[^}]*\}")


@dataclass(frozen=True)
class Entry:
    spoken: str
    kind: str = UNKNOWN


Pairs = Sequence[tuple[str, str]]
"""Words with no pause between them: each one's key and its romanization."""


def aligned_runs(row: Mapping[str, str], rules: Pronunciation) -> Iterator[Pairs]:
    """A phrase whose romanization is word for word, cut at punctuation and at slots other than numbers."""
    if row.get("text_f"):
        yield from _runs(row["text_f"], row.get("spoken_f", ""), rules)
    yield from _runs(row["text"], row.get("spoken", ""), rules)


def _runs(text: str, romanized: str, rules: Pronunciation) -> Iterator[Pairs]:
    written = rules.spelling(_NUMBER_SLOT.sub(NUMBER, text)).split()
    spoken = _NUMBER_SLOT.sub(NUMBER, romanized).split()
    run: list[tuple[str, str]] = []
    for word, sound in zip(written, spoken, strict=True) if len(written) == len(spoken) else ():
        key = rules.key(word.strip(PUNCTUATION))
        is_word = key.isalpha() or key == NUMBER
        if is_word:
            run.append((key, sound.strip(PUNCTUATION)))
        if not is_word or word[-1] in PUNCTUATION:
            yield run
            run = []
    yield run


class Lexicon:
    def __init__(self, rules: Pronunciation, listed: Iterable[Mapping[str, str]], runs: Sequence[Pairs]) -> None:
        self._rules = rules
        self._listed: dict[str, list[Entry]] = defaultdict(list)
        self._beside: dict[tuple[str, str, str], str] = {}
        votes: dict[str, Counter[str]] = defaultdict(Counter)
        for row in listed:
            key, entry = rules.key(rules.spelling(row["text"])), Entry(row["spoken"], row.get("kind") or UNKNOWN)
            self._listed[key].append(entry)
            votes[key][entry.spoken] = _LISTED_VOTES
        for run in runs:
            keys = [PAUSE, *(key for key, _ in run), PAUSE]
            for before, (key, spoken), after in zip(keys, run, keys[2:], strict=False):
                bare = spoken if rules.link_is_spelled.search(spoken) else rules.linked.sub("", spoken)
                alone = rules.alone(f"{key} {bare}").partition(" ")[2]
                votes[key][alone] += 1
                self._beside[before, key, ""] = alone
                self._beside["", key, after] = alone if after == PAUSE else bare
        self._usual = {key: counts.most_common(1)[0][0] for key, counts in votes.items()}
        self._longest = max(map(len, self._usual), default=1)
        commonest_last = sorted(votes, key=lambda key: votes[key].total()) if rules.alike else []
        self._alike = {key.translate(rules.alike): key for key in commonest_last}

    @property
    def readings(self) -> Mapping[str, str]:
        """Each known word's usual romanization."""
        return self._usual

    def number_word(self, key: str) -> str | None:
        """How the word is said inside a number."""
        return next((entry.spoken for entry in self._listed.get(key, ()) if entry.kind == NUMBER_WORD), None)

    def find(self, word: str, before: str = "", after: str = "") -> Entry | None:
        """`before` and `after` are its neighbours' keys, which tell homographs apart."""
        key = self._rules.key(word)
        places = sorted([("", key, after), (before, key, "")], key=lambda place: PAUSE in place)
        spoken = next(filter(None, map(self._beside.get, places)), self._usual.get(key))
        if after == PAUSE and spoken and self._rules.linked.search(spoken):
            # Nothing follows for it to link to, so this is another word of the same spelling.
            return self._derive(word, key) or Entry(spoken)
        listed = self._listed.get(key, ())
        if entry := next((entry for entry in listed if entry.spoken == spoken), None):
            return entry
        derived = self._derive(word, key)
        if spoken:
            return Entry(spoken, (listed[0] if listed else derived or Entry("")).kind)
        if derived is None and (alike := self._alike.get(key.translate(self._rules.alike))):
            return self.find(alike, before, after)
        return derived

    def split(self, text: str) -> list[str]:
        """The words of a language without spaces, longest known word first."""
        words = []
        while text:
            size = next((size for size in range(self._longest, 1, -1) if text[:size] in self._usual), 1)
            words.append(text[:size])
            text = text[size:]
        return words

    def _derive(self, word: str, key: str) -> Entry | None:
        """Of the ways to see it as a stem with affixes: one that breaks where its writer did, then the least ending."""
        parts = word.split(self._rules.joiner) if self._rules.joiner else [word]
        ranked = [
            ((len(parts) > 1 and stem in parts, -layers, key.rfind(stem) + len(stem), len(stem)), entry)
            for entry, stem, layers in self._analyses(key, _MAX_AFFIX_LAYERS)
        ]
        return max(ranked, key=lambda pair: pair[0])[1] if ranked else None

    def _analyses(self, key: str, layers: int) -> Iterator[tuple[Entry, str, int]]:
        for rule in self._rules.affixes:
            prefixes = [prefix for prefix in rule.prefixes if key.startswith(prefix)]
            suffixes = [suffix for suffix in rule.suffixes if key.endswith(suffix)] if prefixes else []
            for prefix, suffix in ((prefix, suffix) for prefix in prefixes for suffix in suffixes):
                inner = key[len(prefix) : len(key) - len(suffix)]
                if not (prefix or suffix or rule.drops_start or rule.drops_end):
                    continue
                for base, stem, used in self._bases(rule.drops_start + inner + rule.drops_end, layers - 1):
                    if base.kind in rule.on and rule.stem.search(base.spoken):
                        spoken = rule.prefixes[prefix] + rule.rewrites(base.spoken) + rule.suffixes[suffix]
                        yield Entry(spoken, rule.gives or base.kind), stem if stem in inner else inner, used + 1

    def _bases(self, key: str, layers: int) -> Iterator[tuple[Entry, str, int]]:
        if key in self._listed:
            yield from ((entry, key, 0) for entry in self._listed[key])
        elif key in self._usual and len(key) > 2:
            yield Entry(self._usual[key]), key, 0
        if layers and key:
            yield from self._analyses(key, layers)

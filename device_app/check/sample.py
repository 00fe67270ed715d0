"""One side of a comparison."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from device_app.language import Language
from device_app.language.meaning import Mention
from device_app.language.words import Words


@dataclass(frozen=True)
class Sample:
    text: str
    language: Language
    words: Words
    by_kind: Mapping[str, Sequence[Mention]]

    @classmethod
    def of(cls, text: str, language: Language) -> "Sample":
        words = language.words(text)
        by_kind = defaultdict(list)
        for mention in language.meaning.mentions(words):
            by_kind[mention.kind].append(mention)
        return cls(text, language, words, dict(by_kind))

    def mentions(self, kind: str) -> Sequence[Mention]:
        return self.by_kind.get(kind, ())

    def sure(self, kind: str) -> list[Mention]:
        return [mention for mention in self.mentions(kind) if mention.sure]

    def possible(self, kind: str) -> frozenset[str]:
        return frozenset().union(*(mention.values for mention in self.mentions(kind)))

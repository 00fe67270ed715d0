"""A read-only table from words to short texts, in a fifth of the memory of a dict."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence

_ROWS_A_BLOCK = 16
_LAST_CHARACTER = chr(0x10FFFF)


class WordTable(Mapping[str, str]):
    """Sorted rows, several to a string. Each row is a line break, a word, a tab and its text."""

    def __init__(self, blocks: Sequence[str]) -> None:
        self.blocks = blocks

    @classmethod
    def of(cls, table: Mapping[str, str]) -> "WordTable":
        rows = sorted(f"\n{word}\t{text}" for word, text in table.items())
        return cls(["".join(rows[start : start + _ROWS_A_BLOCK]) for start in range(0, len(rows), _ROWS_A_BLOCK)])

    def __getitem__(self, word: str) -> str:
        key = f"\n{word}\t"
        place = bisect_right(self.blocks, key + _LAST_CHARACTER)
        _, found, rest = self.blocks[place - 1].partition(key) if place else ("", "", "")
        if not found:
            raise KeyError(word)
        return rest.partition("\n")[0]

    def __iter__(self) -> Iterator[str]:
        return (row.partition("\t")[0] for block in self.blocks for row in block.split("\n")[1:])

    def __len__(self) -> int:
        return sum(block.count("\n") for block in self.blocks)

"""Which words translate which, by IBM Model 1 (Brown et al., 1993)."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from device_app.translate.word_meanings import LIGHT

_ROUNDS = 6
_LIKELY = 0.06
_MOST_MEANINGS = 6
# The commonest words are grammar, and so is a common word with no clear translation.
_ALWAYS_LIGHT, _OFTEN_LIGHT, _CLEAR = 20, 120, 0.25


def word_meanings(pairs: Sequence[tuple[Sequence[str], Sequence[str]]]) -> dict[str, str]:
    """For each source word its likely translations, and LIGHT if it needs none."""
    sources, targets = (
        [LIGHT, *(word for word, _ in Counter(word for pair in pairs for word in pair[side]).most_common())]
        for side in (0, 1)
    )
    source_ids, target_ids = ({word: id_ for id_, word in enumerate(words)} for words in (sources, targets))
    links, sizes = [], []
    for source, target in pairs:
        # Every target word may come from any source word, or from none.
        row = np.array([0, *map(source_ids.__getitem__, source)], np.int64) * len(targets)
        links.append(np.add.outer([*map(target_ids.__getitem__, target)], row).ravel())
        sizes += [len(row)] * len(target)
    word_pairs, of_link = np.unique(np.concatenate(links), return_inverse=True)
    source_of, target_of = np.divmod(word_pairs, len(targets))
    occurrence = np.repeat(np.arange(len(sizes)), sizes)
    chances = np.ones(len(word_pairs))
    for _ in range(_ROUNDS):
        shares = chances[of_link]
        counts = np.bincount(of_link, shares / np.bincount(occurrence, shares)[occurrence])
        chances = counts / np.bincount(source_of, counts)[source_of]
    meanings: dict[str, list[str]] = {}
    for index in sorted(np.flatnonzero((chances >= _LIKELY) & (source_of > 0)), key=lambda index: -chances[index]):
        rank = source_of[index]
        is_light = rank <= _ALWAYS_LIGHT or (rank <= _OFTEN_LIGHT and chances[index] < _CLEAR)
        listed = meanings.setdefault(sources[rank], [LIGHT] if is_light else [])
        if len(listed) < _MOST_MEANINGS:
            listed.append(targets[target_of[index]])
    meanings = {word: [LIGHT] for word in sources[1 : _OFTEN_LIGHT + 1]} | meanings
    return {word: " ".join(listed) for word, listed in sorted(meanings.items())}

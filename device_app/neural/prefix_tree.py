"""The decoder's cache for one encoded input."""

from collections.abc import Sequence

import numpy as np

from device_app.neural.transformer import Floats, Memory, Tokens, Transformer, position_axis

_MOST_DEAD_ENDS = 48
_SPARE_SLOTS = 16
_HIDDEN = np.float32(-1e9)


class PrefixTree:
    """What the decoder expects after each prefix, for one encoded input.

    All prefixes lie in one flat cache, where a mask lets each token see only its own ancestors. So any set of
    sentences is scored in a single run, nothing is computed twice, and a beam never has to reorder the cache.
    """

    def __init__(self, model: Transformer, memory: Memory, token_bias: Floats) -> None:
        self._model = model
        self._fixed_inputs = {**memory, "token_bias": token_bias}
        self._past = _Past(model.empty_past)
        self._lineage: dict[Tokens, list[int]] = {(): []}
        self._log_probs: dict[Tokens, Floats] = {}

    def restarted(self, token_bias: Floats) -> "PrefixTree":
        """An empty tree for the same input."""
        return PrefixTree(self._model, self._fixed_inputs, token_bias)

    def __contains__(self, prefix: Tokens) -> bool:
        return prefix in self._log_probs

    def __getitem__(self, prefix: Tokens) -> Floats:
        """The log-probability of each token that could come next."""
        if prefix not in self._log_probs:
            self.grow([prefix])
        return self._log_probs[prefix]

    def grow(self, prefixes: Sequence[Tokens]) -> None:
        """Works out, in one run, whatever is not yet known of these prefixes and of their own prefixes."""
        new: list[Tokens] = []
        for prefix in prefixes:
            known = len(prefix)
            while prefix[:known] not in self._lineage:
                known -= 1
            for length in range(known + 1, len(prefix) + 1):
                self._lineage[prefix[:length]] = [*self._lineage[prefix[: length - 1]], len(self._lineage) - 1]
                new.append(prefix[:length])
        if not new:
            return
        positions = np.array([len(prefix) - 1 for prefix in new], np.int64)
        mask = self._past.mask([self._lineage[prefix] for prefix in new])
        log_probs, added = self._model.decode(
            [prefix[-1] for prefix in new], positions=positions, mask=mask, **self._past.parts, **self._fixed_inputs
        )
        self._past.add(added, len(new))
        self._log_probs.update(zip(new, log_probs, strict=True))

    def prune(self, prefixes: Sequence[Tokens]) -> None:
        """Forgets every other branch once they are many: a long beam would fill memory with its dead ends."""
        kept = sorted({slot for prefix in prefixes for slot in self._lineage[prefix]})
        if len(self._lineage) - len(kept) < _MOST_DEAD_ENDS:
            return
        moved = {slot: place for place, slot in enumerate(kept)}
        self._lineage = {
            prefix: [moved[slot] for slot in slots]
            for prefix, slots in self._lineage.items()
            if not slots or slots[-1] in moved
        }
        self._log_probs = {prefix: row for prefix, row in self._log_probs.items() if prefix in self._lineage}
        self._past.keep(kept)


class _Past:
    """Each layer's keys and values, a slot for each token. Spare slots at the end save copying them at every step."""

    def __init__(self, empty: Memory) -> None:
        self.parts = dict(empty)
        self._used = self._slots = 0

    def mask(self, lineages: Sequence[Sequence[int]]) -> Floats:
        """For new tokens, which will take the next slots. Until then the decoder has them after the spare ones."""
        mask = np.full((len(lineages), self._used + len(lineages)), _HIDDEN)
        for row, lineage in zip(mask, lineages, strict=True):
            row[lineage] = 0
        spare = np.full((len(lineages), self._slots - self._used), _HIDDEN)
        return np.concatenate((mask[:, : self._used], spare, mask[:, self._used :]), axis=1)

    def add(self, added: Memory, count: int) -> None:
        start, end = self._used, self._used + count
        if end > self._slots:
            self.keep(range(start), count)
        for name, part in added.items():
            self.parts[name][_slots(name, start, end)] = part
        self._used = end

    def keep(self, slots: Sequence[int], room: int = 0) -> None:
        """One part at a time, so that the past is never held twice."""
        self._used, self._slots = len(slots), len(slots) + room + _SPARE_SLOTS
        for name, old in self.parts.items():
            axis = position_axis(name)
            self.parts[name] = np.zeros((*old.shape[:axis], self._slots, *old.shape[axis + 1 :]), np.float32)
            self.parts[name][_slots(name, 0, self._used)] = old.take(np.array(slots, int), axis)


def _slots(name: str, start: int, end: int) -> tuple[slice, ...]:
    return (*[slice(None)] * position_axis(name), slice(start, end))

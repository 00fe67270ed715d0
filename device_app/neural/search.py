"""Greedy search, beam search and forced scoring, for recognizers and translators alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from device_app.neural.transformer import Floats, PrefixTree, Tokens

Draft = Callable[[Tokens], Tokens]
"""Guesses how a sentence goes on. A right guess saves a decoder run for each token; a wrong one changes nothing."""

_LOOP_REPEATS = 4
_LOOP_MIN_TOKENS = 24
_LOOP_MAX_PERIOD = 24


@dataclass(frozen=True)
class Scored:
    tokens: Tokens
    log_probs: tuple[float, ...]
    """One for each token, and one for the end if it was reached."""

    @property
    def total(self) -> float:
        return sum(self.log_probs)

    @property
    def mean(self) -> float:
        return self.total / max(len(self.log_probs), 1)

    @property
    def ended(self) -> bool:
        """False for output that looped or ran past its limit."""
        return len(self.log_probs) > len(self.tokens)

    def then(self, token: int, log_prob: float, end: int) -> "Scored":
        return Scored(self.tokens if token == end else (*self.tokens, token), (*self.log_probs, log_prob))


@dataclass(frozen=True)
class Search:
    tree: PrefixTree
    prompt: Tokens
    end: int
    max_tokens: int

    def greedy(self, draft: Draft | None = None) -> Scored:
        best = Scored((), ())
        while not self._is_over(best):
            prefix = self.prompt + best.tokens
            if draft and prefix not in self.tree:
                self.tree.grow([prefix + draft(best.tokens)[: self.max_tokens - len(best.tokens)]])
            log_probs = self._next(best)
            token = int(log_probs.argmax())
            best = best.then(token, float(log_probs[token]), self.end)
        return best

    def beam(self, width: int) -> list[Scored]:
        """Up to `width` sentences, best first by mean log-probability."""
        live, finished = [Scored((), ())], []
        while live and len(finished) < width:
            self.tree.grow([self.prompt + beam.tokens for beam in live])
            longer = [
                beam.then(int(token), float(log_probs[token]), self.end)
                for beam in live
                for log_probs in [self._next(beam)]
                for token in np.argpartition(log_probs, -width)[-width:]
            ]
            longer.sort(key=lambda beam: -beam.total)
            finished += [beam for beam in longer[:width] if self._is_over(beam)]
            live = [beam for beam in longer if not self._is_over(beam)][:width]
        return sorted(finished, key=lambda beam: (not beam.ended, -beam.mean))[:width]

    def force(self, sentences: Sequence[Tokens]) -> list[Scored]:
        """Scores whole sentences, their end included, in one decoder run."""
        self.tree.grow([self.prompt + sentence for sentence in sentences])
        return [
            Scored(
                sentence,
                tuple(
                    float(self.tree[self.prompt + sentence[:index]][token])
                    for index, token in enumerate((*sentence, self.end))
                ),
            )
            for sentence in sentences
        ]

    def _next(self, beam: Scored) -> Floats:
        log_probs = self.tree[self.prompt + beam.tokens]
        if not beam.tokens:
            # The empty sentence would otherwise beat every uncertain one.
            log_probs = log_probs.copy()
            log_probs[self.end] = -np.inf
        return log_probs

    def _is_over(self, beam: Scored) -> bool:
        return beam.ended or len(beam.tokens) >= self.max_tokens or _loops(beam.tokens)


def _loops(tokens: Tokens) -> bool:
    for period in range(1, min(_LOOP_MAX_PERIOD, len(tokens) // _LOOP_REPEATS) + 1):
        span = max(period * _LOOP_REPEATS, _LOOP_MIN_TOKENS)
        if span <= len(tokens) and tokens[-span:-period] == tokens[period - span :]:
            return True
    return False

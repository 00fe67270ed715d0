"""Greedy search, beam search and forced scoring, for recognizers and translators alike."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from device_app.neural.prefix_tree import PrefixTree
from device_app.neural.transformer import Floats, Tokens

_LOOP_REPEATS = 4
_LOOP_MIN_TOKENS = 24
_LOOP_MAX_PERIOD = 24
_HOPELESS = 9.0
# Most rivals fall behind within a few tokens, and each token takes a row as long as the vocabulary.
_FORCED_A_RUN = 64


class Guide(Protocol):
    """Outside knowledge, such as a word model, that steers a beam."""

    def start(self) -> Any: ...

    def step(self, state: Any, token: int) -> tuple[Any, float]:
        """The state after the token, and what to add to the score."""


@dataclass(frozen=True)
class Scored:
    tokens: Tokens
    log_probs: tuple[float, ...]
    """One for each token, and one for the end if it was reached."""
    bonus: float = 0.0
    """What a guide has added."""

    @property
    def rank(self) -> float:
        return self.total + self.bonus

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

    def then(self, token: int, log_prob: float, end: int, bonus: float = 0.0) -> "Scored":
        tokens = self.tokens if token == end else (*self.tokens, token)
        return Scored(tokens, (*self.log_probs, log_prob), self.bonus + bonus)


@dataclass(frozen=True)
class Search:
    tree: PrefixTree
    prompt: Tokens
    end: int
    max_tokens: int

    def greedy(self) -> Scored:
        best = Scored((), ())
        while not self._is_over(best):
            log_probs = self._next(best)
            token = int(log_probs.argmax())
            best = best.then(token, float(log_probs[token]), self.end)
        return best

    def beam(self, width: int, guide: Guide | None = None, spread: float = math.inf) -> list[Scored]:
        """Up to `width` sentences, best first. One that falls `spread` behind the best is given up, to save time."""
        live: list[tuple[Scored, Any]] = [(Scored((), ()), guide.start() if guide else None)]
        finished: list[Scored] = []
        while live:
            prefixes = [self.prompt + beam.tokens for beam, _ in live]
            self.tree.grow(prefixes)
            self.tree.prune(prefixes)
            longer = [step for beam, state in live for step in self._steps(beam, state, width + 2, guide)]
            longer.sort(key=lambda step: -step[0].rank)
            finished += [beam for beam, _ in longer[:width] if self._is_over(beam)]
            finished.sort(key=lambda beam: (not beam.ended, -beam.rank))
            ended = [beam.rank for beam in finished if beam.ended]
            floor = max([longer[0][0].rank, *ended[:1]]) - spread
            if len(finished) >= width:
                floor = max(floor, finished[width - 1].rank)
            live = [step for step in longer if step[0].rank > floor and not self._is_over(step[0])][:width]
        return finished[:width]

    def _steps(self, beam: Scored, state: Any, count: int, guide: Guide | None) -> Iterator[tuple[Scored, Any]]:
        log_probs = self._next(beam)
        count = min(count, len(log_probs))
        tokens = np.argpartition(log_probs, -count)[-count:]
        for token in tokens[log_probs[tokens] > log_probs[tokens].max() - _HOPELESS].tolist():
            after, bonus = guide.step(state, token) if guide else (None, 0.0)
            yield beam.then(token, float(log_probs[token]), self.end, bonus), after

    def force(self, sentences: Sequence[Tokens], floor: float = -math.inf) -> list[Scored]:
        """Scores whole sentences, their end included, many tokens in each decoder run.

        One whose start has fallen below `floor` is scored no further: its total is an upper bound.
        """
        scores = [*map(self._known_part, sentences)]
        while hopeful := [scored for scored in scores if not scored.ended and scored.total > floor]:
            reach = max(_FORCED_A_RUN // len(hopeful), 1)
            self.tree.grow([self.prompt + scored.tokens[: len(scored.log_probs) + reach] for scored in hopeful])
            scores = [*map(self._known_part, sentences)]
        return scores

    def sift(self, sentences: Sequence[Tokens], count: int, floor: float = -math.inf) -> list[Tokens]:
        """The `count` that start likeliest. Each run follows half as many different starts, twice as far."""
        kept, depth = list(dict.fromkeys(sentences)), 0
        while len(kept) > count:
            self.tree.grow([self.prompt + sentence[:depth] for sentence in kept])
            starts = {sentence: sum(self._known_part(sentence).log_probs[: depth + 1]) for sentence in kept}
            kept = sorted((each for each in kept if starts[each] > floor), key=starts.__getitem__, reverse=True)
            depth = 2 * depth + 1
            branches = list(dict.fromkeys(sentence[:depth] for sentence in kept))
            afforded = set(branches[: max(2 * _FORCED_A_RUN // (depth + 1), count)])
            kept = [sentence for sentence in kept if sentence[:depth] in afforded]
        return kept

    def second_choices(self, chosen: Scored, spread: float) -> list[Tokens]:
        """The sentence with one token swapped for another that came within `spread` of it. It costs no decoder run."""
        return [
            (*chosen.tokens[:index], other, *chosen.tokens[index + 1 :])
            for index, (token, log_prob) in enumerate(zip(chosen.tokens, chosen.log_probs, strict=False))
            if log_prob < math.log1p(-math.exp(-spread - 1))
            for log_probs in [self.tree[self.prompt + chosen.tokens[:index]]]
            for other in sorted(
                np.flatnonzero(log_probs > log_prob - spread).tolist(), key=lambda other: -log_probs[other]
            )[:3]
            if other not in (token, self.end)
        ]

    def _known_part(self, sentence: Tokens) -> Scored:
        log_probs = []
        for index, token in enumerate((*sentence, self.end)):
            if (prefix := self.prompt + sentence[:index]) not in self.tree:
                break
            log_probs.append(float(self.tree[prefix][token]))
        return Scored(sentence, tuple(log_probs))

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

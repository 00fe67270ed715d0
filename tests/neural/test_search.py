import itertools
import random

import numpy as np
import pytest

from device_app.backends import load_recognizer
from device_app.neural.search import Search
from tests.rigs.speech import said

END = 0


class Table:
    """A decoder whose expectations are seeded by the prefix, small enough to search exhaustively."""

    def __init__(self, seed, favourite=None):
        self.seed, self.favourite = seed, favourite

    def grow(self, prefixes):
        pass

    prune = grow

    def __contains__(self, prefix):
        return True

    def __getitem__(self, prefix):
        logits = np.random.default_rng([self.seed, *prefix]).normal(size=4)
        logits[END] += 40 * (len(prefix) > 3 and self.favourite is None)
        if self.favourite:
            logits[self.favourite] += 40
        return logits - np.logaddexp.reduce(logits)


@pytest.mark.parametrize("seed", range(20))
def test_a_wide_beam_finds_the_best_sentence(seed):
    search = Search(Table(seed), (9,), END, 10)
    every = [tokens for length in (1, 2, 3) for tokens in itertools.product((1, 2, 3), repeat=length)]
    best = max(search.force(every), key=lambda scored: scored.total)
    assert search.beam(40)[0] == best
    assert search.beam(1)[0] == search.greedy()


class GrowingTable(Table):
    def __init__(self, seed):
        super().__init__(seed)
        self.known, self.runs = set(), []

    def grow(self, prefixes):
        new = {prefix[:length] for prefix in prefixes for length in range(1, len(prefix) + 1)} - self.known
        self.known |= new
        self.runs.append(len(new))

    def __contains__(self, prefix):
        return prefix in self.known


@pytest.mark.parametrize("seed", range(10))
def test_forced_scoring_gives_up_only_on_what_is_below_the_floor(seed):
    pick = random.Random(seed)
    sentences = [tuple(pick.choices((1, 2, 3), k=pick.randrange(1, 30))) for _ in range(12)]
    whole = Search(Table(seed), (9,), END, 40).force(sentences)
    floor, table = sorted(scored.total for scored in whole)[8], GrowingTable(seed)
    for exact, scored in zip(whole, Search(table, (9,), END, 40).force(sentences, floor), strict=True):
        assert scored == exact if exact.total > floor else exact.total <= scored.total <= floor
    assert max(table.runs) < 80
    assert sum(table.runs) < sum(map(len, sentences))


@pytest.mark.parametrize("seed", range(10))
def test_sifting_finds_what_was_said_among_hundreds_at_a_fraction_of_the_cost(seed):
    pick = random.Random(seed)
    *sentences, spoken = (tuple(pick.choices((1, 2, 3), k=20)) for _ in range(200))

    class Listening(GrowingTable):
        def __getitem__(self, prefix):
            return np.log(np.where(np.arange(4) == (*spoken, END)[len(prefix) - 1], 0.7, 0.1))

    table = Listening(seed)
    kept = Search(table, (9,), END, 40).sift([*sentences, spoken], 8)
    assert spoken in kept and len(kept) == 8
    assert sum(table.runs) < 300


def test_a_loop_is_cut_off_and_marked():
    search = Search(Table(0, favourite=2), (9,), END, 400)
    for scored in search.greedy(), search.beam(2)[0]:
        assert not scored.ended or scored.total < -30
        assert len(scored.tokens) < 40


def test_company_changes_no_score(pack):
    recognizer = load_recognizer(pack.english.recognizer)
    samples = said("Please show me your left hand.")
    alone = recognizer.search(samples).greedy()
    pick = random.Random(0)
    others = [alone.tokens[: pick.randrange(6)] + tuple(pick.sample(range(300, 9000), 4)) for _ in range(8)]
    together = recognizer.search(samples).force([*others, alone.tokens])[-1]
    assert together.log_probs == pytest.approx(alone.log_probs, abs=0.05)


def test_pruning_the_cache_changes_no_result(pack, monkeypatch):
    recognizer = load_recognizer(pack.english.recognizer)
    samples = said("Please show me your left hand.")
    whole = recognizer.search(samples).beam(3)
    monkeypatch.setattr("device_app.neural.prefix_tree._MOST_DEAD_ENDS", 2)
    search = recognizer.search(samples)
    pruned = search.beam(3)
    assert [scored.tokens for scored in pruned] == [scored.tokens for scored in whole]
    assert search.force([whole[0].tokens])[0].total == pytest.approx(whole[0].total, abs=0.1)

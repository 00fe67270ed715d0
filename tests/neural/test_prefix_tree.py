import random

import numpy as np
import pytest

from device_app.neural.prefix_tree import PrefixTree

LONGEST = 40


class Echo:
    """A decoder that answers with the tokens that it can see, each at its position: once by keys, once by values."""

    def __init__(self):
        self.empty_past = {"past_keys_0": np.zeros((1, LONGEST, 0)), "past_values_0": np.zeros((1, 0, LONGEST))}

    def decode(self, tokens, positions, mask, past_keys_0, past_values_0, token_bias):
        new = np.eye(LONGEST)[positions] * np.array(tokens)[:, None]
        seen = [np.exp(mask) @ np.concatenate([past, new]) for past in (past_keys_0[0].T, past_values_0[0])]
        return np.stack(seen, axis=1), {"past_keys_0": new.T[None], "past_values_0": new[None]}


@pytest.mark.parametrize("seed", range(10))
def test_each_token_sees_exactly_its_ancestors_however_the_tree_is_grown_and_pruned(seed):
    pick, tree, prefixes = random.Random(seed), PrefixTree(Echo(), {}, None), [(9,)]
    for _ in range(60):
        starts = [prefix[: pick.randint(1, 30)] for prefix in pick.choices(prefixes, k=pick.randint(1, 6))]
        prefixes = [(*start, *pick.choices(range(1, 5), k=pick.randint(0, 9))) for start in starts]
        tree.grow(prefixes)
        if pick.random() < 0.5:
            tree.prune(prefixes)
        for prefix in prefixes:
            assert tree[prefix].tolist() == [[*prefix, *[0] * (LONGEST - len(prefix))]] * 2

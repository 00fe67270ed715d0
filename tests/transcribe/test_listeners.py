import random

import pytest

from device_app.hear.gate import LONGEST_S
from device_app.transcribe.listeners import in_order


@pytest.mark.parametrize("threads", [1, 2, 4])
def test_results_keep_their_order_and_little_more_than_one_long_stretch_for_two_listeners_is_held(threads):
    pick = random.Random(threads)
    lengths_s = [pick.uniform(0.2, LONGEST_S) for _ in range(300)]
    begun, finished = [], []

    def work(length_s):
        begun.append(length_s)
        return -length_s, sum(set(begun) - set(finished))

    for length_s, (result, held_s) in in_order(work, lengths_s, threads, float):
        assert result == -length_s
        assert held_s < max(LONGEST_S, threads * 0.6 * LONGEST_S) + 1e-6
        finished.append(length_s)
    assert finished == lengths_s

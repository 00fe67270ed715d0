import random
import threading
import time

import pytest

from device_app.hear.gate import LONGEST_S
from device_app.transcribe.listeners import in_order


@pytest.mark.parametrize("threads", [1, 2, 4])
def test_results_keep_their_order_and_little_more_than_one_long_stretch_for_two_listeners_is_heard(threads):
    pick = random.Random(threads)
    lengths_s = [pick.uniform(0.2, LONGEST_S) for _ in range(300)]
    begun, being_heard, finished = [], [], []

    def work(length_s):
        begun.append(length_s)
        being_heard.append(length_s)
        time.sleep(0.001)
        at_once_s = sum(being_heard.copy())
        being_heard.remove(length_s)
        return -length_s, at_once_s

    for length_s, (result, at_once_s) in in_order(work, lengths_s, threads, float):
        assert result == -length_s
        assert at_once_s < max(LONGEST_S, threads * 0.6 * LONGEST_S) + 1e-6
        assert len(begun) - len(finished) <= threads + 1
        finished.append(length_s)
    assert finished == lengths_s


def test_the_next_long_stretch_is_heard_while_the_last_is_translated():
    begun = [threading.Event(), threading.Event()]
    results = in_order(lambda number: begun[number].set(), range(2), 2, lambda _: LONGEST_S)
    assert next(results) == (0, None)
    assert begun[1].wait(10)

"""Hears several stretches at once. A decoder's steps are too small to share among cores, but stretches are not."""

import contextlib
import copy
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from device_app.audio import Samples
from device_app.hear.recognizer import Recognizer, hear
from device_app.neural.session import thread_count
from device_app.turn import Hearing

Item = TypeVar("Item")
Result = TypeVar("Result")

_SECONDS_A_LISTENER = 6.5
_THREADS = "DRAGOMAN_THREADS"
# After each step a decoder waits for Python's lock, by default for 5 ms: longer than the step took.
_SWITCH_INTERVAL_S = 0.0002


@contextlib.contextmanager
def a_core_each() -> Iterator[int]:
    """Gives the number of listeners to use. The models that are first loaded inside it run on one thread each."""
    cores, chosen, interval_s = thread_count(), os.environ.get(_THREADS, ""), sys.getswitchinterval()
    os.environ[_THREADS] = "1"
    sys.setswitchinterval(_SWITCH_INTERVAL_S)
    try:
        yield cores
    finally:
        os.environ[_THREADS] = chosen
        sys.setswitchinterval(interval_s)


def hear_apart(recognizer: Recognizer, samples: Samples) -> Hearing:
    """A copy of a recognizer shares its model, and once cancelled has a stretch of its own."""
    own = copy.copy(recognizer)
    own.cancel()
    return hear(own, samples)


def in_order(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int, seconds: Callable[[Item], float]
) -> Iterator[tuple[Item, Result]]:
    """Unlike an executor's `map`, it takes only one item more than it is working on.

    Memory goes with an item's seconds, so fewer long ones run at once. In an hour the longest are bound to meet.
    """
    waiting: deque[tuple[Item, Future[Result]]] = deque()
    done: deque[tuple[Item, Result]] = deque()

    def oldest() -> tuple[Item, Result]:
        item, future = waiting.popleft()
        return item, future.result()

    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            room_s = threads * _SECONDS_A_LISTENER - seconds(item)
            while waiting and sum(seconds(held) for held, _ in waiting) > room_s:
                done.append(oldest())
            # Begun before those are given out, or no listener would be working while they are translated.
            waiting.append((item, pool.submit(work, item)))
            while done:
                yield done.popleft()
            if len(waiting) > threads:
                yield oldest()
        while waiting:
            yield oldest()

"""Each contender runs in a process of its own, where no other's threads, allocator settings or memory can touch it."""

import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

Result = TypeVar("Result")


def own_process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def in_own_process(function: Callable[..., Result], *arguments: Any) -> Result:
    with own_process() as process:
        return process.submit(function, *arguments).result()

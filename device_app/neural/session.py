"""onnxruntime sessions that share one pool of threads."""

import functools
import os
from pathlib import Path

import onnxruntime as ort

from device_app.errors import InputError, PackError

_MAX_THREADS = 4


def thread_count() -> int:
    chosen = os.environ.get("DRAGOMAN_THREADS")
    if chosen and not (chosen.isdecimal() and int(chosen) > 0):
        raise InputError(f"DRAGOMAN_THREADS is '{chosen}': set it to a number of threads, such as 2.")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return int(chosen) if chosen else min(cores, _MAX_THREADS)


@functools.cache
def _start_thread_pool() -> None:
    # With a pool for each model, one model's idle threads spin while the next one works.
    ort.set_default_logger_severity(4)
    ort.set_global_thread_pool_sizes(thread_count(), 1)


def open_session(path: Path) -> ort.InferenceSession:
    _start_thread_pool()
    options = ort.SessionOptions()
    options.use_per_session_threads = False
    # An arena keeps the peak of the longest turn for good, once for each model.
    options.enable_cpu_mem_arena = False
    options.enable_mem_pattern = False
    try:
        return ort.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise PackError(f"The model {path} is missing or damaged: run `dragoman setup` again.") from error

"""onnxruntime sessions that share one pool of threads."""

import ctypes
import functools
import os
import platform
from pathlib import Path

import onnxruntime as ort

from device_app.errors import InputError, PackError

_MAX_THREADS = 4
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_OWN_MAPPING_BYTES, _KEPT_FREE_BYTES = 1_500_000, 32_000_000


def thread_count() -> int:
    chosen = os.environ.get("DRAGOMAN_THREADS")
    if chosen and not (chosen.isdecimal() and int(chosen) > 0):
        raise InputError(f"DRAGOMAN_THREADS is '{chosen}': set it to a number of threads, such as 2.")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return int(chosen) if chosen else min(cores, _MAX_THREADS)


@functools.cache
def _prepare_process() -> None:
    # With a pool for each model, one model's idle threads spin while the next one works.
    ort.set_default_logger_severity(4)
    ort.set_global_thread_pool_sizes(thread_count(), 1)
    if platform.libc_ver()[0] == "glibc":
        # Left to itself, glibc learns to keep even the largest tensors in its heap, which a long turn then doubles.
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, _OWN_MAPPING_BYTES)
        ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, _KEPT_FREE_BYTES)


def open_session(path: Path) -> ort.InferenceSession:
    _prepare_process()
    options = ort.SessionOptions()
    options.use_per_session_threads = False
    # An arena keeps the peak of the longest turn for good, once for each model.
    options.enable_cpu_mem_arena = False
    options.enable_mem_pattern = False
    try:
        return ort.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise PackError(f"The model {path} is missing or damaged: run `dragoman setup` again.") from error

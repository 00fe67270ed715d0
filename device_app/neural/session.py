"""onnxruntime sessions that share their working memory, and whose threads rest when they do."""

import functools
import os
import threading
from pathlib import Path

import onnxruntime as ort

from device_app.errors import InputError, PackError
from device_app.memory import tune_allocator

_PROVIDERS = ["CPUExecutionProvider"]
_MAX_THREADS = 4
# One region, of which only the part in use is resident. A tensor of its own mapping pays a page fault for each 4 kB,
# and one in the heap leaves a hole that small objects then split.
_ARENA = {"initial_chunk_size_bytes": 128 << 20, "max_dead_bytes_per_chunk": 4096}
_preparing = threading.Lock()


def thread_count() -> int:
    chosen = os.environ.get("DRAGOMAN_THREADS")
    if chosen and not (chosen.isdecimal() and int(chosen) > 0):
        raise InputError(f"DRAGOMAN_THREADS is '{chosen}': set it to a number of threads, such as 2.")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return int(chosen) if chosen else min(cores, _MAX_THREADS)


@functools.cache
def _prepare_process() -> None:
    """Not on import: a benchmark's rival imports this too, and must keep the allocator that it was built for."""
    ort.set_default_logger_severity(4)
    place = ort.OrtMemoryInfo("Cpu", ort.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, ort.OrtMemType.DEFAULT)
    ort.create_and_register_allocator(place, ort.OrtArenaCfg(_ARENA))
    tune_allocator()


def open_session(path: Path, threads: int | None = None) -> ort.InferenceSession:
    options = _options()
    options.intra_op_num_threads = threads or thread_count()
    # In the order written, a layer's tensors are freed before the next layer's are made.
    options.execution_order = ort.ExecutionOrder.PRIORITY_BASED
    try:
        return ort.InferenceSession(path, options, providers=_PROVIDERS)
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise PackError(f"The model {path} is missing or damaged: run `dragoman setup` again.") from error


def save_simplified(model: bytes, path: Path) -> None:
    """With its constants folded. Nothing is done that suits only this processor, since a bundle travels."""
    options = _options()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(path)
    ort.InferenceSession(model, options, providers=_PROVIDERS)


def _options() -> ort.SessionOptions:
    with _preparing:
        _prepare_process()
    options = ort.SessionOptions()
    # Idle threads would spin for tens of milliseconds, which takes a core from the next model and drains a battery.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # An arena of its own would keep its peak once for each model, and weights in any arena would never be given back.
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.add_session_config_entry("session.use_device_allocator_for_initializers", "1")
    options.enable_mem_pattern = False
    return options

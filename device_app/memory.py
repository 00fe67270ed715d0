"""This process's memory: how much it has taken, and giving back what it has freed. Elsewhere than Linux, no-ops."""

import contextlib
import ctypes
import functools
import os
import re
from pathlib import Path

_STATUS = Path("/proc/self/status")
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_OWN_MAPPING_BYTES, _KEPT_FREE_BYTES = 400_000, 32_000_000


@functools.cache
def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if "CS_GNU_LIBC_VERSION" in getattr(os, "confstr_names", ()) else None


def tune_allocator() -> None:
    if glibc := _glibc():
        # Left to itself, it learns to keep even the largest arrays in its heap, where they leave holes.
        glibc.mallopt(_M_MMAP_THRESHOLD, _OWN_MAPPING_BYTES)
        glibc.mallopt(_M_TRIM_THRESHOLD, _KEPT_FREE_BYTES)
        # Otherwise each thread has a heap of its own, and cannot use what another has freed.
        glibc.mallopt(_M_ARENA_MAX, 1)


def release_free_memory() -> None:
    """Also the holes between what is still in use. It takes a few milliseconds."""
    if glibc := _glibc():
        glibc.malloc_trim(0)


def peak_memory_mb() -> int:
    """Resident. Unlike `getrusage`, it inherits nothing from the parent process."""
    found = re.search(r"VmHWM:\s*(\d+) kB", _STATUS.read_text()) if _STATUS.exists() else None
    return int(found[1]) * 1024 // 1_000_000 if found else 0


def reset_peak_memory() -> None:
    with contextlib.suppress(OSError):
        _STATUS.with_name("clear_refs").write_text("5")

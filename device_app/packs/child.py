"""Runs one function in a process of its own.

A native library can crash on an old processor or a damaged file, conversion needs memory that should go back
afterwards, and a model's memory can be measured only alone. Arguments and results travel as JSON.
"""

import contextlib
import importlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import typing
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from device_app.errors import DragomanError
from device_app.packs.download import UnavailableError
from device_app.packs.files import MEGABYTE, disk_full, is_disk_full

Job = TypeVar("Job")
Result = TypeVar("Result")

TIME_LIMIT_S = 2 * 3600
_SIGNALS = {
    "SIGILL": "it needs a newer processor",
    "SIGKILL": "it was killed, probably for lack of memory",
}


class _Answer(msgspec.Struct):
    value: Any = None
    failure: str | None = None
    disk_full: bool = False


def run_in_child(function: Callable[[Job], Result], job: Job, disk: Path, limit_s: float = TIME_LIMIT_S) -> Result:
    """Any failure becomes an UnavailableError, unless the disk that holds `disk` is full."""
    command = [sys.executable, "-P", "-m", __name__, function.__module__, function.__name__]
    with (
        tempfile.TemporaryFile(dir=disk) as output,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=output, stderr=subprocess.DEVNULL) as process,
    ):
        assert process.stdin is not None
        try:
            process.stdin.write(msgspec.json.encode(job, enc_hook=os.fspath) + b"\n")
            process.stdin.flush()
            status = process.wait(limit_s)
        except subprocess.TimeoutExpired as error:
            raise UnavailableError(f"it did not finish in {limit_s:g} s") from error
        finally:
            process.kill()
        output.seek(0)
        answer = _Answer(failure=_crash(status)) if status else msgspec.json.decode(output.read(), type=_Answer)
    if answer.failure is None:
        return typing.cast(Result, answer.value)
    # Native writers report a full disk in words of their own.
    if answer.disk_full or shutil.disk_usage(disk).free < MEGABYTE:
        raise disk_full()
    raise UnavailableError(answer.failure.rstrip("."))


def _crash(status: int) -> str:
    name = next((number.name for number in signal.Signals if number == -status), f"status {status}")
    return _SIGNALS.get(name, f"it crashed ({name})")


def _end_with_parent() -> None:
    while os.read(0, 1):
        pass
    os._exit(1)


def _give_way() -> None:
    """A conversation may be going on: it gets the processor first, and is not the one killed if memory runs out."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            os.nice(5)
            Path("/proc/self/oom_score_adj").write_text("1000")


def _serve(module: str, name: str) -> None:
    # Libraries print; only the answer may reach the parent.
    answer_file = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    _give_way()
    request = sys.stdin.buffer.readline()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        function = getattr(importlib.import_module(module), name)
        job_type = next(iter(typing.get_type_hints(function).values()))
        answer = _Answer(function(msgspec.json.decode(request, type=job_type, dec_hook=lambda kind, raw: kind(raw))))
    except BaseException as error:  # a Rust panic is no Exception
        failure = str(error) if isinstance(error, DragomanError) else f"{type(error).__name__}: {error}"
        answer = _Answer(failure=failure, disk_full=is_disk_full(error))
    with answer_file:
        answer_file.write(msgspec.json.encode(answer))
    # A library's clean-up is slow at best, and has nothing left to save.
    os._exit(0)


if __name__ == "__main__":
    _serve(*sys.argv[1:])

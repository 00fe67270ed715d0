import errno
import os
import resource
import signal
import threading
from pathlib import Path

import pytest

from device_app.packs.child import run_in_child
from device_app.packs.download import UnavailableError


def misbehave(how: str) -> str:
    print("chatter", flush=True)
    if how.startswith("SIG"):
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        os.kill(os.getpid(), signal.Signals[how])
    elif how == "hang":
        threading.Event().wait()
    elif how == "full":
        Path("/dev/full").write_text("x")
    return how


@pytest.fixture(autouse=True)
def importable(monkeypatch, request):
    monkeypatch.setenv("PYTHONPATH", str(request.config.rootpath))


def test_a_librarys_chatter_does_not_spoil_the_answer(tmp_path):
    assert run_in_child(misbehave, "سلام", tmp_path) == "سلام"


@pytest.mark.parametrize(("how", "message"), [("SIGILL", "newer processor"), ("SIGSEGV", r"crashed \(SIGSEGV\)")])
def test_a_crash_costs_only_that_model(tmp_path, how, message):
    with pytest.raises(UnavailableError, match=message):
        run_in_child(misbehave, how, tmp_path)


def test_a_hang_is_ended(tmp_path):
    with pytest.raises(UnavailableError, match="did not finish"):
        run_in_child(misbehave, "hang", tmp_path, limit_s=0.2)


def test_a_full_disk_is_not_blamed_on_the_model(tmp_path):
    with pytest.raises(OSError, match="full") as raised:
        run_in_child(misbehave, "full", tmp_path)
    assert raised.value.errno == errno.ENOSPC

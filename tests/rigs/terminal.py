"""A command running in a pseudo-terminal. A failure beside it shows what was on its screen."""

import contextlib
import os
import pty
import re
import subprocess
import sys
import termios
import threading
from pathlib import Path

from tests.rigs.waiting import wait_until

DRAGOMAN = Path(sys.executable).with_name("dragoman")
_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


class Terminal:
    def __init__(self, *arguments):
        self._master, self.device = pty.openpty()
        termios.tcsetwinsize(self.device, (30, 100))
        self.output = b""
        self._read_to = 0
        environment = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES")}
        files = dict.fromkeys(("stdin", "stdout", "stderr"), self.device)
        self.process = subprocess.Popen([DRAGOMAN, *arguments], env=environment | {"TERM": "xterm"}, **files)
        threading.Thread(target=self._read, daemon=True).start()

    def type(self, keys):
        self._read_to = len(self.output)
        os.write(self._master, keys.encode())

    def shows(self, pattern):
        """Waits for it to be drawn after the last keys."""

        def found():
            running = self.process.poll() is None
            text = _ESCAPES.sub("", self.output[self._read_to :].decode(errors="ignore"))
            match = re.search(pattern, text)
            assert match or running, text[-3000:]
            return match

        return wait_until(found, 90)

    def __enter__(self):
        return self

    def __exit__(self, _kind, error, _traceback):
        if error:
            screen = _ESCAPES.sub("", self.output[-6000:].decode(errors="ignore"))
            error.add_note("\n".join(line.rstrip() for line in screen.splitlines() if line.strip()))
        self.process.kill()
        self.process.wait()
        os.close(self.device)
        os.close(self._master)

    def _read(self):
        with contextlib.suppress(OSError):
            while data := os.read(self._master, 65536):
                self.output += data

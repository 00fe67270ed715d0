"""No command but `setup` even attempts a connection, and none writes a file that the user did not ask for."""

import contextlib
import os
import pty
import re
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import numpy as np
import pytest

from device_app.audio_files import write_wav
from device_app.cli import COMMANDS
from device_app.speak.voice import load_voice, say
from tests.rigs.file_server import serving
from tests.rigs.serial_port import SerialPort
from tests.rigs.tiny_pack import TinyPack, translator
from tests.rigs.waiting import wait_until

SENTENCE = "Where does it hurt?"
PATIENCE_S = 120
CALLS = "connect,sendto,sendmsg,sendmmsg,?open,openat,?creat"
# Add each new command here, or give it a test of its own below.
RUNS = {
    "translate": ["translate", "en-fa", "--from", "en", "{speech}", "--out", "{asked}"],
    "transcribe": ["transcribe", "en-fa", "--from", "en", "{speech}", "--out", "{asked}/speech.srt"],
    "demo": ["demo", "--out", "{asked}"],
    "doctor": ["doctor", "--only", "hardware"],
    "bundle": ["bundle", "en-fa", "{asked}"],
    "phrases": ["phrases", "search", "en-fa", "hurt"],
    "record": ["record", "list"],
}
KIOSK = """layout = "one-button"
confirmation = "flow"
[buttons.operator]
driver = "serial"
device = "{port}"
line = "data"
"""


class Watched:
    """Runs `dragoman` under strace, where there is no network, as a user with an empty home folder."""

    def __init__(self, folder):
        self.folder, self.asked, self._log = folder, folder / "asked", folder / "calls"
        self.asked.mkdir()
        (folder / "user").mkdir()

    @contextlib.contextmanager
    def start(self, arguments, **streams):
        strace = ["strace", "--follow-forks", "--seccomp-bpf", f"--trace={CALLS}", "--output", self._log]
        command = ["unshare", "--map-root-user", "--net", *strace, Path(sys.executable).with_name("dragoman")]
        # The program must switch telemetry off by itself; importing it has done so for this process.
        environment = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_"))}
        environment |= {"HOME": str(self.folder / "user"), "PYTHONDONTWRITEBYTECODE": "1", "TERM": "xterm"}
        options = {"cwd": self.folder / "user", "env": environment, "start_new_session": True}
        with subprocess.Popen([*command, *arguments], **options, **streams) as process:
            try:
                yield process
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)

    def run(self, arguments):
        with self.start(arguments, stdin=subprocess.DEVNULL) as process:
            return process.wait()

    def connections(self):
        return re.findall(r".*AF_INET.*", self._log.read_text())

    def written(self):
        """Every named file that was opened for writing, even if it was deleted afterwards."""
        opened = re.findall(r'(?:open|creat)\w*\((?:\w+, )?"(.*?)", (.*)', self._log.read_text())
        assert opened
        paths = {path for path, flags in opened if re.search("O_WRONLY|O_RDWR|^0", flags) and "O_TMPFILE" not in flags}
        # Python finds the temporary folder by writing four fixed bytes to a file with such a name.
        paths = {path for path in paths if not re.fullmatch(rf"{tempfile.gettempdir()}/\w{{8}}", path)}
        sound_server = os.path.dirname(os.environ.get("PULSE_COOKIE", "/dev/"))  # noqa: PTH120
        return {path for path in paths if not path.startswith(("/dev/", "/proc/", str(self.asked), sound_server))}

    def check(self):
        assert (self.connections(), self.written()) == ([], set())


@pytest.fixture
def watched(tmp_path):
    return Watched(tmp_path)


@pytest.fixture(scope="module")
def speech(pack):
    return say(load_voice(pack.english.voice), SENTENCE)


def follow(descriptor):
    """Gives a buffer that fills with what a process prints."""
    output = bytearray()

    def read():
        with contextlib.suppress(OSError):
            while chunk := os.read(descriptor, 4096):
                output.extend(chunk)

    threading.Thread(target=read, daemon=True).start()
    return output


def test_every_command_is_watched():
    assert {*RUNS, "setup", "talk", "kiosk"} == set(COMMANDS)


def test_the_watch_does_see_setup(watched, tmp_path, monkeypatch):
    monkeypatch.setenv("DRAGOMAN_HOME", str(tmp_path / "home"))
    source = TinyPack(tmp_path / "source")
    with serving() as server:
        source.offer(from_english=[translator("hosted", files=[{"url": f"{server.url}/model.bin"}])])
        assert watched.run(source.command) == 0
    assert any(f"htons({server.server_port})" in call for call in watched.connections())
    assert any(path.endswith("pack.json") for path in watched.written())
    # The models' part of `doctor`, on a pack that takes no time to check.
    assert watched.run(["doctor", "--only", "models"]) == 0
    watched.check()


@pytest.mark.parametrize("name", RUNS)
def test_a_command(name, watched, speech, sound_card):
    write_wav(watched.folder / "speech.wav", speech)
    status = watched.run(
        [word.format(speech=watched.folder / "speech.wav", asked=watched.asked) for word in RUNS[name]]
    )
    # The virtual microphone is silent, which `doctor` may hold against it.
    assert status == 0 or name == "doctor"
    watched.check()
    for path in watched.asked.glob("*.dragoman"):
        path.unlink()


def test_talk(watched, pack, sound_card):
    keys, terminal = pty.openpty()
    screen = follow(keys)
    with watched.start(["talk", "en-fa"], stdin=terminal, stdout=terminal, stderr=terminal) as process:
        os.close(terminal)
        wait_until(lambda: b"Speaking" in screen or b"Ready" in screen, PATIENCE_S)
        os.write(keys, f"{SENTENCE}\r".encode())
        wait_until(lambda: b"dard" in screen, PATIENCE_S)
        os.killpg(process.pid, signal.SIGINT)
        process.wait(PATIENCE_S)
    os.close(keys)
    watched.check()


def test_kiosk(watched, speech, sound_card):
    button = SerialPort(watched.asked / "button")
    button.plug_in()
    (watched.folder / "kiosk.toml").write_text(KIOSK.format(port=button.path))
    with watched.start(["kiosk", "--config", watched.folder / "kiosk.toml"], stderr=subprocess.PIPE) as process:
        log = follow(process.stderr.fileno())
        wait_until(lambda: b"ready" in log, PATIENCE_S)
        button.send(b"1")
        sound_card.say(np.pad(speech.samples, speech.rate_hz), speech.rate_hz)
        with sound_card.record("speaker") as speaker:
            button.send(b"0")
            # More sound than any tone has.
            wait_until(lambda: np.count_nonzero(np.abs(speaker.samples(8000)) > 0.01) > 5000, PATIENCE_S)
        os.killpg(process.pid, signal.SIGTERM)
        process.wait(PATIENCE_S)
    button.unplug()
    watched.check()
    assert b"hurt" not in log

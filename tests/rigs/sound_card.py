"""A virtual sound card: a private PulseAudio behind the real ALSA and PortAudio.

Its devices are "mic", "mic2", "headset" and "speaker". PortAudio knows them as rig_mic, rig_mic2, rig_headset and
rig_speaker; the defaults are rig_mic and rig_speaker. Like a desktop's, the server moves a stream to another device
when its own disappears.
"""

import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
import soxr

from tests.rigs.waiting import wait_until

RATE_HZ = 48_000
DEVICES = ("speaker", "headset", "mic", "mic2")

_ALSA = """
pcm.default     { type asym; capture.pcm "rig_mic"; playback.pcm "rig_speaker" }
pcm.rig_mic     { type asym; capture.pcm  { type pulse; device mic.monitor } }
pcm.rig_mic2    { type asym; capture.pcm  { type pulse; device mic2.monitor } }
pcm.rig_headset { type asym; playback.pcm { type pulse; device headset } }
pcm.rig_speaker { type asym; playback.pcm { type pulse; device speaker } }
"""
_RAW = ["--raw", "--channels=1", "--format=float32le", f"--rate={RATE_HZ}"]


def _null_sink(device):
    options = f"rate={RATE_HZ} channels=1 format=s16le norewinds=1 sink_properties=device.description={device}"
    return f"module-null-sink sink_name={device} {options}"


class Recording:
    """What a device has played so far."""

    def __init__(self, path):
        self._path = path

    def samples(self, rate_hz=RATE_HZ):
        heard = np.fromfile(self._path, np.float32, self._path.stat().st_size // 4)
        return soxr.resample(heard, RATE_HZ, rate_hz) if rate_hz != RATE_HZ else heard

    def catch_up(self, seconds=0.2):
        """Waits until that much more has been recorded."""
        wanted = self._path.stat().st_size + 4 * seconds * RATE_HZ
        wait_until(lambda: self._path.stat().st_size >= wanted)


class SoundCard:
    def __init__(self, folder):
        self.folder = folder
        self.environment = {
            "PULSE_SERVER": f"unix:{folder}/socket",
            "PULSE_RUNTIME_PATH": f"{folder}/run",
            "PULSE_STATE_PATH": f"{folder}/state",
            "PULSE_COOKIE": f"{folder}/cookie",
            "PULSE_CLIENTCONFIG": f"{folder}/client.conf",
            "PULSE_CONFIG": f"{folder}/daemon.conf",
            "ALSA_CONFIG_PATH": f"{folder}/asound.conf",
        }
        modules = [*map(_null_sink, DEVICES), f"module-native-protocol-unix socket={folder}/socket auth-anonymous=1"]
        (folder / "rig.pa").write_text("".join(f"load-module {module}\n" for module in modules))
        (folder / "client.conf").write_text("autospawn = no\n")
        (folder / "daemon.conf").write_text("rescue-streams = yes\n")
        (folder / "asound.conf").write_text(_ALSA)
        self._server = None

    def start(self):
        options = "--daemonize=no --exit-idle-time=-1 --use-pid-file=no --disable-shm=yes --realtime=no"
        command = ["env", f"HOME={self.folder}", "pulseaudio", "-n", "-F", self.folder / "rig.pa", *options.split()]
        self._server = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        wait_until(lambda: subprocess.run(["pactl", "info"], capture_output=True).returncode == 0)

    def kill(self):
        self._server.kill()
        self._server.wait()

    def freeze(self):
        self._server.send_signal(signal.SIGSTOP)

    def thaw(self):
        self._server.send_signal(signal.SIGCONT)

    def pactl(self, *arguments):
        return subprocess.run(["pactl", *arguments], check=True, capture_output=True, text=True).stdout

    def stall(self, device, stalled=True):
        """Callbacks stop with no error, as when a card is pulled from under plain ALSA."""
        self.pactl("suspend-sink", device, str(int(stalled)))

    def unplug(self, device):
        modules = self.pactl("list", "short", "modules").splitlines()
        self.pactl("unload-module", next(line.split()[0] for line in modules if f"sink_name={device} " in line))

    def plug_in(self, device):
        self.pactl("load-module", *_null_sink(device).split())

    def say(self, samples, rate_hz, device="mic"):
        """Speaks into a microphone, and returns when the sound is over."""
        sound = soxr.resample(np.asarray(samples, np.float32), rate_hz, RATE_HZ)
        with tempfile.NamedTemporaryFile(dir=self.folder) as file:
            sound.tofile(file.name)
            subprocess.run(["pacat", "-d", device, "--latency-msec=200", *_RAW, file.name], check=True)

    @contextmanager
    def record(self, device):
        """Yields a `Recording` that is already running. It stays readable afterwards."""
        with tempfile.NamedTemporaryFile(dir=self.folder, delete=False) as file:
            recorder = subprocess.Popen(["parec", "-d", f"{device}.monitor", "--latency-msec=20", *_RAW], stdout=file)
        recording = Recording(Path(file.name))
        try:
            recording.catch_up(0.01)
            yield recording
            recording.catch_up()
        finally:
            recorder.kill()
            recorder.wait()


@pytest.fixture
def sound_card(monkeypatch):
    """A fresh card. This process and its children find it through the environment."""
    # Not tmp_path: a socket's path holds only about 100 characters.
    with tempfile.TemporaryDirectory(prefix="card") as folder:
        card = SoundCard(Path(folder))
        for name, value in card.environment.items():
            monkeypatch.setenv(name, value)
        card.start()
        yield card
        card.kill()

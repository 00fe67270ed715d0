"""`dragoman kiosk` with one button, through real PortAudio, judged by the sound of both outputs."""

import os
import socket
import subprocess
import time
from contextlib import closing, contextmanager

from device_app.cli import main
from device_app.phrasebook.user_phrase import UserPhrase
from device_app.turn import Clause, Utterance
from device_app.user_phrases.store import PhraseStore
from hw.tones import Tone
from tests.rigs import ear
from tests.rigs.ear import Ear, padded, says
from tests.rigs.serial_port import SerialPort
from tests.rigs.terminal import DRAGOMAN

CONFIG = """
layout = "one-button"
[sound]
headset = "rig_headset"
[buttons.operator]
driver = "serial"
device = "{port}"
line = "data"
[timings]
shortest_tap_s = 0
double_tap_s = 0
hold_s = 0.5
long_hold_s = 2
very_long_hold_s = 20
"""
READ_ONLY = ["unshare", "-rm", "sh", "-c", 'mount -o remount,bind,ro / && mount --bind -o ro "$0" "$0" && exec "$@"']
# One sentence with two meanings.
BANKS = {
    "Walk to the river.": "به کنار رودخانه بروید.",
    "Walk to the cashier.": "پیش صندوقدار بانک بروید و منتظر بمانید.",
}
AMBIGUOUS = "Please go to the bank."


class Button:
    def __init__(self, port, card):
        self._port, self._card = port, card

    def tap(self):
        self._port.send(b"10")

    def hold(self, seconds):
        self._port.send(b"1")
        time.sleep(seconds)
        self._port.send(b"0")

    def speak(self, audio):
        self._port.send(b"1")
        self._card.say(*padded(audio, before_s=0.2, after_s=0.2))
        self._port.send(b"0")


@contextmanager
def service(card, home):
    """As systemd runs it: on a read-only root, with temporary files in memory and a socket for its notices."""
    address = card.folder / "notify"
    with closing(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)) as notices:
        notices.bind(str(address))
        notices.settimeout(90)
        environment = os.environ | {"NOTIFY_SOCKET": str(address), "WATCHDOG_USEC": "60000000"}
        command = [*READ_ONLY, home, DRAGOMAN, "kiosk"]
        process = subprocess.Popen(
            command, env=environment, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        )
        try:
            yield process, iter(lambda: notices.recv(100), None)
        finally:
            process.kill()
            print(*process.stderr if not process.stderr.closed else ())
            process.wait()


def add_ambiguous_phrases(home):
    with PhraseStore(home / "user" / "en-fa").editing("test") as phrases:
        for number, (english, persian) in enumerate(BANKS.items()):
            name = f"user/bank-{number}"
            phrases[name] = UserPhrase(name, {"en": english, "fa": persian}, variants={"en": (AMBIGUOUS,)})


def test_a_whole_interview(own_home, brief_introduction, sound_card, pipeline, recite):
    port = SerialPort(own_home.parent / "port")
    port.plug_in()
    (own_home / "config.toml").write_text(CONFIG.format(port=port.path))
    button, ambiguous = Button(port, sound_card), recite(AMBIGUOUS)
    river, cashier = (ear.voice(pipeline, Utterance("fa", (Clause(text),))) for text in BANKS.values())
    with (
        sound_card.record("speaker") as aloud,
        sound_card.record("headset") as private,
        ear.room_noise(sound_card),
        service(sound_card, own_home) as (process, notices),
    ):
        loudspeaker, headset = Ear(aloud), Ear(private)
        assert [next(notices), next(notices)] == [b"WATCHDOG=1", b"READY=1"]
        headset.sentence(at_least_s=0.2)
        add_ambiguous_phrases(own_home)

        button.speak(ambiguous)
        first_reading = headset.sentence()
        button.hold(0.9)
        cancelled = headset.sentence(at_least_s=0.4)

        button.speak(ambiguous)
        headset.sentence()
        button.hold(2.4)
        headset.sentence(pause_s=0.4, at_least_s=0.9)
        button.tap()
        second_reading = headset.sentence()
        assert not loudspeaker.rest().any()
        button.tap()
        loudspeaker.hears(cashier)
        loudspeaker.sentence()

        button.hold(0.9)
        loudspeaker.hears(cashier)
        aloud.catch_up(0.3)
        headset.skip()
        button.tap()
        loudspeaker.hears(ear.signal(Tone.LISTENING))
        sound_card.say(*padded(recite("conversation/need-interpreter", "fa")))
        answer = headset.sentence()

        sound_card.unplug("headset")
        loudspeaker.hears(ear.signal(Tone.HEADSET_LOST))
        process.terminate()
        log = process.communicate(timeout=30)[1]
        assert process.returncode == 0 and b"STOPPING=1" in notices

    assert says(pipeline, first_reading, "Did you mean: Walk to the river. Tap to say it.")
    assert says(pipeline, cancelled, "canceled.")
    assert says(pipeline, second_reading, "Did you mean: Walk to the cashier.")
    assert says(pipeline, answer, "I need an interpreter.")
    assert ear.likeness(aloud.samples(), river).max() < ear.ALIKE
    assert ear.likeness(private.samples(), cashier).max() < ear.ALIKE
    assert ear.likeness(aloud.samples(), answer).max() < ear.ALIKE
    assert "ready with en-fa" in log and "headset" in log and "bank" not in log and log.isascii()


def test_a_fault_at_start_is_spoken(own_home, sound_card, pipeline, capsys):
    (own_home / "config.toml").write_text("layuot = 1")
    with sound_card.record("speaker") as aloud:
        assert main(["kiosk"]) == 1
        assert says(
            pipeline, Ear(aloud).sentence(), "The translator cannot start. Its configuration has an error. Run doctor."
        )
    assert "layuot" in capsys.readouterr().err

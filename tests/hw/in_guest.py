"""Runs inside the qemu guest, as root, against the kernel's own input, serial and sound drivers."""

import fcntl
import os
import struct
import termios
import threading
import time
import traceback
from contextlib import closing
from pathlib import Path

from device_app.config import Config
from device_app.doctor.learn import learn_buttons
from hw.buttons.evdev import EvdevButtons, input_devices
from hw.buttons.serial_line import SerialButtons, Wire
from hw.events import ButtonEdge, Captured, DeviceLost, DeviceReady, Edge, Outcome, PlaybackEnded
from hw.sound import supervisor
from hw.sound.microphone import DeviceMicrophone
from hw.sound.output import DeviceOutput
from tests.rigs import waiting
from tests.rigs.button_contract import check_button
from tests.rigs.signals import pitch_hz, sine
from tests.rigs.waiting import Events, wait_until

UI_SET_EVBIT, UI_SET_KEYBIT, UI_DEV_SETUP, UI_DEV_CREATE = 0x40045564, 0x40045565, 0x405C5503, 0x5501
TIOCM_LOOP = 0x8000
LEFT, RIGHT = 256, 258


class Pedal:
    def plug_in(self):
        self.file = os.open("/dev/uinput", os.O_WRONLY)
        fcntl.ioctl(self.file, UI_SET_EVBIT, 1)
        for code in (LEFT, RIGHT):
            fcntl.ioctl(self.file, UI_SET_KEYBIT, code)
        fcntl.ioctl(self.file, UI_DEV_SETUP, struct.pack("4H80sI", 3, 0x5F3, 0xFF, 1, b"Test Pedal", 0))
        fcntl.ioctl(self.file, UI_DEV_CREATE)

    def unplug(self):
        os.close(self.file)

    def move(self, *values, code=LEFT):
        records = [struct.pack("llHHi", 0, 0, *record) for v in values for record in ((1, code, v), (0, 0, 0))]
        os.write(self.file, b"".join(records))


def evdev_contract():
    pedal, events = Pedal(), Events()
    with closing(EvdevButtons("Test Pedal", {LEFT: "talk"}, events, grab=True)):
        check_button(events, lambda: pedal.move(1, 2, 2), lambda: pedal.move(0), pedal.plug_in, pedal.unplug)
    pedal.unplug()


def evdev_jam_grab_and_overflow():
    pedal, events, rival = Pedal(), Events(), Events()
    pedal.plug_in()
    pedal.move(1)
    path = next(str(device.path) for device in input_devices() if device.name == "Test Pedal")
    with closing(EvdevButtons(path, {LEFT: "talk", 99: "absent"}, events, grab=True)):
        assert "stuck" in events.next(ButtonEdge, button="talk").reason
        assert "no key with code 99" in events.next(ButtonEdge, button="absent").reason
        with closing(EvdevButtons(path, {RIGHT: "other"}, rival, grab=True)):
            assert "busy" in rival.next(ButtonEdge).reason
        pedal.move(0)
        events.next(ButtonEdge, edge=Edge.UP)
        # The press is lost in the flood, so the driver has to ask for the keys' state.
        flood = [(1, LEFT, 1), *[(1, RIGHT, 1), (0, 0, 0), (1, RIGHT, 0), (0, 0, 0)] * 200]
        os.write(pedal.file, b"".join(struct.pack("llHHi", 0, 0, *record) for record in flood))
        events.next(ButtonEdge, edge=Edge.DOWN)
    pedal.unplug()


def doctor_learns_two_pedals():
    pedal, codes = Pedal(), [RIGHT, LEFT]
    pedal.plug_in()

    def hold(_request):
        code = codes.pop(0)
        pedal.move(1, code=code)
        time.sleep(0.5)
        pedal.move(0, code=code)

    assert learn_buttons(Config(), [], None, hold) == {
        "buttons.operator": {"driver": "evdev", "device": "Test Pedal", "code": RIGHT, "grab": True},
        "buttons.respondent": {"driver": "evdev", "device": "Test Pedal", "code": LEFT, "grab": True},
    }
    pedal.unplug()


def serial_control_line():
    """The UART's loopback mode wires RTS to CTS, so RTS stands in for the switch."""
    events, port = Events(), os.open("/dev/ttyS1", os.O_RDWR | os.O_NONBLOCK | os.O_NOCTTY)
    fcntl.ioctl(port, termios.TIOCMBIS, struct.pack("i", TIOCM_LOOP))
    with closing(SerialButtons("/dev/ttyS1", {"talk": Wire("cts", invert=True)}, events)):
        press, release = (
            lambda request=request: fcntl.ioctl(port, request, struct.pack("i", termios.TIOCM_RTS))
            for request in (termios.TIOCMBIC, termios.TIOCMBIS)
        )
        check_button(events, press, release)


def sound_card_removal():
    events, driver = Events(), Path("/sys/bus/platform/drivers/snd_aloop")

    def hear_a_tone(tag):
        events.next(DeviceReady, device="in")
        events.next(DeviceReady, device="out")
        microphone.start(tag, time.monotonic())
        output.play(tag, sine(1000, 120, 8_000), 8_000)
        wait_until(lambda: any(abs(pitch_hz(c.samples, 16_000) - 1000) < 60 for c in events.of(Captured, tag=tag)[-3:]))
        microphone.stop()

    with (
        closing(DeviceOutput("out", "Loopback: PCM (hw:0,0)", events, private=True)) as output,
        closing(DeviceMicrophone("in", "Loopback: PCM (hw:0,1)", events)) as microphone,
    ):
        hear_a_tone(1)
        # Unbinding returns only once the card's files are closed.
        removal = threading.Thread(target=(driver / "unbind").write_text, args=("snd_aloop.0",))
        removal.start()
        assert events.next(PlaybackEnded).outcome is Outcome.LOST
        wait_until(lambda: not microphone.available and not removal.is_alive())
        assert {event.device for event in events.of(DeviceLost)} == {"in", "out"}
        (driver / "bind").write_text("snd_aloop.0")
        hear_a_tone(2)


CHECKS = [
    evdev_contract,
    evdev_jam_grab_and_overflow,
    doctor_learns_two_pedals,
    serial_control_line,
    sound_card_removal,
]

if __name__ == "__main__":
    # An emulated processor is some twenty times slower.
    supervisor.OPENING_TICKS, supervisor.SILENT_TICKS, waiting.PATIENCE_S = 400, 8, 120
    for check in CHECKS:
        try:
            check()
            print(f"passed {check.__name__} at {time.monotonic():.0f} s", flush=True)
        except Exception:
            traceback.print_exc()

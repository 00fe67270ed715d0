"""Opens the devices that a config names."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass

from device_app.config import AnyButton, Config, EvdevButton, SerialButton
from hw.events import Report
from hw.gestures import GestureRecognizer
from hw.interfaces import Battery, Buttons, Microphone, Output
from hw.power import SysfsBattery
from hw.sound.microphone import DeviceMicrophone
from hw.sound.output import DeviceOutput


@dataclass(frozen=True)
class Devices:
    """Each device's name in events is its field's name here, and each button's is its role."""

    microphone: Microphone
    loudspeaker: Output
    battery: Battery
    headset: Output | None = None
    respondent_microphone: Microphone | None = None


@contextmanager
def open_devices(config: Config, report: Report) -> Iterator[Devices]:
    """Returns at once. Each sound device then reports DeviceReady or DeviceLost, and each button UP or GONE."""
    sound = config.sound
    with ExitStack() as stack:

        def microphone(name: str, device: str | None) -> Microphone:
            return stack.enter_context(closing(DeviceMicrophone(name, device, report)))

        def output(name: str, device: str | None, volume: float, private: bool = False) -> Output:
            return stack.enter_context(closing(DeviceOutput(name, device, report, volume, private)))

        for buttons in open_buttons(config.buttons.by_role(), report):
            stack.enter_context(closing(buttons))
        second, has_headset = sound.respondent_microphone, sound.headset and not config.unattended
        yield Devices(
            microphone("microphone", sound.microphone),
            output("loudspeaker", sound.loudspeaker, sound.volume),
            SysfsBattery(),
            output("headset", sound.headset, sound.headset_volume, private=True) if has_headset else None,
            microphone("respondent_microphone", second) if second else None,
        )


def open_buttons(buttons: dict[str, AnyButton], report: Report) -> Iterator[Buttons]:
    """One driver for each device, since a device can be grabbed or read only once."""
    evdev = {role: button for role, button in buttons.items() if isinstance(button, EvdevButton)}
    serial = {role: button for role, button in buttons.items() if isinstance(button, SerialButton)}
    keys = {button.key: role for role, button in buttons.items() if not isinstance(button, EvdevButton | SerialButton)}
    for device in {button.device for button in evdev.values()}:
        from hw.buttons.evdev import EvdevButtons

        mine = {role: button for role, button in evdev.items() if button.device == device}
        grab = any(button.grab for button in mine.values())
        yield EvdevButtons(device, {button.code: role for role, button in mine.items()}, report, grab)
    for device, baud in {button.device: button.baud for button in serial.values()}.items():
        from hw.buttons.serial_line import SerialButtons, Wire

        wires = {role: Wire(b.line, b.invert, b.down, b.up) for role, b in serial.items() if b.device == device}
        yield SerialButtons(device, wires, report, baud)
    if keys:
        from hw.buttons.global_keyboard import GlobalKeyboard

        yield GlobalKeyboard(keys, report)


def gesture_recognizer(config: Config) -> GestureRecognizer:
    clicking = [role for role, button in config.buttons.by_role().items() if button.clicks]
    return GestureRecognizer(config.timings, clicking)

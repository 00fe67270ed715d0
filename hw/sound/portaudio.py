"""Streams through PortAudio. Only a device's own process imports this."""

import re
import sys
from collections.abc import Callable
from typing import Any

import sounddevice

from hw.errors import HardwareError
from hw.sound.wire import BLOCK_S, BUFFER_S, SAMPLE_BYTES, Exchange

_COMMON_RATES_HZ = (48_000, 44_100, 16_000, 8_000)
# ALSA numbers its cards in the order they were plugged in.
_CARD_NUMBER = re.compile(r" \(hw:\d+,\d+\)$")


def rescan() -> None:
    """PortAudio lists devices only when it starts, and sounddevice has no public way to restart it."""
    sounddevice._terminate()
    sounddevice._initialize()


def device_names(capture: bool) -> list[str]:
    """Without card numbers, except where only those tell two devices apart."""
    names = [device["name"] for device in _devices(capture)]
    short = [_CARD_NUMBER.sub("", name) for name in names]
    return [brief if short.count(brief) == 1 else name for name, brief in zip(names, short, strict=True)]


def find(name: str | None, capture: bool) -> dict[str, Any] | None:
    devices = _devices(capture)
    if name is None:
        default = _host()["default_input_device" if capture else "default_output_device"]
        return next((device for device in devices if device["index"] == default), None)
    found = [
        d for d in devices if name.casefold() in (d["name"].casefold(), _CARD_NUMBER.sub("", d["name"]).casefold())
    ]
    if len(found) > 1:
        raise HardwareError(f"{len(found)} devices have that name; use one of: {', '.join(d['name'] for d in found)}")
    return found[0] if found else None


class PortAudioStream:
    def __init__(self, device: dict[str, Any], capture: bool, exchange: Exchange, ended: Callable[[], None]) -> None:
        self._capture = capture
        self._exchange = exchange
        self._stream = self._open(device, ended)
        self.rate_hz = round(self._stream.samplerate)
        self._usual_delay_s = float(self._stream.latency)

    def start(self) -> None:
        self._stream.start()

    def close(self) -> None:
        self._stream.close()

    def _open(self, device: dict[str, Any], ended: Callable[[], None]) -> Any:
        kind = sounddevice.RawInputStream if self._capture else sounddevice.RawOutputStream
        extra = sounddevice.WasapiSettings(auto_convert=True) if "WASAPI" in _host()["name"] else None
        complaints = []
        for rate_hz in dict.fromkeys((round(device["default_samplerate"]), *_COMMON_RATES_HZ)):
            try:
                return kind(
                    rate_hz,
                    round(BLOCK_S * rate_hz),
                    device["index"],
                    channels=1,
                    dtype="int16",
                    latency=BUFFER_S,
                    extra_settings=extra,
                    callback=self._on_block,
                    finished_callback=ended,
                )
            except sounddevice.PortAudioError as error:
                complaints.append(error.args[0].rpartition(": ")[2])
        raise HardwareError(f"it is not connected, or another program has it ({complaints[0]})")

    def _on_block(self, buffer: Any, frames: int, times: Any, _status: Any) -> None:
        if self._capture:
            self._exchange(bytes(buffer), 0.0)
            return
        delay_s = times.outputBufferDacTime - times.currentTime
        # Some hosts leave the times at zero.
        buffer[:] = self._exchange(bytes(frames * SAMPLE_BYTES), delay_s if 0 < delay_s < 1 else self._usual_delay_s)


def _host() -> dict[str, Any]:
    """Windows lists each device under several interfaces, and WASAPI has the full names and the short delay."""
    hosts: tuple[dict[str, Any], ...] = sounddevice.query_hostapis()
    if sys.platform == "win32":
        return next((host for host in hosts if "WASAPI" in host["name"]), hosts[0])
    return hosts[0]


def _devices(capture: bool) -> list[dict[str, Any]]:
    devices = map(sounddevice.query_devices, _host()["devices"])
    return [device for device in devices if device["max_input_channels" if capture else "max_output_channels"]]

"""Streams that are pinned to one device of a PulseAudio or PipeWire server.

When a device disappears, a sound server moves its streams to another: from a headset to the loudspeaker. Only a flag
given as the stream is made forbids that. PortAudio cannot give it, nor name a server's devices, so this asks libpulse.
"""

import ctypes
import ctypes.util
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import byref, c_char_p, c_int, c_int64, c_size_t, c_uint8, c_uint32, c_uint64, c_void_p
from typing import Any, NamedTuple

from hw.errors import HardwareError
from hw.sound.wire import BLOCK_S, BUFFER_S, SAMPLE_BYTES, Exchange

_S16LE = 3
_NO_AUTOSPAWN = 1
_CONTEXT_READY, _STREAM_READY = 4, 2
_INTERPOLATE_TIMING, _AUTO_TIMING_UPDATE, _DONT_MOVE, _ADJUST_LATENCY = 0x2, 0x8, 0x200, 0x2000
_SERVER_CHOOSES = 0xFFFFFFFF


class ServerDevice(NamedTuple):
    name: str
    description: str


@contextmanager
def _server() -> Iterator[Any]:
    """None where no server runs."""
    if sys.platform != "linux":
        yield None
        return
    # pulsectl's search for libpulse needs a writable folder. On a read-only root its failure would pass for
    # "no server", and leave the headset unpinned. With no result, it loads the library by name.
    find_library, ctypes.util.find_library = ctypes.util.find_library, lambda name: None
    try:
        import pulsectl
    except OSError:
        yield None
        return
    finally:
        ctypes.util.find_library = find_library
    with pulsectl.Pulse("dragoman", connect=False) as server:
        try:
            server.connect(autospawn=False)
        except pulsectl.PulseError:
            yield None
        else:
            yield server


def devices(capture: bool) -> list[ServerDevice]:
    with _server() as server:
        found = [] if server is None else server.source_list() if capture else server.sink_list()
        return [ServerDevice(device.name, device.description) for device in found]


def find(name: str, capture: bool) -> str | None:
    found = [device.name for device in devices(capture) if name.casefold() in map(str.casefold, device)]
    if len(found) > 1:
        raise HardwareError(f"{len(found)} devices have that name; use one of: {', '.join(found)}")
    return found[0] if found else None


def sink_in_use() -> str | None:
    """Where this process is playing, if its sound goes through a server."""
    with _server() as server:
        for stream in server.sink_input_list() if server else []:
            if stream.proplist.get("application.process.id") == str(os.getpid()):
                return str(server.sink_info(stream.sink).name)
    return None


class _SampleSpec(ctypes.Structure):
    _fields_ = (("format", c_int), ("rate", c_uint32), ("channels", c_uint8))


class _BufferSizes(ctypes.Structure):
    _fields_ = tuple((name, c_uint32) for name in ("maxlength", "tlength", "prebuf", "minreq", "fragsize"))


class PinnedStream:
    """It lasts as long as its process, so nothing is freed."""

    rate_hz = 48_000

    def __init__(self, device: str, capture: bool, exchange: Exchange, ended: Callable[[], None]) -> None:
        self._exchange = exchange
        self._ended = ended
        self._transfer = self._read if capture else self._write
        self._block_bytes = block = round(BLOCK_S * self.rate_hz) * SAMPLE_BYTES
        self._pulse = pulse = ctypes.CDLL("libpulse.so.0")
        for maker in (pulse.pa_mainloop_new, pulse.pa_mainloop_get_api, pulse.pa_context_new, pulse.pa_stream_new):
            maker.restype = c_void_p
        pulse.pa_stream_writable_size.restype = ctypes.c_ssize_t
        self._loop = c_void_p(pulse.pa_mainloop_new())
        context = c_void_p(pulse.pa_context_new(c_void_p(pulse.pa_mainloop_get_api(self._loop)), b"Dragoman"))
        self._check(pulse.pa_context_connect(context, None, _NO_AUTOSPAWN, None))
        self._await(lambda: pulse.pa_context_get_state(context), _CONTEXT_READY)
        spec = _SampleSpec(_S16LE, self.rate_hz, 1)
        self._stream = c_void_p(pulse.pa_stream_new(context, b"Dragoman", byref(spec), None))
        # The server splits the total between the device and the stream, and keeps two requests' worth in the stream.
        total = round((BUFFER_S + BLOCK_S) * self.rate_hz) * SAMPLE_BYTES
        sizes = _BufferSizes(_SERVER_CHOOSES, total, _SERVER_CHOOSES, block, block)
        flags = _DONT_MOVE | _ADJUST_LATENCY | _INTERPOLATE_TIMING | _AUTO_TIMING_UPDATE
        if capture:
            self._check(pulse.pa_stream_connect_record(self._stream, device.encode(), byref(sizes), flags))
        else:
            self._check(
                pulse.pa_stream_connect_playback(self._stream, device.encode(), byref(sizes), flags, None, None)
            )
        self._await(lambda: pulse.pa_stream_get_state(self._stream), _STREAM_READY)

    def start(self) -> None:
        threading.Thread(target=self._run, daemon=True).start()

    def _check(self, status: int) -> None:
        if status < 0:
            raise HardwareError("the sound server refused it")

    def _await(self, state: Callable[[], int], ready: int) -> None:
        while state() < ready:
            self._check(self._pulse.pa_mainloop_iterate(self._loop, 1, None))
        self._check(ready - state())

    def _run(self) -> None:
        try:
            while self._pulse.pa_stream_get_state(self._stream) == _STREAM_READY:
                self._transfer()
                self._check(self._pulse.pa_mainloop_iterate(self._loop, 1, None))
        finally:
            self._ended()

    def _write(self) -> None:
        while (size := min(self._pulse.pa_stream_writable_size(self._stream), self._block_bytes)) > 0:
            delay_us = c_uint64()
            known = self._pulse.pa_stream_get_latency(self._stream, byref(delay_us), None) == 0
            block = self._exchange(bytes(size), delay_us.value / 1e6 if known else BUFFER_S)
            self._check(self._pulse.pa_stream_write(self._stream, c_char_p(block), c_size_t(size), None, c_int64(0), 0))

    def _read(self) -> None:
        data, size = c_void_p(), c_size_t()
        while self._pulse.pa_stream_peek(self._stream, byref(data), byref(size)) == 0 and size.value:
            self._exchange(ctypes.string_at(data, size.value) if data else bytes(size.value), 0.0)
            self._pulse.pa_stream_drop(self._stream)

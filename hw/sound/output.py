"""A real loudspeaker or headset."""

import itertools
import time
from collections.abc import Callable

import numpy as np
import soxr

from hw.events import Outcome, PlaybackEnded, Report, Samples
from hw.sound.supervisor import Supervisor
from hw.sound.wire import Code, Message, Role

_NOTHING = np.zeros(0, np.float32)
_OUTCOMES = {Code.FINISHED: Outcome.FINISHED, Code.STOPPED: Outcome.STOPPED}


class _Playback:
    def __init__(self, tag: int, device_rate_hz: int, send: Callable[[Code, Samples], None]) -> None:
        self.tag = tag
        self.wanted = True
        self.played_s = 0.0
        self._device_rate_hz = device_rate_hz
        self._send = send
        self._rate_hz = 0
        self._resampler: soxr.ResampleStream | None = None

    def write(self, samples: Samples, rate_hz: int) -> bool:
        if self.wanted:
            if self._resampler is None or rate_hz != self._rate_hz:
                self._flush(Code.AUDIO)
                self._rate_hz = rate_hz
                # One resampler for all the chunks, or each join would click.
                self._resampler = soxr.ResampleStream(rate_hz, self._device_rate_hz, 1)
            self._send(Code.AUDIO, self._resampler.resample_chunk(np.ascontiguousarray(samples, np.float32)))
        return self.wanted

    def finish(self) -> None:
        if self.wanted:
            self.wanted = False
            self._flush(Code.FINISH)

    def _flush(self, code: Code) -> None:
        self._send(code, self._resampler.resample_chunk(_NOTHING, last=True) if self._resampler else _NOTHING)


class DeviceOutput:
    def __init__(
        self, name: str, device: str | None, report: Report, volume: float = 1.0, private: bool = False
    ) -> None:
        """`name` goes into its events. A `private` output is lost sooner than let its sound move to another device."""
        self.name = name
        self.volume = volume
        self._report = report
        self._numbers = itertools.count(1)
        self._playbacks: dict[int, _Playback] = {}
        self._cut_short = Outcome.LOST
        role = Role.PRIVATE_OUTPUT if private else Role.OUTPUT
        self._supervisor = Supervisor(name, role, device, report, self._receive, self._drop)
        self._supervisor.start()

    @property
    def available(self) -> bool:
        return bool(self._supervisor.rate_hz)

    def begin(self, tag: int) -> _Playback:
        with self._supervisor.lock:
            number = next(self._numbers)
            playback = _Playback(tag, self._supervisor.rate_hz, lambda code, samples: self._send(code, number, samples))
            self._playbacks[number] = playback
            if self.available:
                self._supervisor.send(Message(Code.BEGIN, number))
            else:
                self._drop()
        return playback

    def play(self, tag: int, samples: Samples, rate_hz: int) -> None:
        playback = self.begin(tag)
        playback.write(samples, rate_hz)
        playback.finish()

    def stop(self) -> None:
        with self._supervisor.lock:
            for playback in self._playbacks.values():
                playback.wanted = False
            self._supervisor.send(Message(Code.STOP))

    def close(self) -> None:
        self._cut_short = Outcome.STOPPED
        self._supervisor.close()

    def _send(self, code: Code, number: int, samples: Samples) -> None:
        # Squared, so that equal steps of volume sound about equal.
        scaled = np.clip(np.nan_to_num(samples) * self.volume**2, -1, 1) * 32767
        self._supervisor.send(Message(code, number, body=scaled.round().astype(np.int16).tobytes()))

    def _receive(self, message: Message) -> None:
        if playback := self._playbacks.get(message.number):
            playback.played_s = message.played_s
            if message.code in _OUTCOMES:
                self._end(message.number, _OUTCOMES[message.code], message.at_s if message.played_s else None)

    def _drop(self) -> None:
        for number in list(self._playbacks):
            self._end(number, self._cut_short)

    def _end(self, number: int, outcome: Outcome, at_s: float | None = None) -> None:
        playback = self._playbacks.pop(number)
        playback.wanted = False
        self._report(PlaybackEnded(self.name, playback.tag, outcome, playback.played_s, at_s or time.monotonic()))

"""The messages between a sound device's process and the program. Audio is mono, 16-bit, at the device's rate."""

import struct
from collections.abc import Callable, Iterator
from enum import IntEnum, StrEnum, auto
from typing import IO, NamedTuple

SAMPLE_BYTES = 2
BLOCK_S = 0.02
# With one block, this is how long sound goes on after a stop.
BUFFER_S = 0.06

Exchange = Callable[[bytes, float], bytes]
"""Called for each block, with the device's delay in seconds. An input hands over what it heard; an output hands over
a block of silence, and gets back as many bytes to play."""

_HEADER = struct.Struct("<BqddI")


class Role(StrEnum):
    INPUT = "input"
    OUTPUT = "output"
    PRIVATE_OUTPUT = "private-output"


class Code(IntEnum):
    BEGIN = auto()
    AUDIO = auto()
    FINISH = auto()
    STOP = auto()
    ALIVE = auto()
    READY = auto()
    FAILED = auto()
    FINISHED = auto()
    STOPPED = auto()


class Message(NamedTuple):
    code: Code
    number: int = 0
    """A playback's number; with READY and an input's AUDIO, the rate in hertz."""
    at_s: float = 0.0
    played_s: float = 0.0
    body: bytes = b""
    """Audio; with READY, the device's name; with FAILED, the reason."""

    def encode(self) -> bytes:
        return _HEADER.pack(self.code, self.number, self.at_s, self.played_s, len(self.body)) + self.body


def read_messages(pipe: IO[bytes]) -> Iterator[Message]:
    while len(header := pipe.read(_HEADER.size)) == _HEADER.size:
        code, number, at_s, played_s, size = _HEADER.unpack(header)
        if len(body := pipe.read(size)) == size:
            yield Message(Code(code), number, at_s, played_s, body)

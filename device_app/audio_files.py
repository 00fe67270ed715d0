"""Reads WAV, FLAC, MP3 and Ogg, and writes WAV."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile
import soxr

from device_app.audio import HEARING_RATE_HZ, Audio, Samples, join
from device_app.errors import InputError

MAX_TURN_S = 300
_BLOCK_S = 10
_UNKNOWN_FRAMES = 2**62
# libsndfile reads a cut file as if it were whole, and says so only in its log.
_SHORT_DATA = re.compile(r"^\s*(?:data|SSND) : (\d+) \(should be (\d+)\)", re.MULTILINE)
_OGG_CUT = re.compile("lacks an end-of-stream|without an End-Of-Stream|Junk after the last page", re.IGNORECASE)
# A program that writes to a pipe cannot go back to fill in the length, and leaves a huge one.
_PLACEHOLDER_BYTES = 0x7FFF0000


def read_audio(path: Path) -> Audio:
    """One turn's audio, mono, at the hearing rate."""
    return join([Audio(block, HEARING_RATE_HZ) for block in stream_audio(path, MAX_TURN_S)])


def stream_audio(path: Path, max_s: float = float("inf")) -> Iterator[Samples]:
    """Mono blocks at the hearing rate. A cut file is an error: its lost last word may have been "not"."""
    with _open(path) as sound:
        if sound.frames >= _UNKNOWN_FRAMES or _is_cut(sound.extra_info):
            raise _cut_short(path)
        if sound.frames > max_s * sound.samplerate:
            minutes = sound.frames / sound.samplerate / 60
            raise InputError(f"{path} lasts {minutes:.1f} minutes, and one turn at most {max_s / 60:.0f}: split it.")
        resampler = soxr.ResampleStream(sound.samplerate, HEARING_RATE_HZ, 1)
        frames_read = 0
        try:
            while len(block := sound.read(_BLOCK_S * sound.samplerate, "float32", always_2d=True)):
                if not np.isfinite(block).all():
                    raise InputError(f"{path} holds samples that are not numbers: export it again.")
                frames_read += len(block)
                yield resampler.resample_chunk(_mono(block))
        except soundfile.LibsndfileError as error:
            raise _cut_short(path) from error
        if sound.frames and frames_read < sound.frames - _slack_frames(path, sound):
            raise _cut_short(path)
        if not frames_read:
            raise InputError(f"{path} holds no sound: record it again.")
        yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)


def write_wav(path: Path, audio: Audio) -> None:
    with path.open("wb") as file:
        soundfile.write(file, np.clip(audio.samples, -1, 1), audio.rate_hz, "PCM_16", format="WAV")


def _open(path: Path) -> soundfile.SoundFile:
    try:
        with path.open("rb") as file:
            if not file.read(1):
                raise InputError(f"{path} is empty: record it again.")
        return soundfile.SoundFile(path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except soundfile.LibsndfileError as error:
        raise InputError(f"{path} is damaged or not audio: give a WAV, FLAC, MP3 or Ogg file.") from error


def _is_cut(log: str) -> bool:
    short = _SHORT_DATA.search(log)
    return bool(_OGG_CUT.search(log)) or bool(short and int(short[2]) + 1 < int(short[1]) < _PLACEHOLDER_BYTES)


def _slack_frames(path: Path, sound: soundfile.SoundFile) -> int:
    """An MP3 states its length only if it has a Xing or Info header; otherwise `frames` is a guess."""
    if sound.format != "MP3":
        return 0
    with path.open("rb") as file:
        stated = re.search(b"Xing|Info", file.read(1 << 20))
    return int(sound.samplerate // 20 if stated else sound.frames)


def _cut_short(path: Path) -> InputError:
    return InputError(f"{path} is cut short or damaged: copy or record it again.")


def _mono(block: Samples) -> Samples:
    mixed: Samples = block.mean(axis=1)
    power = np.square(block).mean(axis=0)
    # Two channels wired in opposite phase cancel, and many silent ones drown the live one.
    return mixed if np.square(mixed).mean() > power.max() / 8 else np.ascontiguousarray(block[:, power.argmax()])

"""Reads WAV, FLAC, MP3 and Ogg, and writes WAV."""

import contextlib
import os
import re
import stat
import sys
from collections.abc import Generator, Iterator
from pathlib import Path

import numpy as np
import soundfile
import soxr

from device_app.audio import HEARING_RATE_HZ, Audio, Samples, join
from device_app.errors import InputError
from device_app.mp3_length import frames_through_pipe, states_its_length

MAX_TURN_S = 300
_BLOCK_S = 2
_MP3_SLACK_S = 0.05
_UNKNOWN_FRAMES = 2**62
# libsndfile reads a cut file as if it were whole, and says so only in its log.
_SHORT_DATA = re.compile(r"^\s*(?:data|SSND) : (\d+) \(should be (\d+)\)", re.MULTILINE)
_OGG_CUT = re.compile("lacks an end-of-stream|without an End-Of-Stream|Junk after the last page", re.IGNORECASE)
_OGG_HOLE = "reports a hole"
# A program that writes to a pipe cannot go back to fill in the length, and leaves a huge one.
_PLACEHOLDER_BYTES = 0x7FFF0000
_OTHER_FORMATS = {
    "MP4, M4A or 3GP": b"....ftyp",
    "WebM or Matroska": b"\x1a\x45\xdf\xa3",
    "WMA or WMV": b"\x30\x26\xb2\x75",
    "AVI": b"RIFF....AVI ",
    "AMR": b"#!AMR",
    "AAC": b"\xff[\xf0\xf1\xf8\xf9]",
}


def read_audio(path: Path) -> Audio:
    """One turn's audio, mono, at the hearing rate."""
    return join([Audio(block, HEARING_RATE_HZ) for block in stream_audio(path, MAX_TURN_S)])


def stream_audio(path: Path, max_s: float = float("inf"), salvage: bool = False) -> Generator[Samples, None, None]:
    """Mono blocks at the hearing rate. A cut file is an error: its lost last word may have been "not".

    With `salvage`, the error comes after all that can still be read.
    """
    with _open(path) as (sound, stated_frames):
        cut = (stated_frames or 0) >= _UNKNOWN_FRAMES or _is_cut(sound.extra_info)
        if cut and not salvage:
            raise _cut_short(path)
        _check_length(path, (stated_frames or 0) / sound.samplerate, max_s)
        resampler = soxr.ResampleStream(sound.samplerate, HEARING_RATE_HZ, 1)
        frames_read = 0
        try:
            while len(block := sound.read(_BLOCK_S * sound.samplerate, "float32", always_2d=True)):
                if not np.isfinite(block).all():
                    raise InputError(f"{path} holds samples that are not numbers: export it again.")
                # It would skip the damage, and with it some words, and go on with the wrong times.
                if sound.format == "OGG" and _OGG_HOLE in sound.extra_info:
                    raise _cut_short(path, frames_read / sound.samplerate)
                frames_read += len(block)
                _check_length(path, frames_read / sound.samplerate, max_s)
                yield resampler.resample_chunk(_mono(block))
        except soundfile.LibsndfileError as error:
            raise _cut_short(path, frames_read / sound.samplerate) from error
        slack = _MP3_SLACK_S * sound.samplerate if sound.format == "MP3" else 0
        if cut or frames_read < (stated_frames or 0) - slack:
            raise _cut_short(path, frames_read / sound.samplerate)
        if not frames_read:
            raise InputError(f"{path} holds no sound: record it again.")
        yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)


def stated_duration_s(path: Path) -> float | None:
    """For an MP3 with no length header, a guess from its first frame."""
    with _open_file(path) as sound:
        return float(sound.frames / sound.samplerate) if sound.frames < _UNKNOWN_FRAMES else None


def write_wav(path: Path, audio: Audio) -> None:
    with path.open("wb") as file:
        soundfile.write(file, np.clip(audio.samples, -1, 1), audio.rate_hz, "PCM_16", format="WAV")


class _Forwards(soundfile.SoundFile):  # type: ignore[misc]
    def seekable(self) -> bool:
        """Otherwise soundfile seeks after every read, which an MP3 decoder can do only by losing its state."""
        return False


@contextlib.contextmanager
def _open(path: Path) -> Iterator[tuple[soundfile.SoundFile, int | None]]:
    """The sound, and how many frames it says it has."""
    with _open_file(path) as sound:
        if sound.format != "MP3" or states_its_length(path):
            yield sound, sound.frames
        elif sys.platform == "win32":
            # There libsndfile cannot read from Python's pipes.
            yield sound, None
        else:
            with frames_through_pipe(path) as pipe, _decoder(path, pipe) as piped:
                yield piped, None


def _open_file(path: Path) -> soundfile.SoundFile:
    try:
        if not stat.S_ISREG(mode := path.stat().st_mode) and not stat.S_ISDIR(mode):
            raise InputError(f"{path} is a pipe or a device: save the sound to a file first.")
        with path.open("rb") as file:
            start = file.read(12)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if not start:
        raise InputError(f"{path} is empty: record it again.")
    if kind := next((kind for kind, signature in _OTHER_FORMATS.items() if re.match(signature, start, re.S)), None):
        raise InputError(f"{path} is {kind}, which cannot be read: convert it, as with `ffmpeg -i FILE -vn FILE.flac`.")
    return _decoder(path, path)


def _decoder(path: Path, source: Path | int) -> soundfile.SoundFile:
    try:
        return _Forwards(os.fsencode(source) if isinstance(source, Path) and os.name == "posix" else source)
    except (soundfile.LibsndfileError, TypeError) as error:  # TypeError: a .raw file has no header to give its rate
        raise InputError(f"{path} is damaged or not audio: give a WAV, FLAC, MP3 or Ogg file.") from error


def _check_length(path: Path, duration_s: float, max_s: float) -> None:
    if duration_s > max_s:
        raise InputError(
            f"{path} is too long: a turn lasts at most {max_s / 60:.0f} minutes. Use `dragoman transcribe`."
        )


def _is_cut(log: str) -> bool:
    short = _SHORT_DATA.search(log)
    return bool(_OGG_CUT.search(log)) or bool(short and int(short[2]) + 1 < int(short[1]) < _PLACEHOLDER_BYTES)


def _cut_short(path: Path, read_s: float = 0) -> InputError:
    place = f" after {int(read_s // 60)} min {int(read_s % 60)} s" if read_s >= 1 else ""
    return InputError(f"{path} is cut short or damaged{place}: copy or record it again.")


def _mono(block: Samples) -> Samples:
    mixed: Samples = block.mean(axis=1)
    power = np.square(block).mean(axis=0)
    # Two channels wired in opposite phase cancel, and many silent ones drown the live one.
    return mixed if np.square(mixed).mean() > power.max() / 8 else np.ascontiguousarray(block[:, power.argmax()])

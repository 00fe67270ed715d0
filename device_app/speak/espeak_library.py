"""libespeak-ng, in this process."""

import ctypes
import functools
import os
import re
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from enum import IntEnum
from pathlib import Path
from typing import Any

import espeakng_loader
import numpy as np

from device_app.audio import Audio
from device_app.errors import PackError
from device_app.speak.sentence import Phonemes, Sentence

_SYNCHRONOUS = 2
_DO_NOT_EXIT = 0x8000
_UTF8 = 1
_READ_PHONEMES = 0x100
_IPA = 2
_BUFFER_MS = 500
# The library keeps its data path in a fixed buffer, and silently cuts a longer one.
_MAX_PATH_BYTES = 120
# Brackets open phoneme input, and control characters are commands that change pitch, speed or voice.
_MARKUP = re.compile("[][\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_LANGUAGE_SWITCH = re.compile(r"\([a-z][\w-]*\)")
_Callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.POINTER(ctypes.c_short), ctypes.c_int, ctypes.c_void_p)

# All of the library's state is global.
_lock = threading.Lock()


class Setting(IntEnum):
    WORDS_PER_MINUTE = 1
    VOLUME = 2
    PITCH = 3
    PITCH_RANGE = 4
    WORD_GAP = 7


class _Library:
    def __init__(self) -> None:
        try:
            self.calls = ctypes.CDLL(espeakng_loader.get_library_path())
            self._data = self._short_path(Path(espeakng_loader.get_data_path()))
        except (OSError, RuntimeError) as error:
            raise PackError(f"espeak-ng cannot be loaded ({error}): reinstall Dragoman.") from error
        self.rate_hz: int = self.calls.espeak_Initialize(_SYNCHRONOUS, _BUFFER_MS, self._data, _DO_NOT_EXIT)
        if self.rate_hz <= 0:
            raise PackError("espeak-ng's data is damaged: reinstall Dragoman.")
        self.calls.espeak_TextToPhonemes.restype = ctypes.c_char_p
        self.output = bytearray()
        self.voice: str | None = None
        self._callback = _Callback(self._collect)
        self.calls.espeak_SetSynthCallback(self._callback)

    def _short_path(self, folder: Path) -> bytes:
        if len(os.fsencode(folder)) > _MAX_PATH_BYTES:
            self._links = tempfile.TemporaryDirectory(prefix="espeak-")
            link = Path(self._links.name, folder.name)
            link.symlink_to(folder, target_is_directory=True)
            folder = link
        return os.fsencode(folder)

    def _collect(self, samples: Any, count: int, _events: int) -> int:
        if count > 0:
            self.output += ctypes.string_at(samples, 2 * count)
        return 0


_library = functools.cache(_Library)


@contextmanager
def _using(voice: str) -> Iterator[_Library]:
    with _lock:
        library = _library()
        if library.voice != voice:
            library.voice = None
            if library.calls.espeak_SetVoiceByName(voice.encode()) != 0:
                raise PackError(f"espeak-ng has no voice '{voice}': correct the pack and run `dragoman setup` again.")
            library.voice = voice
        yield library


def check_voice(voice: str) -> None:
    with _using(voice):
        pass


def synthesize(sentence: Sentence, voice: str, settings: Mapping[Setting, int]) -> Audio:
    """The whole sentence at once: it takes a millisecond for each second of speech."""
    words = (f"[[{word.espeak}]]" if isinstance(word, Phonemes) else _MARKUP.sub(" ", word) for word in sentence.words)
    text = (" ".join(words).replace("]] [[", " ") + sentence.ending).encode()
    with _using(voice) as library:
        for setting, value in settings.items():
            library.calls.espeak_SetParameter(int(setting), value, 0)
        library.output.clear()
        size = ctypes.c_size_t(len(text) + 1)
        if library.calls.espeak_Synth(text, size, 0, 1, 0, _UTF8 | _READ_PHONEMES, None, None) != 0:
            raise PackError(f"espeak-ng failed to speak with the voice '{voice}': run `dragoman doctor`.")
        samples = np.frombuffer(bytes(library.output), np.int16)
        return Audio((samples / 32768).astype(np.float32), library.rate_hz)


def text_to_ipa(text: str, voice: str) -> str:
    """How espeak-ng would read plain text. Where it would pause there is a comma."""
    buffer = ctypes.create_string_buffer(_MARKUP.sub(" ", text).encode())
    position = ctypes.c_void_p(ctypes.addressof(buffer))
    clauses = []
    with _using(voice) as library:
        while position.value:
            clauses.append(library.calls.espeak_TextToPhonemes(ctypes.byref(position), _UTF8, _IPA) or b"")
    ipa = b", ".join(clause.strip() for clause in clauses if clause.strip()).decode(errors="ignore")
    return _LANGUAGE_SWITCH.sub("", ipa)

"""The voice and the recognizers in a new pack's manifest."""

import itertools
import tomllib
from typing import Any

import regex

from device_app.errors import InputError
from device_app.packs.manifest import MANIFEST, Role
from device_app.packs.supply import SHIPPED
from device_app.speak.no_voice import RECORDINGS

_ANY_PACK = "en-fa"
_CODE_POINTS = (*range(0xD800), *range(0xE000, 0x20000))


def espeak_voice(code: str, voice: str) -> dict[str, Any]:
    return {"name": f"espeak-{code}", "backend": "espeak", "licence": "GPL-3.0-or-later", "options": {"voice": voice}}


def recorded_voice(code: str) -> dict[str, Any]:
    return {"name": f"recordings-{code}", "backend": RECORDINGS, "licence": "the speaker's"}


def whisper_recognizers(code: str, heard_as: str, script: str) -> list[dict[str, Any]]:
    """Whisper's files are the same for every language, so their addresses and checksums come from a shipped pack."""
    shipped = tomllib.loads((SHIPPED / _ANY_PACK / MANIFEST).read_text(encoding="utf-8"))[Role.RECOGNIZER]
    options = {"language": heard_as, "alphabet": alphabet(script)}
    return [
        {
            "name": f"{model['name'].rpartition('-')[0]}-{code}",
            **{key: model[key] for key in ("backend", "licence", "memory_mb", "profiles", "files")},
            "options": options,
        }
        for model in shipped
        if model["backend"] == "whisper"
    ]


def alphabet(script: str) -> str:
    """The body of a character class: the script's letters and marks, the apostrophe and the joiners."""
    try:
        if not regex.fullmatch(r"\w+", script):
            raise regex.error("not a name")
        letter = regex.compile(rf"(?=[\p{{L}}\p{{M}}])\p{{Script_Extensions={script}}}")
    except regex.error as error:
        raise InputError(f"Unicode has no script '{script}': give a name such as Latin, Arabic or Han.") from error
    points = map(ord, letter.findall("".join(map(chr, _CODE_POINTS))))
    runs = [[point for _, point in run] for _, run in itertools.groupby(enumerate(points), lambda at: at[1] - at[0])]
    return "".join(f"{chr(run[0])}-{chr(run[-1])}" for run in runs) + r"'\u200c\u200d"

"""Changes some settings of a config file, and keeps the user's other settings, comments and order."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from device_app.config import FORMAT, Config, parse_config, read_config_text
from device_app.errors import InputError
from device_app.packs.files import replacing


def update_config(path: Path, changes: Mapping[str, Any]) -> Config:
    """Keys are dotted, as in "sound.headset", and None removes one. Nothing is written unless the result is valid."""
    before = read_config_text(path) if path.exists() else f"format = {FORMAT}\n"
    try:
        document = tomlkit.parse(before)
        for key, value in changes.items():
            _assign(document, key.split("."), value)
    except (TOMLKitError, TypeError, AttributeError):
        parse_config(before, path)
        raise InputError(f"{path} is written in a way that cannot be edited: change it by hand.") from None
    after = tomlkit.dumps(document)
    config = parse_config(after, path)
    target = path.resolve()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with replacing(target) as draft:
            draft.write_text(after, encoding="utf-8")
            if target.exists():
                shutil.copymode(target, draft)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Name another file with --config.") from None
    return config


def _assign(table: Any, keys: list[str], value: Any) -> None:
    key, *rest = keys
    if rest and key in table:
        _assign(table[key], rest, value)
    elif value is None:
        table.pop(key, None)
    else:
        for inner in reversed(rest):
            value = {inner: value}
        table[key] = value

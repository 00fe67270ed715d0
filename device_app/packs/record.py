"""What `setup` writes down about an installed pack and about each model."""

from pathlib import Path
from typing import Any

import msgspec

from device_app.errors import PackError
from device_app.packs.files import differing, digests
from device_app.packs.manifest import Name, Profile, Role, Sha256, Strict
from device_app.packs.pack import Model

FORMAT = 1
RECORD = "pack.json"
RECEIPT = "checksums.json"
CACHE = "cache"


class Selection(Strict, frozen=True):
    """The user's wishes, which the next `setup` remembers."""

    profile: Profile = Profile.STANDARD
    baseline: bool = False
    chosen: tuple[str, ...] = ()
    memory_mb: int | None = None


class InstalledModel(Strict, frozen=True):
    """A model that passed the acceptance test in this role, on this machine."""

    language: str
    """Whose manifest lists it."""
    role: Role
    name: Name
    backend: Name
    folder: Name
    options: dict[str, Any]
    licence: str
    memory_mb: int
    """As measured; 0 where the system cannot tell."""

    def model(self, models: Path) -> Model:
        return Model(self.name, self.backend, models / self.folder, self.options)


class PackRecord(Strict, frozen=True):
    format: int
    pair: str
    selection: Selection
    models: tuple[InstalledModel, ...]
    files: dict[str, Sha256]
    """The pack's text. Its cache is left out: that checks itself, and a newer program may bring it up to date."""


class _Versioned(msgspec.Struct):
    format: int


def encode(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"


def decode_record(content: bytes, origin: Path) -> PackRecord:
    try:
        if (found := msgspec.json.decode(content, type=_Versioned).format) != FORMAT:
            raise PackError(
                f"{origin} has pack format {found}, and this Dragoman reads {FORMAT}: "
                "upgrade Dragoman, or make the pack again with `dragoman setup`."
            )
        return msgspec.json.decode(content, type=PackRecord)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise PackError(f"{origin} is damaged ({error}): make the pack again with `dragoman setup`.") from error


def read_record(version: Path) -> PackRecord:
    return decode_record((version / RECORD).read_bytes(), version / RECORD)


def text_digests(version: Path) -> dict[str, str]:
    return {name: digest for name, digest in digests(version).items() if not name.startswith(f"{CACHE}/")}


def write_receipt(model_folder: Path) -> None:
    (model_folder / RECEIPT).write_bytes(encode(digests(model_folder)))


def read_receipt(model_folder: Path) -> dict[str, str] | None:
    try:
        return msgspec.json.decode((model_folder / RECEIPT).read_bytes(), type=dict[str, str])
    except (OSError, msgspec.DecodeError, UnicodeDecodeError):
        return None


def damaged_model_files(model_folder: Path) -> list[Path]:
    receipt = read_receipt(model_folder)
    return [model_folder / RECEIPT] if receipt is None else differing(model_folder, receipt)

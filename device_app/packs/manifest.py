"""A side's manifest.toml: the models that could fill each role, best first, and how to test them."""

import tomllib
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import unquote, urlsplit

import msgspec

from device_app.errors import PackError

FORMAT = 1
MANIFEST = "manifest.toml"
SHIPPED_MODELS = "models"
"""The folder beside a manifest that holds models which need no download."""

Name = Annotated[str, msgspec.Meta(pattern=r"\A[A-Za-z0-9][A-Za-z0-9_.-]*\Z", max_length=100)]
Sha256 = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-fA-F]{64}\Z")]
_MIN_SENTENCES = 3


class Role(StrEnum):
    VOICE = "voice"
    RECOGNIZER = "recognizer"
    FROM_ENGLISH = "from_english"
    TO_ENGLISH = "to_english"


class Profile(StrEnum):
    STANDARD = "standard"
    HANDHELD = "handheld"


class Strict(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A misspelt key is an error, not a silent default."""


class RemoteFile(Strict, frozen=True):
    """For a `.gz`, the size and checksum are those of what is inside."""

    url: Annotated[str, msgspec.Meta(pattern=r"\Ahttps?://[^/\s]+/\S*[^/\s]\Z")]
    bytes: int | None = None
    sha256: Sha256 | None = None
    md5: str | None = None

    def __post_init__(self) -> None:
        if self.installed_name in ("", ".", "..") or set(self.name) & set("/\\:\0"):
            raise ValueError("the address must end in a file name")

    @property
    def name(self) -> str:
        return unquote(urlsplit(self.url).path.rpartition("/")[2])

    @property
    def installed_name(self) -> str:
        return self.name.removesuffix(".gz")


class Candidate(Strict, frozen=True):
    name: Name
    backend: Name
    licence: str
    without: str = ""
    """What it costs the user to go without it."""
    memory_mb: int = 0
    """As declared, so that a model far over the budget is not even downloaded."""
    files: tuple[RemoteFile, ...] = ()
    folder: Name | None = None
    """Under SHIPPED_MODELS, in place of `files`."""
    adaptation: Name | None = None
    """Under SHIPPED_MODELS: what `dragoman-build adapt` made, which is added to a Whisper model's `files`."""
    options: dict[str, Any] = {}
    profiles: tuple[Profile, ...] = tuple(Profile)
    opt_in: bool = False
    always: bool = False
    """Installed behind a better one too, as its second opinion; a recognizer only if both fit the budget."""
    untried: bool = False
    """Never downloaded or run by this project, so even its checksums are second-hand."""

    def __post_init__(self) -> None:
        if self.files and self.folder:
            raise ValueError("give `files` or `folder`, not both")


class Sample(Strict, frozen=True):
    """An acceptance sentence."""

    text: str
    spoken: str | None = None
    english: str | None = None


class Manifest(Strict, frozen=True):
    format: int
    language: str
    sentences: Annotated[tuple[Sample, ...], msgspec.Meta(min_length=_MIN_SENTENCES)]
    recognizer_budget_mb: dict[Profile, int] = {}
    voice: tuple[Candidate, ...] = ()
    recognizer: tuple[Candidate, ...] = ()
    from_english: tuple[Candidate, ...] = ()
    to_english: tuple[Candidate, ...] = ()

    def __post_init__(self) -> None:
        if (self.from_english or self.to_english) and not all(sample.english for sample in self.sentences):
            raise ValueError("to test a translator, every one of `sentences` needs its `english`")
        if self.recognizer and not self.voice:
            raise ValueError("to test a recognizer, there must be a `voice`")
        if any(candidate.always for candidate in self.voice):
            raise ValueError("a voice cannot be marked `always`")

    def candidates(self, role: Role) -> tuple[Candidate, ...]:
        candidates: tuple[Candidate, ...] = getattr(self, role)
        return candidates


def read_manifest(folder: Path, language: str) -> Manifest:
    path = folder / MANIFEST
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        if isinstance(found := table.get("format"), int) and found != FORMAT:
            raise PackError(f"{path} has format {found}, and this Dragoman reads {FORMAT}: upgrade it.")
        manifest = msgspec.convert(table, Manifest)
    except UnicodeDecodeError as error:
        raise PackError(f"{path} is not UTF-8: save it again as UTF-8.") from error
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise PackError(f"{path} needs correcting: {error}.") from error
    if manifest.language != language:
        raise PackError(f"{path} is for the language '{manifest.language}', not '{language}': check the pair.")
    return manifest

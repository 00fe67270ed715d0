"""The one config file. docs/config.md describes every key."""

import os
import re
import tomllib
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import msgspec.inspect
import platformdirs
from msgspec import Meta, field

from device_app.errors import InputError
from device_app.turn import DEFAULT_THRESHOLD
from hw.buttons.global_keyboard import KEYS
from hw.gestures import Timings

FORMAT = 1
SYSTEM_CONFIG = Path("/etc/dragoman/config.toml")
_LARGEST_BYTES = 1_000_000

_Share = Annotated[float, Meta(ge=0, le=1)]
_Seconds = Annotated[float, Meta(gt=0, le=86_400)]
_Name = Annotated[str, Meta(min_length=1)]


class Layout(StrEnum):
    TWO_BUTTONS = "two-buttons"
    ONE_BUTTON = "one-button"
    TOGGLE = "toggle"
    HANDS_FREE = "hands-free"


class Confirmation(StrEnum):
    FLOW = "flow"
    WHEN_UNSURE = "when-unsure"
    READ_BACK = "read-back"
    ALWAYS = "always"


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """Change one with `msgspec.structs.replace`."""


class Button(Section, frozen=True, kw_only=True, omit_defaults=True, tag_field="driver"):
    clicks: bool = False
    """It sends down and up together, however long it is held."""


class EvdevButton(Button, frozen=True, tag="evdev"):
    device: _Name
    """The kernel's name for it, or a path."""
    code: Annotated[int, Meta(ge=1, le=767)]
    grab: bool = False
    """Keeps all the device's keys from other programs."""

    @property
    def place(self) -> str:
        return f"key {self.code} of {self.device}"


class SerialButton(Button, frozen=True, tag="serial"):
    device: _Name
    line: Literal["cts", "dsr", "cd", "ri", "data"] = "cts"
    invert: bool = False
    baud: Annotated[int, Meta(ge=50, le=4_000_000)] = 9600
    down: _Name = "1"
    up: _Name = "0"
    """With `down`, what the device sends on the data line."""

    def __post_init__(self) -> None:
        if self.down in self.up or self.up in self.down:
            raise ValueError("down and up must differ, and neither may contain the other")

    @property
    def place(self) -> str:
        return f"{repr(self.down) if self.line == 'data' else self.line} of {self.device}"


class KeyboardButton(Button, frozen=True, tag="keyboard"):
    key: _Name
    """A key that works whichever window is in front."""

    def __post_init__(self) -> None:
        if self.key not in KEYS:
            named = ", ".join(key for key in KEYS if len(key) > 1 and not key[1].isdigit())
            raise ValueError(f"there is no key '{self.key}'; use a lower-case letter, a digit, f1 to f24, {named}")

    @property
    def place(self) -> str:
        return f"the key {self.key}"


AnyButton = EvdevButton | SerialButton | KeyboardButton


class ButtonRoles(Section, frozen=True):
    operator: AnyButton | None = None
    """The only button of a one-button layout."""
    respondent: AnyButton | None = None
    warning: AnyButton | None = None

    def __post_init__(self) -> None:
        places = [button.place for button in self.by_role().values()]
        if len(set(places)) < len(places):
            raise ValueError("two roles have the same button; give each its own, or use the one-button layout")

    def by_role(self) -> dict[str, AnyButton]:
        return {role: button for role, button in msgspec.structs.asdict(self).items() if button}


class Sound(Section, frozen=True):
    """Devices go by name; None is the system's default, or no such device."""

    microphone: _Name | None = None
    respondent_microphone: _Name | None = None
    loudspeaker: _Name | None = None
    headset: _Name | None = None
    """The operator's private output. Without one, everything goes to the loudspeaker."""
    volume: _Share = 1.0
    headset_volume: _Share = 1.0

    def __post_init__(self) -> None:
        if self.headset and self.headset.casefold() == (self.loudspeaker or "").casefold():
            raise ValueError("headset and loudspeaker are the same device; leave headset out to use one output")


class Record(Section, frozen=True):
    enabled: bool = False
    max_mb: Annotated[float, Meta(gt=0, le=100_000)] = 50


class Config(Section, frozen=True):
    format: int = FORMAT
    pairs: tuple[_Name, ...] = ()
    """The first is used at start. With none, every pack, in the order in which they were installed."""
    layout: Layout = Layout.TWO_BUTTONS
    confirmation: Confirmation = Confirmation.WHEN_UNSURE
    threshold: _Share = DEFAULT_THRESHOLD
    warning: _Name = "Stop!"
    """A phrase's id, or its English wording."""
    quiet: bool = False
    unattended: bool = False
    idle_s: _Seconds = 300
    low_battery_percent: Annotated[int, Meta(ge=0, le=100)] = 15
    sound: Sound = field(default_factory=Sound)
    buttons: ButtonRoles = field(default_factory=ButtonRoles)
    timings: Timings = field(default_factory=Timings)
    record: Record = field(default_factory=Record)

    @property
    def needed_buttons(self) -> tuple[str, ...]:
        """The roles without which the layout cannot be worked, when there is no terminal."""
        two = self.layout is Layout.TWO_BUTTONS and not self.unattended
        return ("operator", "respondent") if two else ("operator",)

    @property
    def missing_buttons(self) -> list[str]:
        return [role for role in self.needed_buttons if role not in self.buttons.by_role()]


def require_buttons(config: Config, path: Path) -> None:
    if config.missing_buttons:
        raise InputError(f"{path} has no {config.missing_buttons[0]} button: run `dragoman doctor --learn`.")


def default_config_path() -> Path:
    """In DRAGOMAN_HOME if that is set; otherwise the user's own, unless only the system has one."""
    if home := os.environ.get("DRAGOMAN_HOME"):
        return Path(home) / "config.toml"
    own = platformdirs.user_config_path("dragoman", appauthor=False) / "config.toml"
    return SYSTEM_CONFIG if not os.path.exists(own) and os.path.exists(SYSTEM_CONFIG) else own  # noqa: PTH110


def load_config(path: Path | None = None) -> Config:
    """A file that was named must exist. With no default file, every setting has its default."""
    if path is None and not default_config_path().exists():
        return Config()
    path = path or default_config_path()
    return parse_config(read_config_text(path), path)


def read_config_text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(_LARGEST_BYTES + 1)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. `dragoman doctor --learn` writes a config.") from None
    if len(text) > _LARGEST_BYTES:
        raise InputError(f"{path} is over 1 MB, too large for a config: check the path.")
    return text


def parse_config(text: str, path: Path) -> Config:
    try:
        settings = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}. Correct that line.") from None
    if isinstance(found := settings.get("format"), int) and found != FORMAT:
        raise InputError(f"{path} has format {found!r}, and this program reads format {FORMAT}: upgrade Dragoman.")
    try:
        return msgspec.convert(settings, Config)
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: {_explain(str(error))}") from None


def _explain(complaint: str) -> str:
    """Rewords msgspec's complaint around the key as the user wrote it, with the choices that are open there."""
    problem, _, place = complaint.partition(" - at `$.")
    keys = place.rstrip("`").split(".") if place else []
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", problem, re.DOTALL):
        return f"unknown key '{'.'.join([*keys, unknown[1]])}'. Use one of: {_choices(keys)}."
    if problem.startswith(("Invalid enum value", "Invalid value")):
        return f"'{'.'.join(keys)}' cannot be {problem.partition('value ')[2]}. Use one of: {_choices(keys)}."
    problem = problem.replace("Object missing required field", "needs the key").replace(" | null", "")
    return f"'{'.'.join(keys)}': {problem[0].lower()}{problem[1:]}."


def _choices(keys: list[str]) -> str:
    """The keys of a table, or the values of a key."""
    inspect = msgspec.inspect
    kinds = [inspect.type_info(Config)]
    for key in keys:
        tables = [kind for kind in kinds if isinstance(kind, inspect.StructType)]
        if key == "driver":
            return ", ".join(str(table.tag) for table in tables)
        found = [entry.type for table in tables for entry in table.fields if entry.name == key]
        kinds = [each for kind in found for each in (kind.types if isinstance(kind, inspect.UnionType) else [kind])]
    names: list[object] = []
    for kind in kinds:
        if isinstance(kind, inspect.StructType):
            names += [entry.name for entry in kind.fields]
        elif isinstance(kind, inspect.EnumType):
            names += [member.value for member in kind.cls]
        elif isinstance(kind, inspect.LiteralType):
            names += kind.values
    return ", ".join(dict.fromkeys(map(str, names)))

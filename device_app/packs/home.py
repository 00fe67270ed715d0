"""The folders that packs are installed in."""

import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from device_app.errors import InputError

_PAIR = re.compile(r"en-[a-z][a-z0-9_]{1,15}")


@dataclass(frozen=True)
class Home:
    """Holds any number of packs. Only `user_folder` has anything that `setup` cannot make again."""

    root: Path

    @property
    def packs(self) -> Path:
        return self.root / "packs"

    @property
    def models(self) -> Path:
        """Shared by every pack and version."""
        return self.root / "models"

    @property
    def downloads(self) -> Path:
        return self.root / "downloads"

    @property
    def scratch(self) -> Path:
        """Unfinished work and things on their way out; on the same disk, so that a rename moves them."""
        return self.root / "scratch"

    @property
    def setup_lock(self) -> Path:
        return self.root / "setup.lock"

    @property
    def order(self) -> Path:
        """The pairs, one a line, in the order in which they were first installed."""
        return self.packs / "order"

    def pointer(self, pair: str) -> Path:
        """The file that names the version in use. Replacing it is the whole switch-over."""
        return self.packs / check_pair(pair) / "current"

    def user_folder(self, pair: str) -> Path:
        return self.root / "user" / check_pair(pair)

    def pairs(self) -> list[str]:
        return sorted(path.parent.name for path in self.packs.glob("*/current") if _PAIR.fullmatch(path.parent.name))

    def listed_pairs(self) -> list[str]:
        """As `order` has them. A user's list also places the system's packs."""
        try:
            return self.order.read_text(encoding="ascii", errors="replace").split()
        except OSError:
            return []


def check_pair(pair: str) -> str:
    if not _PAIR.fullmatch(pair) or pair == "en-en":
        raise InputError(f"'{pair}' is not a language pair: write English first and in lower case, as in en-fa.")
    return pair


def homes() -> list[Home]:
    """In the order they are searched: the user's, then the system's. DRAGOMAN_HOME stands in for both."""
    if override := os.environ.get("DRAGOMAN_HOME"):
        return [Home(Path(override).expanduser().absolute())]
    # Not XDG_DATA_DIRS, which differs between a desktop session, sudo and a service.
    system = "/usr/local/share/dragoman" if sys.platform == "linux" else platformdirs.site_data_dir("dragoman", False)
    return [Home(platformdirs.user_data_path("dragoman", False)), Home(Path(system))]

"""A user's own entry in the phrasebook."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class UserPhrase:
    """Adds a phrase or, under a shipped phrase's id, corrects or disables that one.

    Its text is literal: brackets and slashes are not syntax. Only a correction of a shipped phrase that has slots is
    read for `{slot}` and `<one/many>`, and it must keep the same slots. Each mapping is by language code.
    """

    id: str
    """`<domain>/<name>`; an id with no `/` falls in the domain `user`."""
    text: Mapping[str, str] = field(default_factory=dict)
    """A new phrase needs both languages. A correction keeps the shipped wording of a language that it leaves out."""
    spoken: Mapping[str, str] = field(default_factory=dict)
    """Romanization with vowels. A corrected text without one loses the shipped romanization."""
    variants: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Other ways to say it. In a correction they are added to the shipped ones."""
    disabled: bool = False
    reviewed: bool = False
    """Whether a person has checked it."""
    text_f: Mapping[str, str] = field(default_factory=dict)
    """The wording for a woman addressed. Left out, the shipped one stays; empty, she is addressed with `text`."""
    spoken_f: Mapping[str, str] = field(default_factory=dict)


class StoredPhrases(list[UserPhrase]):
    """Phrases that are on the disk already, so their indexes may be saved too. Those for one run never are."""

    def __init__(self, phrases: Iterable[UserPhrase], index_folder: Path) -> None:
        super().__init__(phrases)
        self.index_folder = index_folder

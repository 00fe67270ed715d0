"""What a voice is asked to say in one breath."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Phonemes:
    """One word's sounds, built from a pack's own table and so never from a user's characters."""

    espeak: str
    ipa: str


@dataclass(frozen=True)
class Sentence:
    words: tuple[str | Phonemes, ...]
    """A string is plain text, read by espeak-ng's rules for the voice's language."""
    ending: str = "."
    """`.`, `,`, `?` or `!`: it sets the tune."""

"""What the program knows about a language. All of it is read from that language's `language.toml`."""

from device_app.language.language import Language

__all__ = ["Language"]

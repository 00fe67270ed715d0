"""How a recognizer would write a text. Scored as its writer spelt it, a right sentence can lose to a wrong one."""

from collections.abc import Sequence

from device_app.language.rules import Rules, rewrite

_KEY = "sound.recognized_as"


class RecognizerSpellings:
    def __init__(self, rules: Rules) -> None:
        self.spaced = not rules.get("spelling.unspaced", "")
        self._ways = [rules.exact_rewrites(_KEY, pairs) for pairs in rules.get(_KEY, [])]

    def ways(self, text: str) -> list[str]:
        return [rewrite(text, way) for way in self._ways]

    def of(self, texts: Sequence[str], transcript: str) -> list[list[str]]:
        """A text's own spelling counts too if the recognizer has just written that way itself."""
        own = not self._ways or any(way != transcript for way in self.ways(transcript))
        return [list(dict.fromkeys([text] * own + self.ways(text))) for text in texts]

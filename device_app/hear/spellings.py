"""How a recognizer would write a text. Scored as its writer spelt it, a right sentence can lose to a wrong one."""

import regex

from device_app.errors import PackError
from device_app.language.rules import Rules, rewrite


class RecognizerSpellings:
    def __init__(self, rules: Rules) -> None:
        self.spaced = not rules.get("spelling.unspaced", "")
        try:
            # Not through `Rules.rewrites`, which would respell the letters that are written out.
            self._ways = [
                [(regex.compile(old), new) for old, new in rewrites]
                for rewrites in rules.get("sound.recognized_as", [])
            ]
        except (regex.error, TypeError, ValueError) as error:
            raise PackError(f"{rules.path}: 'sound.recognized_as' must hold lists of rewrites ({error}).") from error

    def of(self, text: str, transcript: str) -> list[str]:
        """The text's own spelling counts too if the recognizer has just written that way itself."""
        own = [text] if not self._ways or any(rewrite(transcript, way) != transcript for way in self._ways) else []
        return list(dict.fromkeys([*own, *(rewrite(text, way) for way in self._ways)]))

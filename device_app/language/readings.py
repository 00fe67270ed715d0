"""How each letter is read, in a script whose letters do not show their sound."""

from functools import cached_property

from device_app.language.rules import Rules, rewrite
from device_app.language.tables import read_table


class Readings:
    """Without `sound.table`, it changes no text."""

    def __init__(self, rules: Rules) -> None:
        name = rules.get("sound.table", "")
        rows = read_table(rules.folder / name, ("spoken", "letters")) if name else ()
        self._letters = [(row["spoken"], row["letters"]) for _, row in rows]
        self._near = rules.rewrites("sound.near", whole_words=False)
        self.homophones_ask: bool = rules.get("sound.homophones_ask", False)

    def sounds(self, text: str, exact: bool) -> str:
        """Unless it is `exact`, readings that are easily misheard as each other become one."""
        return text.translate(self._exact if exact else self._rough)

    def spell(self, text: str) -> str:
        """With a space between two readings."""
        spelt = (f" {self._exact[ord(letter)]} " if ord(letter) in self._exact else letter for letter in text)
        return " ".join("".join(spelt).split())

    @cached_property
    def _exact(self) -> dict[int, str]:
        return {ord(letter): spoken for spoken, letters in self._letters for letter in letters}

    @cached_property
    def _rough(self) -> dict[int, str]:
        rough = ((rewrite(spoken, self._near), letters) for spoken, letters in self._letters)
        return {ord(letter): spoken for spoken, letters in rough for letter in letters}

"""Which form of a word goes with a number."""

import re
from dataclasses import dataclass

from device_app.errors import PackError
from device_app.language.rules import Rules

_ONE_AND_OTHER = [{"values": "1"}]
_RANGE = re.compile(r"(\d+)(?:-(\d+))?")


@dataclass(frozen=True)
class NumberClass:
    values: range
    silent: bool
    """Its form says the number by itself, as an Arabic dual does."""


class NumberAgreement:
    """A word has a form for each class, in order, and one more for every other number."""

    def __init__(self, rules: Rules) -> None:
        self._classes = []
        for entry in rules.get("numbers.agreement", _ONE_AND_OTHER):
            if not isinstance(entry, dict) or not (found := _RANGE.fullmatch(str(entry.get("values")))):
                raise PackError(f'{rules.path}: each of \'numbers.agreement\' needs values such as "2" or "3-10".')
            values = range(int(found[1]), int(found[2] or found[1]) + 1)
            self._classes.append(NumberClass(values, bool(entry.get("silent"))))
        self.form_count = len(self._classes) + 1

    def form_for(self, digits: str) -> int:
        places = (place for place, each in enumerate(self._classes) if digits.isdigit() and int(digits) in each.values)
        return next(places, len(self._classes))

    def is_silent(self, form: int) -> bool:
        return form < len(self._classes) and self._classes[form].silent

"""Verb forms: a prefix, a stem and an ending, each with its standard and colloquial spellings."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from device_app.language.rules import Rules
from device_app.language.tables import expand_choices, listed, read_table


@dataclass(frozen=True)
class Verb:
    standard: str
    labels: tuple[str, ...]
    """Its meaning features, such as `negation` and `subject:1`."""
    opposite: str | None
    """The same form with the negation added or taken away."""


@dataclass(frozen=True)
class _Affix:
    standard: str
    labels: tuple[str, ...]


@dataclass(frozen=True)
class _Paradigm:
    prefixes: Mapping[str, _Affix]
    stems: Mapping[str, str]
    endings: Mapping[str, _Affix]


class Inflection:
    def __init__(self, rules: Rules) -> None:
        table = rules.get("verbs.table", "")
        rows = [row for _, row in read_table(rules.folder / table, ())] if table else []
        self._paradigms = [
            _Paradigm(
                _affixes(rules, paradigm["prefixes"]),
                _stems(rules, rows, paradigm["stems"]),
                _affixes(rules, rules.get(f"verbs.endings.{paradigm['endings']}")),
            )
            for paradigm in rules.get("verbs.paradigms", [])
        ]
        self._by_initial: dict[str, list[tuple[str, _Paradigm]]] = defaultdict(list)
        for paradigm in self._paradigms:
            for prefix in paradigm.prefixes:
                self._by_initial[prefix[:1]].append((prefix, paradigm))

    def analyse(self, word: str) -> Verb | None:
        """By the first paradigm that fits, unless the word is also a standard form: that is never respelled."""
        readings = list(self._readings(word))
        return next((verb for verb in readings if verb.standard == word), readings[0] if readings else None)

    def _readings(self, word: str) -> Iterator[Verb]:
        """Those with a prefix come before those without."""
        for written, paradigm in (*self._by_initial.get(word[:1], ()), *self._by_initial.get("", ())):
            if not word.startswith(written):
                continue
            rest = word[len(written) :]
            for cut in range(len(rest), 0, -1):
                if (stem := paradigm.stems.get(rest[:cut])) and (ending := paradigm.endings.get(rest[cut:])):
                    prefix = paradigm.prefixes[written]
                    others = [other.standard for other in paradigm.prefixes.values() if other != prefix]
                    tail = stem + ending.standard
                    opposite = others[0] + tail if others else None
                    yield Verb(prefix.standard + tail, prefix.labels + ending.labels, opposite)


def _affixes(rules: Rules, table: Mapping[str, str]) -> dict[str, _Affix]:
    """A key lists affixes, each as `standard/other/...`, and its value is their labels."""
    affixes: dict[str, _Affix] = {}
    for key, labels in table.items():
        for spellings in (entry for item in rules.plain(key).split(",") for entry in expand_choices(item)):
            forms = spellings.split("/")
            affixes |= dict.fromkeys(forms, _Affix(forms[0], tuple(labels.split())))
    return affixes


def _stems(rules: Rules, rows: list[dict[str, str]], columns: list[str]) -> dict[str, str]:
    """Each verb's stems come from the first of `columns` that it fills; `-` means that it has none."""
    stems: dict[str, str] = {}
    for row in rows:
        forms = listed(rules.plain(next((row[column] for column in columns if row.get(column)), "")))
        stems = {form: forms[0] for form in forms if form != "-"} | stems
    return stems

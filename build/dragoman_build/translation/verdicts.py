"""Sheets that say whether a model's own translations kept their meaning."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from device_app.errors import InputError
from device_app.language.tables import read_table
from dragoman_build.corpus import corpus_files

Verdicts = Mapping[str, Mapping[str, Mapping[str, bool]]]
"""By the source's language, the source and the translation: whether it is right."""

_VERDICTS = {"right": True, "wrong": False}


def read_verdicts(paths: Iterable[Path], languages: Collection[str]) -> Verdicts:
    verdicts: dict[str, dict[str, dict[str, bool]]] = {code: {} for code in languages}
    for path in corpus_files(paths):
        for place, row in read_table(path, ("lang", "text", "translation", "verdict")):
            if row["lang"] not in verdicts:
                raise InputError(f"{place}: 'lang' must be {' or '.join(languages)}.")
            if (right := _VERDICTS.get(row["verdict"].lower())) is None:
                raise InputError(f"{place}: 'verdict' must be right or wrong.")
            verdicts[row["lang"]].setdefault(row["text"], {})[row["translation"]] = right
    return verdicts

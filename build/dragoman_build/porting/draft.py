"""Changes to a pack's text, made on a copy and kept only if the whole still loads."""

import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import tomlkit

from device_app.conversation.prompts import FILE as PROMPTS_FILE
from device_app.errors import InputError, PackError
from device_app.language.rules import FILE_NAME as RULES_FILE
from device_app.packs.files import copy_files, differing, digests, replacing
from device_app.packs.manifest import MANIFEST, SHIPPED_MODELS, read_manifest
from device_app.packs.pack import Side
from device_app.phrasebook import Phrasebook
from device_app.phrasebook.loader import PHRASES, SLOTS
from device_app.speak.shipped_text import rows
from device_app.text_files import read_text
from device_app.user_phrases.spreadsheet import FEMININE, VARIANT_SEPARATOR
from dragoman_build.porting import questions, rules
from dragoman_build.porting.sheet import GENDER, Answer
from dragoman_build.source_pack import SourcePack

_Key = tuple[str, str]
"""A row's id and form."""
_FORM = re.compile("[a-z_]*")
_RETIRED_FILE = "retired.tsv"
"""Wordings that were replaced while their romanization stayed in the sheet, where each later `fill` meets it again."""


class Draft:
    def __init__(self, source: SourcePack, folder: Path) -> None:
        self.folder = folder
        self.code = source.other.code
        self.manifest, self._rules = (tomlkit.parse(read_text(folder / name)) for name in (MANIFEST, RULES_FILE))
        self.notes: list[str] = []
        self._source = source
        self._retired = {(row["id"], row["spoken"]): row for row in rows(folder, _RETIRED_FILE)}
        self._tables: dict[Path, dict[_Key, dict[str, str]]] = {}
        self._origins: dict[tuple[Path, _Key], str] = {}
        self._samples: dict[str, dict[str, str]] = {}
        asked = [*questions.basics(source, True), *questions.phrases(source), *questions.slot_values(source)]
        self._ids = {line[0] for line in (*asked, *questions.basics(source, False))}

    def take(self, answer: Answer) -> None:
        kind, name, *rest = *answer.id.split("/"), "", ""
        if answer.id not in self._ids and not (f"{kind}/{name}/{rest[0]}" in self._ids and kind == SLOTS):
            raise answer.fault(f"'{answer.id}' is no id that the workshop gave out: restore the id column")
        if answer.text_f and kind in (rules.NUMBERS, rules.MEANINGS, questions.SAMPLES):
            raise answer.fault(f"this row has no wording for a woman: put all of it under '{self.code}'")
        if kind in (rules.NUMBERS, rules.MEANINGS):
            rules.apply(self._rules, answer)
        elif kind == questions.SAMPLES:
            spoken = {"spoken": answer.spoken} if answer.spoken else {}
            self._samples[name] = {"text": answer.text, **spoken, "english": answer.english}
        elif kind == questions.PROMPTS:
            self._set(self.folder / PROMPTS_FILE, (name, ""), answer)
        elif kind != SLOTS:
            self._set(self.folder / PHRASES / f"{kind}.tsv", (name, ""), answer)
        elif _FORM.fullmatch(rest[1]):
            self._set(self.folder / SLOTS / f"{name}.tsv", (rest[0], rest[1]), answer)
        else:
            raise answer.fault(f"a form is named in lower-case letters, not '{rest[1]}'")

    def write(self) -> Phrasebook:
        """Writes the copy, and loads it. A fault is reported at the sheet's line that caused it."""
        self._merge_samples()
        for name, document in (MANIFEST, self.manifest), (RULES_FILE, self._rules):
            (self.folder / name).write_text(tomlkit.dumps(document), encoding="utf-8")
        if self._retired:
            self._tables[self.folder / _RETIRED_FILE] = self._retired
        for path, table in self._tables.items():
            columns = list(dict.fromkeys(column for row in table.values() for column in row))
            lines = [columns, *([row.get(column, "") for column in columns] for row in table.values())]
            path.parent.mkdir(exist_ok=True)
            path.write_text("".join("\t".join(line) + "\n" for line in lines), encoding="utf-8")
        try:
            read_manifest(self.folder, self.code)
            book = Phrasebook.load(replace(self._source.pack, other=Side(self.code, self.folder)))
            book.languages[self.code].meaning  # noqa: B018
        except PackError as error:
            raise InputError(f"{self._in_sheets(str(error))} Nothing was changed.") from error
        return book

    def _set(self, path: Path, key: _Key, answer: Answer) -> None:
        if path not in self._tables:
            self._tables[path] = {(row["id"], row.get("form", "")): row for row in rows(path.parent, path.name)}
        row = self._tables[path].setdefault(key, {"id": key[0], **({"form": key[1]} if key[1] else {})})
        old = dict(row)
        row |= self._wording(answer.id, old, answer.text, answer.spoken)
        if answer.text_f or (self.code + FEMININE in answer.cells and "text_f" in row):
            row |= self._wording(answer.id, old, answer.text_f, answer.spoken_f, "_f")
        if row["text"] != old.get("text") and row.get("text_f") and row["text_f"] == old.get("text_f"):
            advice = f"correct it under '{self.code}{FEMININE}', or empty that cell"
            self.notes.append(f"{answer.place}: the text is new, but a woman still hears '{row['text_f']}': {advice}")
        if answer.gender or (GENDER in answer.cells and GENDER in row):
            row[GENDER] = answer.gender
        if self.code in answer.row.variants and (answer.variants or "variants" in row):
            row["variants"] = VARIANT_SEPARATOR.join(answer.variants)
        self._origins[path, key] = answer.place

    def _wording(self, id_: str, old: Mapping[str, str], text: str, spoken: str, suffix: str = "") -> dict[str, str]:
        """A new text retires the old one's romanization, which the voice would otherwise say in its place."""
        old_text, old_spoken = old.get(f"text{suffix}"), old.get(f"spoken{suffix}", "")
        key = id_ + suffix, spoken
        if old_text and text != old_text and spoken and spoken == old_spoken:
            self._retired[key] = {"id": key[0], "text": old_text, "spoken": spoken}
        if key in self._retired and self._retired[key]["text"] != text:
            spoken = ""
        return {f"text{suffix}": text, f"spoken{suffix}": spoken or (old_spoken if text == old_text else "")}

    def _merge_samples(self) -> None:
        if not self._samples:
            return
        old = {sample.get("english"): sample for sample in self.manifest["sentences"].unwrap()}
        kept = {english: sample for english, sample in old.items() if english != sample["text"]}
        for name, sample in self._samples.items():
            id_, before = f"{questions.SAMPLES}/{name}", old.get(sample["english"], {})
            wording = self._wording(id_, before, sample["text"], sample.get("spoken", ""))
            kept[sample["english"]] = {key: value for key, value in (sample | wording).items() if value}
        if len(kept) < min(len(old), 3):
            raise InputError(f"Translate at least three of the rows {questions.SAMPLES}/... Nothing was changed.")
        self.manifest["sentences"] = list(kept.values())
        self._samples = {}

    def _in_sheets(self, message: str) -> str:
        for path, table in self._tables.items():
            for line, key in enumerate(table, 2):
                if f"{path}:{line}:" in message and (path, key) in self._origins:
                    message = message.replace(f"{path}:{line}:", f"{self._origins[path, key]}:")
        advice = " Translate some of its values in slots.csv too." if "there is no slot type" in message else ""
        return message.replace(str(self.folder), str(self._source.folder)) + advice


@contextmanager
def drafting(source: SourcePack) -> Iterator[Draft]:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch) / source.pair
        copy_files(source.folder, folder, skip=(SHIPPED_MODELS,))
        yield Draft(source, folder)
        for path in differing(source.folder, digests(folder)):
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as new:
                shutil.copyfile(folder / path.relative_to(source.folder), new)

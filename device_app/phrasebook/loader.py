"""Reads and checks the files of docs/phrasebook-format.md."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from device_app.errors import InputError, PackError
from device_app.language import Language
from device_app.language.tables import read_table
from device_app.phrasebook.entries import CRITICAL, DANGER, PLAN, URGENT, Phrase, SlotValue, Speaker
from device_app.phrasebook.user_phrase import UserPhrase
from device_app.phrasebook.wording import AGREEMENT_PATTERN, DIGITS, GENDERS, NUMBER, SLOT_PATTERN, Text
from device_app.turn import ENGLISH

PHRASES, SLOTS = "phrases", "slots"
MAX_WORDINGS = 2000
_TAGS = frozenset({URGENT, DANGER, CRITICAL, PLAN})
_ID = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
_CHOICE = re.compile(r"\([^(){}|]*/[^(){}|]*\)")
_STRAY = re.compile(r"[(){}<>]")

SlotValues = dict[str, dict[str, SlotValue]]


@dataclass(frozen=True)
class Forms:
    """What a wording may ask for in one language."""

    by_type: Mapping[str, frozenset[str]]
    after_a_number: int


def load(languages: Mapping[str, Language]) -> tuple[dict[str, Phrase], SlotValues]:
    """The phrases and slot values that both languages have."""
    folders = {code: language.rules.folder for code, language in languages.items()}
    rows = {code: dict(_slot_rows(folder)) for code, folder in folders.items()}
    forms = {code: _forms(found, languages[code]) for code, found in rows.items()}
    values: SlotValues = defaultdict(dict)
    other = next(code for code in folders if code != ENGLISH)
    for (kind, name), by_form in rows[other].items():
        if (kind, name) not in rows[ENGLISH]:
            raise PackError(f"{next(iter(by_form.values()))[0]}: the English side has no {kind} '{name}'.")
        texts = {
            code: _value_texts(rows[code][kind, name], forms[code], kind, rows[ENGLISH][kind, name]) for code in rows
        }
        values[kind][name] = SlotValue(kind, name, texts)
    _refuse_loops(values, folders[other])
    phrases = {phrase.id: phrase for phrase in _phrases(folders, other, forms)}
    return phrases, dict(values)


def forms_of(values: SlotValues, language: Language) -> Forms:
    listed = {kind: frozenset(next(iter(by_id.values())).texts[language.code]) for kind, by_id in values.items()}
    return Forms(listed | dict.fromkeys((NUMBER, DIGITS), frozenset({""})), language.agreement.form_count)


def apply_user_phrase(entry: UserPhrase, base: Phrase | None, forms: Mapping[str, Forms]) -> Phrase | None:
    """None for a mark on a phrase that the pack no longer has."""
    if base is None and not all(entry.text.get(code, "").strip() for code in forms):
        if entry.disabled or "/" in entry.id:
            return None
        raise InputError(f"Phrase '{entry.id}' needs its text in {' and in '.join(forms)}.")
    names = _slot_names(base.texts[ENGLISH].text) if base and not base.texts[ENGLISH].literal else []
    texts = dict(base.texts) if base else {}
    for code in forms:
        new = texts[code] = replace(_overlaid(texts.get(code, Text("")), entry, code), literal=not names)
        for wording in (new.text, new.spoken, new.text_f, new.spoken_f, *new.user_variants) if names else ():
            if wording and (fault := _slot_fault(wording, names, forms[code])):
                raise InputError(f"Phrase '{entry.id}', {code}: {fault}")
    changed = base is None or base.from_user or any(_is_reworded(base.texts[code], texts[code]) for code in forms)
    phrase = base or Phrase(entry.id, texts)
    return replace(phrase, texts=texts, from_user=changed, reviewed=entry.reviewed, disabled=entry.disabled)


def _overlaid(old: Text, entry: UserPhrase, code: str) -> Text:
    text, text_f = entry.text.get(code, "").strip() or old.text, entry.text_f.get(code, old.text_f).strip()
    return replace(
        old,
        text=text,
        spoken=entry.spoken.get(code, "").strip() or (old.spoken if text == old.text else ""),
        text_f=text_f,
        spoken_f=entry.spoken_f.get(code, "").strip() or (old.spoken_f if text_f == old.text_f else ""),
        user_variants=(*old.user_variants, *entry.variants.get(code, ())),
    )


def _is_reworded(old: Text, new: Text) -> bool:
    return (old.text, old.text_f) != (new.text, new.text_f)


def _phrases(folders: Mapping[str, Path], other: str, forms: Mapping[str, Forms]) -> Iterator[Phrase]:
    for path in sorted((folders[other] / PHRASES).glob("*.tsv")):
        english = _by_id(read_table(folders[ENGLISH] / PHRASES / path.name, ("id", "speaker", "text")))
        translated = _by_id(read_table(path, ("id", "text")))
        for name in translated.keys() - english.keys():
            raise PackError(f"{translated[name][0]}: the English side has no phrase '{name}'.")
        for name, (place, row) in english.items():
            if name not in translated:
                continue
            tags = frozenset(row.get("tags", "").split())
            if tags - _TAGS:
                raise PackError(f"{place}: unknown tag '{min(tags - _TAGS)}'. Use {', '.join(sorted(_TAGS))}.")
            if row["speaker"] not in Speaker.__members__.values():
                raise PackError(f"{place}: the speaker must be {', '.join(Speaker)}.")
            names = _slot_names(row["text"])
            expects, fact = row.get("expects", ""), row.get("fact", "")
            if expects not in ("", "yesno", "open", *forms[ENGLISH].by_type):
                raise PackError(f"{place}: expects must be yesno, open or a slot type, not '{expects}'.")
            if "{" in fact and not set(_slot_names(fact)) <= set(names):
                raise PackError(f"{place}: the fact names a slot that the text lacks.")
            texts = {
                ENGLISH: _text(place, row, names, forms[ENGLISH]),
                other: _text(*translated[name], names, forms[other]),
            }
            yield Phrase(f"{path.stem}/{name}", texts, Speaker(row["speaker"]), tags, expects, fact)


_Row = tuple[str, dict[str, str]]


def _by_id(rows: Iterable[_Row]) -> dict[str, _Row]:
    found: dict[str, _Row] = {}
    for place, row in rows:
        if not _ID.fullmatch(row["id"]):
            raise PackError(f"{place}: an id is lower-case words joined by '-', not '{row['id']}'.")
        if row["id"] in found:
            raise PackError(f"{place}: '{row['id']}' is already used at {found[row['id']][0]}.")
        found[row["id"]] = place, row
    return found


def _slot_rows(folder: Path) -> Iterator[tuple[tuple[str, str], dict[str, _Row]]]:
    for path in sorted((folder / SLOTS).glob("*.tsv")):
        rows = list(read_table(path, ("id", "text")))
        values: dict[str, dict[str, _Row]] = defaultdict(dict)
        for form in dict.fromkeys(row.get("form", "") for _, row in rows):
            for name, found in _by_id(found for found in rows if found[1].get("form", "") == form).items():
                values[name][form] = found
        yield from (((path.stem, name), by_form) for name, by_form in values.items())


def _forms(rows: Mapping[tuple[str, str], Mapping[str, _Row]], language: Language) -> Forms:
    forms: dict[str, frozenset[str]] = dict.fromkeys((NUMBER, DIGITS), frozenset({""}))
    for (kind, _), by_form in rows.items():
        forms[kind] = forms.get(kind, frozenset({""})).union(by_form)
    return Forms(forms, language.agreement.form_count)


def _value_texts(rows: Mapping[str, _Row], forms: Forms, kind: str, english: Mapping[str, _Row]) -> dict[str, Text]:
    # Falling back to the plain form would silently drop a "my" or a "your".
    for form in forms.by_type[kind] - rows.keys():
        raise PackError(f"{next(iter(rows.values()))[0]}: this value lacks the form '{form or 'plain'}'. Add its row.")
    names = _slot_names(next(iter(english.values()))[1]["text"])
    return {form: _text(place, row, names, forms) for form, (place, row) in rows.items()}


def _text(place: str, row: Mapping[str, str], names: list[str], forms: Forms) -> Text:
    cells = defaultdict(str, row)
    text = Text(cells["text"], cells["spoken"], cells["variants"], cells["text_f"], cells["spoken_f"], cells["gender"])
    if not text.text:
        raise PackError(f"{place}: the text is empty.")
    if text.gender not in ("", *GENDERS):
        raise PackError(f"{place}: the gender must be {', '.join(GENDERS)} or empty.")
    variants = _CHOICE.sub("", text.variants)
    for wording in (text.text, text.spoken, text.text_f, text.spoken_f, *variants.split("|")):
        if (names or _STRAY.search(wording)) and wording.strip() and (fault := _syntax_fault(wording, names, forms)):
            raise PackError(f"{place}: {fault}")
    if text.variants.count("/") > 10 and _count_wordings(text.variants) > MAX_WORDINGS:
        raise PackError(f"{place}: its choices make over {MAX_WORDINGS} wordings. Use fewer.")
    return text


def _count_wordings(variants: str) -> int:
    total = 0
    for variant in variants.split("|"):
        count = 1
        for choice in _CHOICE.findall(variant):
            count *= choice.count("/") + 1
        total += count
    return total


def _syntax_fault(wording: str, names: list[str], forms: Forms) -> str | None:
    if stray := _STRAY.search(AGREEMENT_PATTERN.sub("", SLOT_PATTERN.sub("", wording))):
        return f"stray '{stray[0]}'. A slot is {{type}}. A choice is (a/b): in variants only, with no slot in it."
    return _slot_fault(wording, names, forms)


def _slot_fault(wording: str, names: list[str], forms: Forms) -> str | None:
    slots = SLOT_PATTERN.findall(wording)
    for _, kind, _, _, form in slots:
        if kind not in forms.by_type:
            return f"there is no slot type '{kind}'."
        if form not in forms.by_type[kind]:
            return f"'{kind}' has no form '{form}' in this language."
    if sorted(slot[0] for slot in slots) != names or len(set(names)) < len(names):
        return f"every wording must have each slot of the English text once: {', '.join(names) or 'it has none'}."
    for slot, choices in AGREEMENT_PATTERN.findall(wording) if "<" in wording else ():
        if slot and slot not in names:
            return f"<{slot}:...> agrees with a slot that this wording lacks."
        if not slot and choices.count("/") + 1 != forms.after_a_number:
            return f"a word that agrees with a number has {forms.after_a_number} forms in this language."
    return None


def _slot_names(text: str) -> list[str]:
    return sorted(slot[0] for slot in SLOT_PATTERN.findall(text)) if "{" in text else []


def _refuse_loops(values: SlotValues, folder: Path) -> None:
    holds = {kind: {slot.type for value in by_id.values() for slot in value.slots} for kind, by_id in values.items()}

    def visit(kind: str, within: tuple[str, ...]) -> None:
        if kind in within:
            raise PackError(f"{folder / SLOTS / kind}.tsv: a {kind} holds a {kind}, through {' and '.join(within)}.")
        for inner in holds.get(kind, ()):
            visit(inner, (*within, kind))

    for kind in holds:
        visit(kind, ())

"""Works out what the rows of a spreadsheet change."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from device_app.phrasebook.user_phrase import UserPhrase
from device_app.turn import ENGLISH, Clause
from device_app.user_phrases.catalogue import Entry
from device_app.user_phrases.spreadsheet import FEMININE, Row


def changes(rows: Sequence[Row], entries: Mapping[str, Entry]) -> list[tuple[Row, Entry, Entry]]:
    """Each row that changes anything, with its phrase before and after."""
    taken = {row.phrase.id for row in rows}
    by_english: dict[str, list[Entry]] = {}
    for entry in entries.values():
        if entry.id not in taken:
            by_english.setdefault(entry.clause(ENGLISH).text.casefold(), []).append(entry)
    found = []
    for row in rows:
        # A row with no id corrects what has its English. A second row with that English is a phrase of its own.
        same_english = [] if row.id else by_english.pop(row.text[ENGLISH].casefold(), [])
        same_id = [entries[row.phrase.id]] if row.phrase.id in entries else []
        for before in same_id or same_english or [Entry(UserPhrase(row.phrase.id))]:
            after = replace(before, own=_corrected(before, row))
            if after != before or before.id not in entries:
                found.append((row, before, after))
    return found


def feminine_left_behind(before: Entry, after: Entry, language: str) -> str | None:
    """The same mistake is usually in both wordings, and a reviewer may have mended only one."""
    kept = after.feminine(language).text
    if kept and kept == before.feminine(language).text and after.clause(language).text != before.clause(language).text:
        return (
            f"the '{language}' text is new, but a woman still hears '{kept}': "
            f"give her wording under '{language}{FEMININE}', even if it is the same as a man's"
        )
    return None


def _corrected(entry: Entry, row: Row) -> UserPhrase:
    text, spoken, text_f, spoken_f = {}, {}, {}, {}
    for code in dict.fromkeys([*entry.own.text, *entry.own.spoken, *entry.shipped, *row.text, *row.spoken]):
        shipped = entry.shipped_clause(code)
        clause = _reworded(shipped, entry.clause(code), row.text.get(code), row.spoken.get(code))
        if clause.text != shipped.text:
            text[code] = clause.text
        if clause.spoken and clause != shipped:
            spoken[code] = clause.spoken
        shipped, feminine = entry.shipped_feminine(code), _feminine(entry, row, code, clause)
        if feminine.text != shipped.text:
            text_f[code] = feminine.text
        if feminine.spoken and feminine != shipped:
            spoken_f[code] = feminine.spoken
    is_same = (text, text_f) == (entry.own.text, entry.own.text_f)
    return UserPhrase(
        entry.id,
        text,
        spoken,
        {language: wordings for language, wordings in {**entry.own.variants, **row.variants}.items() if wordings},
        entry.own.disabled if row.disabled is None else row.disabled,
        entry.own.reviewed and is_same if row.reviewed is None else row.reviewed,
        text_f,
        spoken_f,
    )


def _reworded(shipped: Clause, current: Clause, text: str | None, spoken: str | None) -> Clause:
    text = text or current.text
    # An exported sheet still holds the romanization of the old text, beside the reviewer's new one.
    if any(text != old.text and spoken == old.spoken for old in (current, shipped)):
        spoken = None
    return Clause(text, spoken or (current.spoken if text == current.text else None))


def _feminine(entry: Entry, row: Row, code: str, masculine: Clause) -> Clause:
    current = entry.feminine(code)
    new = _reworded(entry.shipped_feminine(code), current, row.text_f.get(code), row.spoken_f.get(code))
    if new == current:
        return current
    new = replace(new, text=new.text or masculine.text)
    return Clause("") if new in (masculine, Clause(masculine.text)) else new


def keep(phrases: dict[str, UserPhrase], phrase: UserPhrase) -> None:
    """A shipped phrase that is back as it was needs no entry, and then follows the pack's upgrades again."""
    if phrase == UserPhrase(phrase.id):
        phrases.pop(phrase.id, None)
    else:
        phrases[phrase.id] = phrase

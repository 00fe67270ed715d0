"""Works out what the rows of a spreadsheet change."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from device_app.phrasebook.user_phrase import UserPhrase
from device_app.turn import ENGLISH
from device_app.user_phrases.catalogue import Entry
from device_app.user_phrases.spreadsheet import Row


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


def _corrected(entry: Entry, row: Row) -> UserPhrase:
    text, spoken = dict(entry.own.text), dict(entry.own.spoken)
    for language in {*row.text, *row.spoken}:
        shipped, current = entry.shipped_clause(language), entry.clause(language)
        new_text = row.text.get(language, current.text)
        new_spoken = row.spoken.get(language)
        is_shipped = new_text == shipped.text
        # An exported sheet still holds the romanization of the old text, beside the reviewer's new one.
        if (new_text != current.text and new_spoken == current.spoken) or (
            not is_shipped and new_spoken == shipped.spoken
        ):
            new_spoken = None
        if new_text == current.text:
            new_spoken = new_spoken or current.spoken
        text[language] = "" if is_shipped else new_text
        spoken[language] = "" if is_shipped and new_spoken == shipped.spoken else new_spoken or ""
    text = {language: wording for language, wording in text.items() if wording}
    return UserPhrase(
        entry.id,
        text,
        {language: wording for language, wording in spoken.items() if wording},
        {language: wordings for language, wordings in {**entry.own.variants, **row.variants}.items() if wordings},
        entry.own.disabled if row.disabled is None else row.disabled,
        entry.own.reviewed and text == entry.own.text if row.reviewed is None else row.reviewed,
    )


def keep(phrases: dict[str, UserPhrase], phrase: UserPhrase) -> None:
    """A shipped phrase that is back as it was needs no entry, and then follows the pack's upgrades again."""
    if phrase == UserPhrase(phrase.id):
        phrases.pop(phrase.id, None)
    else:
        phrases[phrase.id] = phrase

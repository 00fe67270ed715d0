"""The user's phrases for a run."""

from collections.abc import Sequence
from pathlib import Path

from device_app.errors import InputError
from device_app.packs.pack import Pack
from device_app.phrasebook.user_phrase import UserPhrase
from device_app.turn import ENGLISH
from device_app.user_phrases.catalogue import catalogue, unknown_id
from device_app.user_phrases.corrections import changes, feminine_left_behind
from device_app.user_phrases.spreadsheet import read_rows
from device_app.user_phrases.store import PhraseStore


def load_user_phrases(pack: Pack, files: Sequence[Path] = ()) -> list[UserPhrase]:
    """The imported ones, with each `--phrasebook` file laid over them."""
    stored = PhraseStore(pack.user_folder).phrases()
    if not files:
        return stored
    phrases = {phrase.id: phrase for phrase in stored}
    for path in files:
        rows = read_rows(path, [side.language for side in pack.sides])
        entries, other = catalogue(pack, phrases.values()), pack.other.language
        # As a phrase of its own, such a row would address a woman as a man.
        gendered = {entry.clause(ENGLISH).text.casefold() for entry in entries.values() if entry.feminine(other).text}
        corrections = []
        for row in rows:
            if row.id or row.text[ENGLISH].casefold() in gendered:
                corrections.append(row)
            else:
                phrases[row.phrase.id] = row.phrase
        # As in an import, so that an edited export does not speak the old text's romanization.
        for row, before, after in changes(corrections, entries):
            if not all(after.clause(side.language).text for side in pack.sides):
                raise InputError(f"{path}, line {row.line}: {unknown_id(after.id, entries)}")
            has_new_meaning = before.clause(ENGLISH).text.casefold() != after.clause(ENGLISH).text.casefold()
            if has_new_meaning and not row.insist and (fault := feminine_left_behind(before, after, other)):
                raise InputError(f"{path}, line {row.line}: {fault}.")
            phrases[after.id] = after.own
    return list(phrases.values())

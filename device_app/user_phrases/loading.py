"""The user's phrases for a run."""

from collections.abc import Sequence
from pathlib import Path

from device_app.errors import InputError
from device_app.packs.pack import Pack
from device_app.phrasebook.user_phrase import UserPhrase
from device_app.user_phrases.catalogue import catalogue, unknown_id
from device_app.user_phrases.corrections import changes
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
        phrases |= {phrase.id: phrase for phrase in (row.phrase for row in rows if row.id is None)}
        if named := [row for row in rows if row.id]:
            # As in an import, so that an edited export does not speak the old text's romanization.
            entries = catalogue(pack, phrases.values())
            for row, _, after in changes(named, entries):
                if not all(after.clause(side.language).text for side in pack.sides):
                    raise InputError(f"{path}, line {row.line}: {unknown_id(after.id, entries)}")
                phrases[after.id] = after.own
    return list(phrases.values())

"""Every phrase as a reviewer sees it: the shipped row, with the user's changes on top."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from device_app.errors import InputError
from device_app.packs.pack import Pack
from device_app.phrasebook.user_phrase import UserPhrase
from device_app.phrasebook.wording import AGREEMENT_PATTERN
from device_app.speak.shipped_text import clause_of, rows
from device_app.turn import Clause


@dataclass(frozen=True)
class Entry:
    own: UserPhrase
    """Holds nothing but the id while the user has changed nothing."""
    shipped: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """Each language's row; empty for a phrase that the user added."""
    tags: frozenset[str] = frozenset()

    @property
    def id(self) -> str:
        return self.own.id

    @property
    def is_changed(self) -> bool:
        return bool(self.own.text or self.own.spoken or self.own.variants or self.own.text_f or self.own.spoken_f)

    def shipped_clause(self, language: str) -> Clause:
        return clause_of(self.shipped.get(language, {}))

    def clause(self, language: str) -> Clause:
        shipped, text = self.shipped_clause(language), self.own.text.get(language)
        return Clause(text or shipped.text, self.own.spoken.get(language) or (None if text else shipped.spoken))

    def shipped_feminine(self, language: str) -> Clause:
        return clause_of(self.shipped.get(language, {}), female=True)

    def feminine(self, language: str) -> Clause:
        """For a woman addressed. Its text is empty where she hears the same as a man."""
        shipped, spoken = self.shipped_feminine(language), self.own.spoken_f.get(language)
        if language in self.own.text_f:
            return Clause(self.own.text_f[language], spoken)
        return Clause(shipped.text, spoken or shipped.spoken)

    def has_slots(self, language: str) -> bool:
        return "{" in self.shipped_clause(language).text


def catalogue(pack: Pack, own: Iterable[UserPhrase]) -> dict[str, Entry]:
    """By id, in the order of the files, with the user's additions last."""
    english, other = pack.sides
    changes = {phrase.id: phrase for phrase in own}
    entries = {}
    for path in sorted(english.folder.glob("phrases/*.tsv")):
        translations = {row["id"]: row for row in rows(other.folder, f"phrases/{path.name}")}
        for row in rows(english.folder, f"phrases/{path.name}"):
            if translation := translations.get(row["id"]):
                id_ = f"{path.stem}/{row['id']}"
                shipped = {english.language: row, other.language: translation}
                entries[id_] = Entry(changes.pop(id_, UserPhrase(id_)), shipped, frozenset(row["tags"].split()))
    return entries | {id_: Entry(phrase) for id_, phrase in changes.items()}


def each_agreeing_form(clause: Clause) -> Iterator[Clause]:
    """A shipped wording once for each form of its words in `<a/b>`."""
    text, spoken = clause.text, clause.spoken or ""
    count = max((forms.count("/") + 1 for _, forms in AGREEMENT_PATTERN.findall(text + spoken)), default=1)
    return (Clause(_with_form(text, place), _with_form(spoken, place)) for place in range(count))


def _with_form(wording: str, place: int) -> str:
    return AGREEMENT_PATTERN.sub(lambda found: found[2].split("/")[: place + 1][-1], wording)


def unknown_id(id_: str, known: Iterable[str]) -> InputError:
    from rapidfuzz import process

    nearest = process.extractOne(id_, list(known), score_cutoff=85)
    hint = f"did you mean {nearest[0]}?" if nearest else "find it with `dragoman phrases search`."
    return InputError(f"No phrase has the id '{id_}': {hint}")

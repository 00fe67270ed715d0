"""A pack's phrases with the user's own laid over them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, partial
from pathlib import Path

from device_app.errors import InputError
from device_app.language import Language
from device_app.packs.pack import Pack
from device_app.phrasebook import loader
from device_app.phrasebook.entries import DANGER, PLAN, Phrase, Reading, SlotValue
from device_app.phrasebook.index import PHRASE_ROOT, Index, Source, cached_lines, slot_root
from device_app.phrasebook.opposites import Opposites
from device_app.phrasebook.render import Renderer
from device_app.phrasebook.sound_index import SoundIndex, sound_lines
from device_app.phrasebook.user_phrase import StoredPhrases, UserPhrase
from device_app.turn import Act, Clause, Utterance

_PHRASE_INDEX, _SOUND_INDEX = "phrase-index", "sound-index"
_BUILDERS: Mapping[str, Callable[[Language, Iterable[Source]], list[str]]] = {
    _PHRASE_INDEX: lambda language, texts: Index.build(language, texts).lines,
    _SOUND_INDEX: sound_lines,
}


class _Shipped:
    """What every set of user's phrases shares."""

    def __init__(self, folders: Mapping[str, Path], cache_folder: Path | None) -> None:
        self.languages = {code: Language.load(folder) for code, folder in folders.items()}
        self.phrases, self.values = loader.load(self.languages)
        self._folders = folders
        self._cache_folder = cache_folder
        self._indexes: dict[str, Index] = {}

    def index(self, code: str) -> Index:
        if code not in self._indexes:
            self._indexes[code] = Index(self.lines(_PHRASE_INDEX, code))
        return self._indexes[code]

    def lines(self, kind: str, code: str) -> list[str]:
        return self.cached(kind, code, self._texts(code), self._cache_folder)

    def cached(
        self, kind: str, code: str, texts: Iterable[Source], folder: Path | None, own_text: str = ""
    ) -> list[str]:
        """`own_text` stands for whatever the texts hold that is not in the pack's files."""
        patterns = ("language.toml", "*.tsv", f"{loader.PHRASES}/*.tsv", f"{loader.SLOTS}/*.tsv")
        sources = (file for side in self._folders.values() for name in patterns for file in sorted(side.glob(name)))
        build = partial(_BUILDERS[kind], self.languages[code], texts)
        return cached_lines(folder and folder / f"{kind}-{code}.txt", sources, build, own_text)

    def _texts(self, code: str) -> Iterator[Source]:
        yield from (_source(phrase, code) for phrase in self.phrases.values())
        for kind, by_id in self.values.items():
            for value in by_id.values():
                yield from (Source(slot_root(kind, form), value.id, text) for form, text in value.texts[code].items())


class Phrasebook:
    def __init__(self, shipped: _Shipped, user_phrases: Iterable[UserPhrase] = ()) -> None:
        self._shipped = shipped
        self.languages: Mapping[str, Language] = shipped.languages
        self.slot_values: Mapping[str, Mapping[str, SlotValue]] = shipped.values
        """By type, then by id. `number` and `digits` have none."""
        forms = {code: loader.forms_of(shipped.values, language) for code, language in self.languages.items()}
        self.edited: dict[str, Phrase] = {}
        """The phrases that the user added, corrected or marked."""
        for entry in user_phrases:
            base = self.edited.get(entry.id) or shipped.phrases.get(entry.id)
            if phrase := loader.apply_user_phrase(entry, base, forms):
                self.edited[entry.id] = phrase
        self.all_phrases: Mapping[str, Phrase] = shipped.phrases | self.edited
        """By id, the disabled ones too."""
        self.phrases: Mapping[str, Phrase] = {
            name: phrase for name, phrase in self.all_phrases.items() if not phrase.disabled
        }
        self._renderer = Renderer(shipped.values, self.languages)
        self._opposites = {code: Opposites(shipped.values, language) for code, language in self.languages.items()}
        self._index_folder = user_phrases.index_folder if isinstance(user_phrases, StoredPhrases) else None
        self._user_indexes: dict[str, Index] = {}
        self._sound_indexes: dict[str, SoundIndex] = {}

    @classmethod
    def load(cls, pack: Pack, user_phrases: Iterable[UserPhrase] = ()) -> "Phrasebook":
        """Of two user's phrases with one id, the later is laid over the earlier."""
        return cls(_Shipped({side.language: side.folder for side in pack.sides}, pack.cache_folder), user_phrases)

    def with_user_phrases(self, user_phrases: Iterable[UserPhrase]) -> "Phrasebook":
        """The same shipped phrases, not read again, under these in place of the present user's phrases."""
        return Phrasebook(self._shipped, user_phrases)

    @cached_property
    def domains(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(phrase.domain for phrase in self.phrases.values()))

    def other_language(self, language: str) -> str:
        if language not in self.languages:
            raise InputError(f"This pack has no language '{language}': use {' or '.join(self.languages)}.")
        return next(code for code in self.languages if code != language)

    def plan(self, domain: str) -> list[Act]:
        """The domain's interview, in order. A slot that is not filled stays in the fact as `{type}`."""
        return [
            self.act(Reading(phrase))
            for phrase in self.phrases.values()
            if PLAN in phrase.tags and phrase.domain == domain
        ]

    def utterance(self, phrase_id: str, language: str, female: bool = False) -> Utterance:
        """For a phrase with no slots."""
        phrase = self.all_phrases.get(phrase_id)
        if phrase is None or phrase.slots:
            raise InputError(f"There is no phrase '{phrase_id}' without slots: see 'dragoman phrases list'.")
        return Utterance(language, (self.clause(Reading(phrase), language, female),))

    def clause(self, reading: Reading, language: str, female: bool = False) -> Clause:
        return self._renderer.clause(reading, language, female)

    def surfaces(self, reading: Reading, language: str) -> Iterator[str]:
        """The ways to say it, the main one first. Numbers are in digits."""
        return self._renderer.surfaces(reading, language)

    def act(self, reading: Reading) -> Act:
        return self._renderer.act(reading)

    def opposites(self, reading: Reading, language: str) -> list[Reading]:
        """The same phrase with one value changed: another number, side or unit, or one that sounds like it."""
        return self._opposites[language].of(reading)

    def indexes(self, language: str) -> tuple[Index, Index]:
        """Of the shipped wordings and of the user's."""
        if language not in self._user_indexes:
            self._user_indexes[language] = Index(self._user_lines(_PHRASE_INDEX, language))
        return self._shipped.index(language), self._user_indexes[language]

    def sound_index(self, language: str) -> SoundIndex:
        if language not in self._sound_indexes:
            lines = self._shipped.lines(_SOUND_INDEX, language) + self._user_lines(_SOUND_INDEX, language)
            self._sound_indexes[language] = SoundIndex(self.languages[language], lines)
        return self._sound_indexes[language]

    def save_user_indexes(self) -> None:
        """Of stored phrases, so that no start or turn has to wait for them."""
        for kind in _BUILDERS:
            for language in self.languages:
                self._user_lines(kind, language)

    def _user_lines(self, kind: str, language: str) -> list[str]:
        texts = [_source(phrase, language) for phrase in self.edited.values() if not phrase.disabled]
        if not texts:
            return []
        return self._shipped.cached(
            kind, language, texts, self._index_folder, repr(texts) if self._index_folder else ""
        )


def _source(phrase: Phrase, language: str) -> Source:
    return Source(PHRASE_ROOT, phrase.id, phrase.texts[language], DANGER in phrase.tags)


def build_index_cache(pack: Pack) -> None:
    """Checks the pack's phrasebook, and saves its indexes under the pack's cache folder."""
    book = Phrasebook.load(pack)
    for language in book.languages:
        book.indexes(language)
        book.sound_index(language)

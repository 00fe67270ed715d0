"""One turn from end to end. Every command runs this same pipeline, from one thread."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from device_app.audio import HEARING_RATE_HZ, Audio
from device_app.backends import load_recognizer, load_translator
from device_app.check.by_ear import judged
from device_app.errors import PackError
from device_app.hear.calibration import read_calibration
from device_app.hear.listening import Listening
from device_app.hear.recognizer import Recognizer
from device_app.hear.second_opinion import TwoRecognizers
from device_app.language import Language
from device_app.memory import release_free_memory
from device_app.packs.pack import Pack, Side
from device_app.phrasebook import Phrasebook
from device_app.phrasebook.sound_match import SoundReview
from device_app.speak.no_voice import RECORDINGS, only_recorded
from device_app.translate.direction import Direction
from device_app.translate.router import Router
from device_app.translate.translator import Translator
from device_app.turn import Context, Decision, Hearing, Hypothesis, TurnResult, Utterance
from device_app.user_phrases.loading import load_user_phrases
from device_app.user_phrases.store import PhraseStore

if TYPE_CHECKING:
    from device_app.speak.speech import Speech

_NO_CONTEXT = Context()
_FILE_CHUNK = 5 * HEARING_RATE_HZ


class _Models:
    """One language's recognizer and voice. Each loads on first use, so a command pays only for what it needs."""

    def __init__(self, pack: Pack, side: Side) -> None:
        self.pack, self.side = pack, side

    @cached_property
    def recognizer(self) -> Recognizer:
        if self.side.recognizer is None:
            raise PackError(f"The pack has no recognizer for '{self.side.language}': run `dragoman setup` again.")
        first = load_recognizer(self.side.recognizer, self.side)
        if self.side.second_recognizer is None:
            return first
        second = load_recognizer(self.side.second_recognizer, self.side)
        return TwoRecognizers(first, second, Language.load(self.side.folder))

    @cached_property
    def speech(self) -> "Speech":
        from device_app.speak.speech import Speech

        return Speech(self.side, self.pack.user_folder, self.pack.cache_folder)

    def rest(self) -> None:
        if "recognizer" in vars(self):
            self.recognizer.set_active(False)

    def keep_from(self, old: "_Models") -> None:
        """Takes over what is the same in both packs."""
        if "recognizer" in vars(old) and old.side.recognizer == self.side.recognizer:
            self.recognizer = old.recognizer
        if "speech" in vars(old) and old.side.voice == self.side.voice:
            self.speech = old.speech
            self.speech.use_folders(self.pack.user_folder, self.pack.cache_folder)


class Pipeline:
    def __init__(self, pack: Pack, phrasebook_files: Sequence[Path] = ()) -> None:
        self._files = {pack.pair: tuple(phrasebook_files)}
        self._models: dict[str, _Models] = {}
        self.switch(pack)

    def switch(self, pack: Pack) -> None:
        """Keeps the English models loaded. If the new pack's text cannot be read, nothing changes."""
        stamp = PhraseStore(pack.user_folder).stamp()
        book = Phrasebook.load(pack, load_user_phrases(pack, self._files.get(pack.pair, ())))
        models = {side.language: _Models(pack, side) for side in pack.sides}
        for language in models.keys() & self._models.keys():
            models[language].keep_from(self._models[language])
        self.pack, self._models = pack, models
        self._use(book, stamp)

    @property
    def phrasebook(self) -> Phrasebook:
        """With the user's latest changes."""
        if (stamp := PhraseStore(self.pack.user_folder).stamp()) != self._stamp:
            phrases = load_user_phrases(self.pack, self._files.get(self.pack.pair, ()))
            self._use(self._book.with_user_phrases(phrases), stamp)
        return self._book

    def warm_up(self) -> None:
        """Loads everything, so that the first turn is as quick as the rest."""
        # onnxruntime lets go of the interpreter while it loads, so another core can do that beside the text.
        with ThreadPoolExecutor(1) as beside:
            english_voice = beside.submit(self.speech, self.pack.english.language)
            loading = [beside.submit(self.recognizer, language) for language in reversed(self._models)]
            self._router.warm_up()
            english_voice.result()
            for language in self._models:
                self.speech(language)
                self._book.sound_index(language)
                self._translators(language)
        for recognizer in loading:
            recognizer.result().set_active(True)
        release_free_memory()

    def listen(self, turn_id: int, language: str, context: Context = _NO_CONTEXT) -> Listening:
        return self._listen(turn_id, language, context, self._get_ready)

    def translate_audio(
        self, audio: Audio, language: str, context: Context = _NO_CONTEXT, turn_id: int = 0
    ) -> TurnResult:
        listening = self._listen(turn_id, language, context, None)
        samples = audio.resampled(HEARING_RATE_HZ).samples
        for start in range(0, len(samples), _FILE_CHUNK):
            listening.feed(samples[start : start + _FILE_CHUNK])
        return listening.finish()

    def translate_text(self, text: str, language: str, context: Context = _NO_CONTEXT, turn_id: int = 0) -> TurnResult:
        return self.route([Hearing(Hypothesis(text), confidence=1.0)], language, context, turn_id)

    def route(
        self, hearings: Sequence[Hearing], language: str, context: Context = _NO_CONTEXT, turn_id: int = 0
    ) -> TurnResult:
        # Reading it renews the router if the user's phrases have changed.
        self.phrasebook  # noqa: B018
        result = self._router.route(hearings, self.pack.side(language).language, context, turn_id)
        voice = self.pack.other.voice
        return only_recorded(result, self._can_say) if voice and voice.backend == RECORDINGS else result

    def recognizer(self, language: str) -> Recognizer:
        return self._models[self.pack.side(language).language].recognizer

    def speech(self, language: str) -> "Speech":
        return self._models[self.pack.side(language).language].speech

    def judge(self, hearing: Hearing, language: str) -> Hearing:
        languages = self._book.languages
        hearing = self.without_needless_english(hearing, language)
        return judged(hearing, languages[language], languages[self._book.other_language(language)])

    def without_needless_english(self, hearing: Hearing, language: str) -> Hearing:
        """Otherwise the recognizer's own English is worked out for every stretch, only to be passed over."""
        return hearing.with_english(None) if self.pack.side(language).translators else hearing

    def router_for(self, book: Phrasebook) -> Router:
        heard = [(side, side.recognizer.name) for side in self.pack.sides if side.recognizer]
        calibrations = {side.language: read_calibration(side.folder, name).phrase for side, name in heard}
        return Router(book, self._translators, SoundReview(book, calibrations))

    def forget(self) -> None:
        """Drops whatever memory holds of the last conversation."""
        for models in self._models.values():
            if "speech" in vars(models):
                models.speech.forget()
            if "recognizer" in vars(models):
                models.recognizer.cancel()
                models.recognizer.expect(())
        # The router keeps the last texts that it read.
        self._router = self.router_for(self._book)

    def _listen(
        self, turn_id: int, language: str, context: Context, get_ready: Callable[[TurnResult], None] | None
    ) -> Listening:
        # Loading takes less time than the shortest turn does to say, so only the speaker's recognizer is kept.
        if not os.environ.get("DRAGOMAN_KEEP_LOADED"):
            self._models[self.pack.opposite(language).language].rest()
        recognizer = self.recognizer(language)
        recognizer.set_active(True)
        spelling = self.phrasebook.languages[language].spelling
        recognizer.expect({word for text in context.confirmed for word in spelling.tokens(spelling.characters(text))})
        conclude = partial(self.route, language=language, context=context, turn_id=turn_id)
        return Listening(recognizer, partial(self.judge, language=language), conclude, get_ready)

    def _can_say(self, words: Utterance) -> bool:
        return words.language != self.pack.other.language or self.speech(words.language).is_recorded(words)

    def _get_ready(self, result: TurnResult) -> None:
        if result.decision is Decision.SPEAK and result.best:
            self.speech(result.best.translation.language).get_ready(result.best.translation)

    def _use(self, book: Phrasebook, stamp: object) -> None:
        self._book, self._stamp = book, stamp
        self._loaded_translators: dict[str, list[Translator]] = {}
        self._router = self.router_for(book)

    def _translators(self, language: str) -> list[Translator]:
        if language not in self._loaded_translators:
            direction = Direction.of(self._book, language)
            models = self.pack.side(language).translators
            self._loaded_translators[language] = [load_translator(model, direction) for model in models]
        return self._loaded_translators[language]

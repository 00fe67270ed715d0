"""The jobs that need the pipeline. All of them run on the worker's thread, and report back as events."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from device_app.audio import Audio, Samples, join
from device_app.config import Config
from device_app.conversation.actions import FirstSound, Romanized, StartRecording, TranslateText, Trouble
from device_app.conversation.events import Event, Failed, Loaded, Revised, SwitchFailed, Translated
from device_app.conversation.script import load_script, make_offer
from device_app.conversation.trouble import trouble
from device_app.conversation.values import Offer, Script
from device_app.errors import PackError
from device_app.hear.gate import SpeechGate
from device_app.hear.listening import Listening
from device_app.packs.pack import Pack
from device_app.packs.store import open_pack
from device_app.pipeline import Pipeline
from device_app.speak.spare_voice import spare_voice
from device_app.speak.speech import Speech
from device_app.turn import ENGLISH, Utterance
from hw.interfaces import Playback
from hw.levels import InputProblem

# These may be needed while the models are busy or broken. The respondent's are rendered in the first lull. The rest of
# the operator's would take 20 MB, and `setup` has them ready on disk.
_FIRST_PROMPTS = ("ready", "cancelled", "switching", "fault", "model-damaged", "restarting")


@dataclass(frozen=True)
class Fatal:
    error: Exception


Outcome = Event | FirstSound | Romanized | Trouble | Fatal


class Models:
    def __init__(
        self, config: Config, pairs: Sequence[str], build: Callable[[], Pipeline], post: Callable[[Outcome], None]
    ) -> None:
        self.rendered: dict[Utterance, Audio] = {}
        """The warning and some prompts, which the loop plays without waiting for this thread."""
        self.dropped_turn_id = 0
        """Set by the loop, so that audio which is already queued for a dropped turn costs nothing."""
        self._config = config
        self._pairs = pairs
        self._build = build
        self._post = post
        self._offers: tuple[Offer, ...] = ()
        self._invitations: dict[Utterance, Audio] = {}
        self._unrendered: list[Utterance] = []
        self._spare_voices: dict[str, Speech] = {}
        self._listening: Listening | None = None
        self._phrasebook: object = None
        self._remembers = False

    def load(self) -> None:
        try:
            self._pipeline = self._build()
            self._offers = tuple(self._make_offers())
            damaged = not self._warm_up()
            self._post(Loaded(self._prepare(), damaged))
        except Exception as error:
            self._post(Fatal(error))

    def switch(self, pair: str) -> None:
        before = self._pipeline.pack
        try:
            self._pipeline.switch(open_pack(pair))
            self._pipeline.warm_up()
            self._post(Loaded(self._prepare()))
        except Exception as error:
            self._post(trouble(f"switching to {pair}", error))
            with self._guard("switching back"):
                self._pipeline.switch(before)
            self._post(SwitchFailed())

    def listen(self, start: StartRecording) -> None:
        self.cancel()
        self._remembers = True
        with self._guard("listening", turn_id=start.turn_id):
            self._listening = self._pipeline.listen(start.turn_id, start.language, start.context)

    def feed(self, turn_id: int, samples: Samples) -> None:
        if self._listening and turn_id != self.dropped_turn_id:
            with self._guard("hearing", turn_id=turn_id):
                listening, self._listening = self._listening, None
                listening.feed(samples)
                self._listening = listening

    def finish(self, turn_id: int, problem: InputProblem | None) -> None:
        listening, self._listening = self._listening, None
        if listening:
            with self._guard("translating", turn_id=turn_id):
                self._post(Translated(listening.finish(), problem))

    def cancel(self) -> None:
        listening, self._listening = self._listening, None
        if listening:
            with contextlib.suppress(Exception):
                listening.cancel()

    def translate(self, job: TranslateText) -> None:
        self._remembers = True
        with self._guard("translating", turn_id=job.turn_id):
            self._post(Translated(self._pipeline.translate_text(job.text, job.language, job.context, job.turn_id)))

    def speak(self, tag: int, playback: Playback, words: Utterance, speed: float, began: Callable[[], None]) -> None:
        # The fault is reported before the playback ends, so half a sentence never counts as a whole one.
        with self._guard("speaking", tag=tag):
            for number, chunk in enumerate(self._stream(words, speed)):
                if not playback.write(chunk.samples, chunk.rate_hz):
                    break
                if not number:
                    began()
        playback.finish()

    def romanize(self, words: Utterance) -> None:
        try:
            self._post(Romanized(words, self._pipeline.speech(words.language).romanize(words)))
        except Exception as error:
            self._post(trouble("romanizing", error))

    def forget(self) -> None:
        self.cancel()
        self._spare_voices.clear()
        if self._remembers:
            self._remembers = False
            with self._guard("forgetting"):
                self._pipeline.forget()

    def use_lull(self) -> bool:
        """One short piece of work that can wait. False when there is no more."""
        try:
            if self._listening or self._phrasebook is None:
                return False
            if self._pipeline.phrasebook is not self._phrasebook:
                self._post(Revised(self._prepare()))
            elif self._unrendered:
                self._render(self._unrendered.pop(0), self.rendered)
            return bool(self._unrendered)
        except Exception as error:
            self._post(trouble("preparing prompts", error))
            return False

    def _warm_up(self) -> bool:
        try:
            SpeechGate().flush()
            self._pipeline.warm_up()
        except PackError as error:
            self._post(trouble("loading", error))
            return False
        return True

    def _make_offers(self) -> Iterator[Offer]:
        own = self._pipeline.pack
        for pair in dict.fromkeys([own.pair, *self._pairs]):
            try:
                pack = own if pair == own.pair else open_pack(pair)
                offer = make_offer(pack)
                if self._config.unattended:
                    speech = Speech(pack.other, pack.user_folder, pack.cache_folder)
                    self._invitations[offer.invitation] = join(list(speech.stream(offer.invitation)))
                yield offer
            except PackError as error:
                self._post(trouble(f"opening {pair}", error))

    def _prepare(self) -> Script:
        self._phrasebook = self._pipeline.phrasebook
        # Not by the offers: they lack a pack that is damaged, which may be the one that the operator expects.
        one_of_several = len({self._pipeline.pack.pair, *self._pairs, *(offer.pair for offer in self._offers)}) > 1
        script = load_script(self._pipeline, self._config.warning, self._offers, one_of_several)
        if not script.warnings:
            self._post(
                Trouble(f"the warning '{self._config.warning}' is no phrase of {script.pair}: change the config")
            )
        prompts = {words: name for side in script.prompts.values() for (name, _), words in side.items()}
        rendered = {words: audio for words, audio in self.rendered.items() if words in prompts} | self._invitations
        first = [words for words, name in prompts.items() if name in _FIRST_PROMPTS and words not in rendered]
        for words in [*(warning.translation for warning in script.warnings.values()), *first]:
            self._render(words, rendered)
        self.rendered = rendered
        self._unrendered = [words for words in prompts if words not in rendered and words.language != ENGLISH]
        return script

    def _render(self, words: Utterance, rendered: dict[Utterance, Audio]) -> None:
        # With no voice at all for a language, each attempt to speak it says so.
        with contextlib.suppress(PackError):
            rendered[words] = rendered.get(words) or join(list(self._stream(words, 1.0)))

    def _stream(self, words: Utterance, speed: float) -> Iterator[Audio]:
        """With a damaged voice, espeak-ng's can still say so."""
        if words.language not in self._spare_voices:
            try:
                chunks = self._pipeline.speech(words.language).stream(words, speed)
                yield next(chunks, join([]))
            except PackError as error:
                self._post(trouble("speaking", error))
                self._spare_voices[words.language] = _spare_voice(self._pipeline.pack, words.language)
            else:
                yield from chunks
                return
        yield from self._spare_voices[words.language].stream(words, speed)

    @contextlib.contextmanager
    def _guard(self, doing: str, turn_id: int | None = None, tag: int | None = None) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._post(trouble(doing, error))
            self._post(Failed(turn_id, tag, damaged=isinstance(error, PackError)))


def _spare_voice(pack: Pack, language: str) -> Speech:
    side = pack.side(language)
    return Speech(replace(side, voice=spare_voice(side)), pack.user_folder)

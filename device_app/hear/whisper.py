"""Whisper as a recognizer, with scores, n-best and forced scoring."""

import itertools
import json
import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from device_app.audio import HEARING_RATE_HZ, Samples
from device_app.confidence import chance
from device_app.errors import PackError, require_model_format
from device_app.hear.calibration import Calibration, read_calibration
from device_app.hear.mel import HOP, log_mel
from device_app.hear.spellings import RecognizerSpellings
from device_app.hear.whisper_vocabulary import Vocabulary
from device_app.hear.word_model import WordGuide, load_word_model
from device_app.language.rules import Rules
from device_app.neural.prefix_tree import PrefixTree
from device_app.neural.search import Scored, Search
from device_app.neural.transformer import PADDING_STRIDE, Floats, Transformer
from device_app.packs.pack import Model, Side
from device_app.turn import DEFAULT_THRESHOLD, Doubt, Hearing, Hypothesis, Reason

SETTINGS_FILE = "whisper.json"
FORMAT = 3
"""Raised when converted models must be made again."""
FULL_WINDOW = 1500
SAMPLES_A_POSITION = 2 * HOP
_POSITIONS_A_SECOND = HEARING_RATE_HZ // SAMPLES_A_POSITION

_REAL_PADDING_S = 0.5
_MIN_WINDOW_S = 2.5
_TOKENS_A_SECOND = 16
_MAX_TOKENS = 440
_BEAM = 4
_BEAM_SPREAD = 6.0
_NEAR_MISS = 3.0
_ONLY_NOISE = Reason(Doubt.NO_SPEECH, "it may be only noise")
_FULL_SCALE = 0.95
_LEAST_DOUBT = 0.02


class WhisperRecognizer:
    streams = False

    def __init__(self, model: Model, side: Side | None = None) -> None:
        """`side` has the pack's word model and calibration, if any."""
        try:
            settings = json.loads((model.folder / SETTINGS_FILE).read_bytes())
            require_model_format(model.folder, settings["format"], FORMAT)
            self.vocabulary = Vocabulary(model.folder)
            self._prompt = self.vocabulary.prompt(settings["language"])
            self._translation_prompt = self.vocabulary.prompt(settings["language"], "translate")
            self._mel_bands: int = settings["mel_bands"]
        except (OSError, ValueError, KeyError) as error:
            raise PackError(f"The model in {model.folder} is damaged: run `dragoman setup` again.") from error
        self._transformer = Transformer(model.folder)
        self.word_model = load_word_model(side.folder) if side else None
        self._calibration = read_calibration(side.folder, model.name) if side else Calibration()
        self._spellings = RecognizerSpellings(Rules(side.folder)) if side else None
        self._familiar: Collection[str] = ()
        self._chunks: list[Samples] = []

    def set_active(self, active: bool) -> None:
        for part in self.vocabulary, self._transformer:
            (part.load if active else part.unload)()

    def feed(self, samples: Samples) -> None:
        self._chunks.append(samples)

    def cancel(self) -> None:
        self._chunks = []

    def finish(self) -> Hearing:
        chunks, self._chunks = self._chunks, []
        if not sum(map(len, chunks)):
            return Hearing(Hypothesis(""))
        samples = np.concatenate(chunks)
        search = self.search(samples)
        guide = WordGuide(self.word_model, self.vocabulary.pieces, self._familiar) if self.word_model else None
        ranked = search.beam(_BEAM, guide, _BEAM_SPREAD) if guide else [search.greedy()]

        def alternatives(count: int) -> list[Hypothesis]:
            return [*map(self._hypothesis, ranked[:count] if guide else search.beam(count))]

        speech_s = len(samples) / HEARING_RATE_HZ
        best = self._hypothesis(ranked[0])
        force = partial(self._force, search, best.text)
        evidence = self._evidence(best, ranked, search, speech_s)
        evidence["clipped"] = float(np.mean(np.abs(samples) > _FULL_SCALE))
        confidence = chance(self._calibration.transcript, evidence) if self._calibration.transcript else None
        languages = self._spoken_languages(search)
        # A beam that skipped half of the audio is no other reading of it.
        rivals = [scored for scored in ranked[1:] if 2 * len(scored.tokens) > len(ranked[0].tokens)]
        close = [scored.tokens for scored in rivals if scored.rank > ranked[0].rank - _NEAR_MISS]
        close = close if guide else search.second_choices(ranked[0], _NEAR_MISS)
        near_misses = tuple(map(self.vocabulary.decode, close))
        confidence = confidence if ranked[0].ended else 0.0
        # Distant voices pass the gate, and Whisper makes "Thank you" of them, unsure and doubting that it is speech.
        is_noise = self._calibration.speech and chance(self._calibration.speech, evidence) < DEFAULT_THRESHOLD
        doubts = (_ONLY_NOISE,) if is_noise else ()
        is_word = self.word_model.is_ordinary if self.word_model else None
        bias = self.vocabulary.english_bias
        english = None if bias is None else cache(partial(self._in_english, search, bias))
        return Hearing(
            best, speech_s, confidence, languages, alternatives, force, evidence, near_misses, is_word, doubts, english
        )

    def expect(self, words: Collection[str]) -> None:
        self._familiar = words

    def search(self, samples: Samples, positions: int | None = None) -> Search:
        """Encodes up to 30 s. `positions` overrides how much of Whisper's window is really computed."""
        duration_s = len(samples) / HEARING_RATE_HZ
        if len(samples) > FULL_WINDOW * SAMPLES_A_POSITION:
            raise ValueError(f"{duration_s:.0f} s of audio must be split before Whisper hears it")
        mel = log_mel(samples, 2 * (positions or window_positions(duration_s)), self._mel_bands)
        tree = PrefixTree(self._transformer, self._transformer.encode(mel=mel[None]), self.vocabulary.token_bias)
        max_tokens = min(math.ceil((duration_s + 1) * _TOKENS_A_SECOND), _MAX_TOKENS)
        return Search(tree, self._prompt, self.vocabulary.end, max_tokens)

    def _force(
        self, search: Search, transcript: str, texts: Sequence[str], floor: float = -math.inf, most: int | None = None
    ) -> list[Hypothesis]:
        """Each text gets the score of its likeliest spelling."""
        spellings = self._spellings
        spelt = spellings.of(texts, transcript) if spellings else [[text] for text in texts]
        spaced = not spellings or spellings.spaced
        ways = [[self.vocabulary.encode(way, spaced)[:_MAX_TOKENS] for way in some] for some in spelt]
        sentences = [*itertools.chain(*ways)]
        sentences = search.sift(sentences, most, floor) if most else sentences
        scores = dict(zip(sentences, search.force(sentences, floor), strict=True))
        return [
            replace(self._hypothesis(max(scored, key=lambda way: way.total)), text=text.strip())
            for text, some in zip(texts, ways, strict=True)
            if (scored := [scores[way] for way in some if way in scores])
        ]

    def _in_english(self, search: Search, bias: Floats) -> Hypothesis:
        scored = replace(search, tree=search.tree.restarted(bias), prompt=self._translation_prompt).greedy()
        text = self.vocabulary.decode(scored.tokens) if scored.ended else ""
        return Hypothesis(text, scored.total, len(scored.log_probs), min(scored.log_probs, default=0.0))

    def _hypothesis(self, scored: Scored) -> Hypothesis:
        text = self.vocabulary.decode(scored.tokens)
        prior = self.word_model.sentence(text) if self.word_model else 0.0
        return Hypothesis(text, scored.total, len(scored.log_probs), min(scored.log_probs, default=0.0), prior)

    def _evidence(
        self, best: Hypothesis, ranked: Sequence[Scored], search: Search, speech_s: float
    ) -> dict[str, float]:
        letters = max(len(best.text), 1)
        lead = ranked[0].rank - ranked[1].rank if len(ranked) > 1 else _BEAM_SPREAD
        return {
            "log_doubt": math.log(_LEAST_DOUBT - ranked[0].mean),
            "worst": best.worst,
            "prior_a_letter": best.prior / letters,
            "lead": min(lead, _BEAM_SPREAD),
            "log_letters": math.log(letters),
            "log_seconds": math.log(speech_s),
            "no_speech": max(float(search.tree[self._prompt[:1]][self.vocabulary.no_speech]), -8.0),
        }

    def _spoken_languages(self, search: Search) -> dict[str, float]:
        log_probs = search.tree[self._prompt[:1]][list(self.vocabulary.languages.values())]
        chances = np.exp(log_probs - log_probs.max())
        return dict(zip(self.vocabulary.languages, (chances / chances.sum()).tolist(), strict=True))


def window_positions(duration_s: float) -> int:
    """How many positions to encode; the model's cached padding stands in for the rest."""
    positions = max(duration_s + _REAL_PADDING_S, _MIN_WINDOW_S) * _POSITIONS_A_SECOND
    return min(math.ceil(positions / PADDING_STRIDE) * PADDING_STRIDE, FULL_WINDOW)

"""How likely a sentence is to end between two texts, from the pause, the recognizer's marks and the language."""

import math

from device_app.confidence import chance
from device_app.hear.word_model import WordModel
from device_app.language import Language
from device_app.language.clauses import Cue
from device_app.language.words import COMMA

# Set on the tuning speakers of English and Persian.
_WEIGHTS = {
    "intercept": 1.0,
    "log_pause": 2.5,
    "stop": 1.0,
    "comma": -1.0,
    "runs_on": -2.0,
    "open": -0.5,
    "word_model": 0.3,
    "log_shorter": 0.5,
}
_USUAL_PAUSE_S, _SHORTEST_PAUSE_S = 0.5, 0.1
_USUAL_WORDS = 4
# A word model charges for any full stop: about 1 at a real one, and 6 inside a sentence.
_USUAL_COST, _WORD_MODEL_RANGE = 3.5, 5.0


class Boundaries:
    def __init__(self, language: Language, word_model: WordModel | None) -> None:
        self.language = language
        self._word_model = word_model

    def chance(self, before: str, after: str, pause_s: float) -> float:
        return chance(_WEIGHTS, self.evidence(before, after, pause_s))

    def evidence(self, before: str, after: str, pause_s: float) -> dict[str, float]:
        left, right = self.language.words(before), self.language.words(after)
        clause = left.between(0, len(left))
        closed = self.language.clauses.has(Cue.CLOSED, clause) or self.language.clauses.has(Cue.INTERJECTION, clause)
        return {
            "log_pause": math.log(max(pause_s, _SHORTEST_PAUSE_S) / _USUAL_PAUSE_S),
            "stop": left.ends_sentence(len(left)),
            "comma": left.pauses[-1] == COMMA,
            # Only a recognizer that writes capitals says anything by a small letter.
            "runs_on": after[:1].islower() and not (before + after).islower(),
            "open": not closed,
            "word_model": self._gain(before, after),
            "log_shorter": math.log(min(max(min(len(left), len(right)), 1), _USUAL_WORDS) / _USUAL_WORDS),
        }

    def is_dangling(self, text: str) -> bool:
        """A bare "Don't" must stay with what it negates."""
        words = self.language.words(text)
        return self.language.clauses.has(Cue.DANGLING, words.between(0, len(words)))

    def _gain(self, before: str, after: str) -> float:
        """How much likelier the words are as two sentences than as one."""
        if not self._word_model:
            return 0.0
        score = self._word_model.sentence
        gain = score(before) + score(after) - score(f"{before} {after}") + _USUAL_COST
        return max(min(gain, _WORD_MODEL_RANGE), -_WORD_MODEL_RANGE)

"""The free route for one sentence: a translator, the checks, and a second opinion."""

from collections.abc import Sequence
from dataclasses import dataclass

from device_app.check import check_free_translation
from device_app.decide.trust import UNSCORED_CONFIDENCE
from device_app.language import Language
from device_app.translate.translator import FreeTranslation, Translator
from device_app.turn import Doubt, Hearing, Reason


@dataclass(frozen=True)
class Checked:
    text: str
    confidence: float
    reasons: tuple[Reason, ...]

    @property
    def failed(self) -> bool:
        return any(reason.doubt is Doubt.FAILED_CHECK for reason in self.reasons)


def translate_freely(text: str, translators: Sequence[Translator], source: Language, target: Language) -> Checked:
    """The second translator runs only when the first has no score or fails a check."""
    first = translators[0].translate(text)
    checked = _first_to_pass(text, first, source, target)
    if len(translators) < 2 or (first.confidence is not None and not checked.failed):
        return checked
    second = translators[1].translate(text)
    opinion = _checked(text, second, source, target)
    if opinion.failed:
        return checked
    if checked.failed:
        doubt = Reason(Doubt.AMBIGUOUS, "the two translators disagree")
        return Checked(opinion.text, opinion.confidence, (*opinion.reasons, doubt))
    # One word apart can be "fever" for "cough", so nothing less than the same meaningful words is agreement.
    if target.key(first.text) != target.key(second.text):
        return checked
    reasons = tuple(reason for reason in checked.reasons if reason.doubt is not Doubt.UNSCORED)
    return Checked(checked.text, max(checked.confidence, opinion.confidence), reasons)


def recognizers_translation(hearings: Sequence[Hearing], source: Language, target: Language) -> Checked | None:
    """Whisper's own, into English. It is fluent whatever it heard, so it is never sure."""
    if any(doubt.doubt is Doubt.OTHER_LANGUAGE for hearing in hearings for doubt in hearing.doubts):
        return None
    texts = [hearing.english().text if hearing.english else "" for hearing in hearings]
    if not all(texts):
        return None
    heard = " ".join(hearing.best.text for hearing in hearings)
    return _checked(heard, FreeTranslation(" ".join(texts)), source, target)


def _first_to_pass(text: str, translation: FreeTranslation, source: Language, target: Language) -> Checked:
    """If none does, the translator's own choice and its faults."""
    best = _checked(text, translation, source, target)
    others = (_checked(text, other, source, target) for other in translation.runners_up if other.confidence != 0)
    return next((other for other in others if not other.failed), best) if best.failed else best


def _checked(text: str, translation: FreeTranslation, source: Language, target: Language) -> Checked:
    reasons = check_free_translation(text, translation.text, source, target)
    if translation.unknown_words:
        words = ", ".join(f"'{word}'" for word in translation.unknown_words)
        reasons += (Reason(Doubt.UNKNOWN_WORD, f"the translator does not know {words}"),)
    if translation.variety:
        reasons += (Reason(Doubt.OTHER_VARIETY, f"this is {translation.variety}, not {target.name}"),)
    if translation.confidence is None:
        doubt = Reason(Doubt.UNSCORED, "the translator cannot say how sure it is")
        return Checked(translation.text.strip(), UNSCORED_CONFIDENCE, (*reasons, doubt))
    return Checked(translation.text.strip(), translation.confidence, reasons)

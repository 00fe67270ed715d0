"""Runs every check on one pair of texts."""

from device_app.check.features import feature_faults
from device_app.check.form import form_faults
from device_app.check.numbers import number_faults
from device_app.check.sample import Sample
from device_app.language import Language
from device_app.turn import Doubt, Reason


def check_translation(
    source: str, translation: str, source_language: Language, target_language: Language
) -> tuple[Reason, ...]:
    """One reason for each fault. None is no proof that the translation is right."""
    pair = Sample.of(source, source_language), Sample.of(translation, target_language)
    faults = (*number_faults(*pair), *feature_faults(*pair), *form_faults(*pair))
    return tuple(Reason(Doubt.FAILED_CHECK, fault) for fault in dict.fromkeys(faults))


def meanings_differ(text: str, other: str, language: Language) -> bool:
    """Whether two texts in one language disagree on a number, a negation, a side or another checked feature."""
    pair = Sample.of(text, language), Sample.of(other, language)
    return any(number_faults(*pair)) or any(feature_faults(*pair))

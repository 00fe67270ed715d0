"""Runs every check on one pair of texts."""

from collections.abc import Iterable

from device_app.check.features import feature_faults
from device_app.check.form import form_faults
from device_app.check.grammar import grammar_faults, may_have_asked
from device_app.check.numbers import number_faults
from device_app.check.sample import Sample
from device_app.check.topics import topic_faults
from device_app.language import Language
from device_app.turn import Doubt, Reason


def check_translation(
    source: str, translation: str, source_language: Language, target_language: Language
) -> tuple[Reason, ...]:
    """One reason for each fault. None is no proof that the translation is right."""
    return check_samples(Sample.of(source, source_language), Sample.of(translation, target_language))


def check_samples(source: Sample, translation: Sample) -> tuple[Reason, ...]:
    """The same, for a text that is in several pairs: reading it costs more than the checks do."""
    return _reasons(_common_faults(source, translation))


def check_free_translation(
    source: str, translation: str, source_language: Language, target_language: Language
) -> tuple[Reason, ...]:
    """Also looks for a translator's slips, by rules that a phrase may break on purpose."""
    pair = Sample.of(source, source_language), Sample.of(translation, target_language)
    doubts = (Reason(Doubt.AMBIGUOUS, "this may have been a question"),) if may_have_asked(*pair) else ()
    return _reasons((*_common_faults(*pair), *topic_faults(*pair), *grammar_faults(*pair))) + doubts


def _common_faults(source: Sample, translation: Sample) -> list[str]:
    return [fault for check in (number_faults, feature_faults, form_faults) for fault in check(source, translation)]


def _reasons(faults: Iterable[str]) -> tuple[Reason, ...]:
    return tuple(Reason(Doubt.FAILED_CHECK, fault) for fault in dict.fromkeys(faults))


def meanings_differ(text: str, other: str, language: Language) -> bool:
    """Whether two texts in one language disagree on a number, a negation, a side or another checked feature."""
    pair = Sample.of(text, language), Sample.of(other, language)
    return any(number_faults(*pair)) or any(feature_faults(*pair))

"""Turns a translation's evidence into the chance that it is good enough to be spoken."""

from collections.abc import Sequence

import numpy as np

from device_app.translate.marian import Attempt
from dragoman_build.logistic import fit_logistic
from dragoman_build.scoring import chrf

# Against one reference a faithful translation can score low, and an invented one hardly ever scores high.
_GOOD_CHRF, _BAD_CHRF = 55, 35
_MIN_EACH = 15
# A wrong sentence spoken costs this many times a right one that is only confirmed.
_COST_OF_WRONG = 10.0


def calibrate(attempts: Sequence[tuple[Attempt, str]]) -> dict[str, float]:
    """From held-out sentences, off-domain too, each with its reference. Empty if they are too few to judge by."""
    scored = [(attempt.evidence, chrf([reference], [attempt.text])) for attempt, reference in attempts if attempt.whole]
    clear = [(evidence, score >= _GOOD_CHRF) for evidence, score in scored if not _BAD_CHRF < score < _GOOD_CHRF]
    good = np.array([is_good for _, is_good in clear], bool)
    if min(good.sum(), (~good).sum()) < _MIN_EACH:
        return {}
    return fit_logistic([evidence for evidence, _ in clear], good, _COST_OF_WRONG)

"""Calibrated confidence."""

import math
from collections.abc import Mapping


def chance(weights: Mapping[str, float], evidence: Mapping[str, float]) -> float:
    """A logistic model: `weights` has an `intercept`, and a weight for each piece of evidence that counts."""
    odds = weights["intercept"] + sum(weights.get(name, 0.0) * value for name, value in evidence.items())
    return 0.5 + 0.5 * math.tanh(odds / 2)

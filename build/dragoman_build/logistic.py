"""Logistic regression, for calibrating confidence."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

_RIDGE = 1.0
_NEWTON_STEPS = 25


def fit_logistic(
    evidence: Sequence[Mapping[str, float]], good: ArrayLike, cost_of_wrong: ArrayLike
) -> dict[str, float]:
    """The weights for `device_app.confidence.chance`, such that one half is where speaking and asking cost the same."""
    names = list(evidence[0])
    rows = np.array([[*(row[name] for name in names), 1.0] for row in evidence])
    labels = np.asarray(good, float)
    costs = np.where(labels, 1.0, cost_of_wrong)
    ridge = np.diag([*(_RIDGE * rows[:, :-1].var(axis=0) + 1e-3), 1e-3])
    weights = np.zeros(len(names) + 1)
    for _ in range(_NEWTON_STEPS):
        chances = 0.5 + 0.5 * np.tanh(rows @ weights / 2)
        curvature = (rows.T * costs * chances * (1 - chances)) @ rows + ridge
        weights += np.linalg.solve(curvature, rows.T @ (costs * (labels - chances)) - ridge @ weights)
    return dict(zip([*names, "intercept"], weights.round(3).tolist(), strict=True))

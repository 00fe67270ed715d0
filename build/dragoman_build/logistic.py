"""Logistic regression, for calibrating confidence."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

_RIDGE = 1.0
_LIKE_EXAMPLES = 100
_USUAL_CURVATURE = 0.1
_NEWTON_STEPS = 25


def fit_logistic(
    evidence: Sequence[Mapping[str, float]],
    good: ArrayLike,
    cost_of_wrong: ArrayLike,
    like: Mapping[str, float] | None = None,
) -> dict[str, float]:
    """The weights for `device_app.confidence.chance`, such that one half is where speaking and asking cost the same.

    They are drawn towards `like`, a related language's, or else towards zero.
    """
    names = list(evidence[0])
    rows = np.array([[*(row[name] for name in names), 1.0] for row in evidence])
    labels = np.asarray(good, float)
    costs = np.where(labels, 1.0, cost_of_wrong)
    ridge = np.diag([*(_RIDGE * rows[:, :-1].var(axis=0) + 1e-3), 1e-3])
    prior = np.array([(like or {}).get(name, 0.0) for name in (*names, "intercept")])
    if like:
        # As strongly as that many more examples would, and with no pull on how often this recognizer is right.
        centred = rows - rows.mean(axis=0)
        ridge = ridge + _LIKE_EXAMPLES * _USUAL_CURVATURE * centred.T @ centred / len(rows)
    weights = np.zeros(len(names) + 1)
    for _ in range(_NEWTON_STEPS):
        chances = 0.5 + 0.5 * np.tanh(rows @ weights / 2)
        curvature = (rows.T * costs * chances * (1 - chances)) @ rows + ridge
        weights += np.linalg.solve(curvature, rows.T @ (costs * (labels - chances)) - ridge @ (weights - prior))
    return dict(zip([*names, "intercept"], weights.round(3).tolist(), strict=True))

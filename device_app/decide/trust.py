"""How far a transcript can be believed."""

import math
from collections.abc import Callable, Sequence

from device_app.turn import Doubt, Hearing, Reason

N_BEST = 5
UNSCORED_CONFIDENCE = 0.7
"""Given to a result with no calibrated score. It is spoken unasked only if something independent agrees with it."""


def transcript_trust(
    hearings: Sequence[Hearing], is_rival: Callable[[str, str], bool]
) -> tuple[float, tuple[Reason, ...]]:
    """The chance that every stretch was heard right, and the reasons against speaking it unasked.

    `is_rival` is given a stretch's best text and another from its n-best, and says whether that means something else.
    """
    confidence = math.prod(hearing.confidence for hearing in hearings if hearing.confidence is not None)
    reasons = [doubt for hearing in hearings for doubt in hearing.doubts]
    for hearing in (hearing for hearing in hearings if hearing.confidence is None):
        confidence = min(confidence, UNSCORED_CONFIDENCE)
        best = hearing.best.text
        if not (others := hearing.alternatives(N_BEST) if hearing.alternatives else ()):
            reasons.append(Reason(Doubt.UNSCORED, "the recognizer cannot say how sure it is"))
        elif rival := next(
            (other.text for other in others if other.text not in ("", best) and is_rival(best, other.text)), None
        ):
            reasons.append(Reason(Doubt.UNSCORED, f"it may have been '{rival}'"))
    return confidence, tuple(dict.fromkeys(reasons))

"""From a candidate's confidence and reasons to a decision."""

from device_app.phrasebook.entries import URGENT
from device_app.turn import DEFAULT_THRESHOLD, Candidate, Context, Decision, Doubt, Reason, Route

NOT_WORTH_ASKING = 0.1
"""Below this chance of being right, reading a candidate back only invites a careless yes."""


def decide(candidate: Candidate, context: Context) -> tuple[Decision, tuple[Reason, ...]]:
    """The decision, and why it is not to speak."""
    urgent = (
        candidate.route is Route.PHRASE and bool(candidate.acts) and all(URGENT in act.tags for act in candidate.acts)
    )
    threshold = min(context.threshold, DEFAULT_THRESHOLD) if urgent else context.threshold
    reasons = candidate.reasons
    if candidate.confidence < max(threshold, NOT_WORTH_ASKING):
        reasons += (Reason(Doubt.UNCLEAR, f"only {candidate.confidence:.0%} sure"),)
    if not reasons:
        return Decision.SPEAK, ()
    # The read-back is in the speaker's language, so approving it cannot mend a wrong translation.
    unusable = any(reason.doubt in (Doubt.FAILED_CHECK, Doubt.WRONG_LANGUAGE, Doubt.NO_SPEECH) for reason in reasons)
    return Decision.REPHRASE if unusable or candidate.confidence < NOT_WORTH_ASKING else Decision.CONFIRM, reasons

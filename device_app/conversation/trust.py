"""What may be said as sure, what may be offered for approval, and what an approval is worth."""

from device_app.conversation.values import Standing
from device_app.decide import decide
from device_app.turn import Candidate, Context, Decision, Doubt, Reason, Route, TurnResult

_MOST_ALTERNATIVES = 4


def doubts(*reasons: Reason) -> set[Doubt]:
    return {reason.doubt for reason in reasons}


def tagged(candidate: Candidate, tag: str) -> bool:
    return any(tag in act.tags for act in candidate.acts)


def sure(result: TurnResult) -> Candidate | None:
    best = result.best
    return best if best and result.decision is Decision.SPEAK and not (result.reasons or best.reasons) else None


def is_urgent(candidate: Candidate) -> bool:
    """Nothing rides along unconfirmed behind a "Stop!"."""
    acts = candidate.acts
    return candidate.route is Route.PHRASE and bool(acts) and all("urgent" in act.tags for act in acts)


def danger(result: TurnResult) -> Candidate | None:
    best = sure(result)
    return result.danger or (best if best and tagged(best, "danger") else None)


def offerable(result: TurnResult) -> tuple[Candidate, ...]:
    """A speaker approves the read-back, which cannot show that the translation lost a number or a "not"."""
    if result.decision not in (Decision.SPEAK, Decision.CONFIRM):
        return ()
    kept = [each for each in result.candidates if decide(each, Context())[0] is not Decision.REPHRASE]
    return tuple(kept[:_MOST_ALTERNATIVES])


def once_approved(result: TurnResult, candidate: Candidate) -> Standing:
    """Approval settles what was heard. It settles the translation only of a phrase, whose two sides are fixed."""
    own = doubts(*candidate.reasons, *(result.reasons if candidate is result.best else ()))
    exact = candidate.route is Route.PHRASE and Doubt.FAILED_CHECK not in own
    return Standing.CONFIRMED if exact or candidate is sure(result) else Standing.UNSURE


def has_gaps(result: TurnResult) -> bool:
    return Doubt.GAPS in doubts(*result.reasons)

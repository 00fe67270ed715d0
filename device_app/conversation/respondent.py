"""The respondent's answer. They have no controls, so the device asks "did you say...?" and takes a spoken yes or no."""

from device_app.config import Confirmation
from device_app.conversation import delivery, trust, turns
from device_app.conversation.history import yes_or_no
from device_app.conversation.phases import Choice, Cueing, Rest, Turn
from device_app.conversation.state import State
from device_app.conversation.values import LOUDSPEAKER, Exchange, Line, Party, Purpose, Standing
from device_app.turn import Candidate, Decision, Doubt, Route, TurnResult
from hw.tones import Tone

_THEM = Party.RESPONDENT
_MOST_GUESSES = 2
_FAILURES_BEFORE_ADVICE = 2


def judge(state: State, turn: Turn, result: TurnResult) -> None:
    if result.decision is Decision.SILENCE:
        silence(state, turn)
    elif turn.check and not trust.danger(result):
        _take_verdict(state, turn, turn.check, result)
    else:
        _take_statement(state, turn, result)


def silence(state: State, turn: Turn) -> None:
    if turn.check and turn.check.automatic:
        _pass_on(state, turn.check.result, turn.check.candidate, Standing.SURE)
    elif turn.check:
        give_up(state, "not-confirmed")
    else:
        state.say(Tone.FAILED, "no-answer")


def give_up(state: State, prompt_id: str, retry: bool = False) -> None:
    """Tells both parties that nothing was passed on."""
    session = state.session
    session.failures += 1
    state.say(Tone.FAILED, prompt_id)
    if session.failures >= _FAILURES_BEFORE_ADVICE:
        state.say("suggest-yes-no" if session.failures == _FAILURES_BEFORE_ADVICE else "suggest-interpreter")
    retry = retry and session.failures < _FAILURES_BEFORE_ADVICE and _can_ask(state)
    state.say("say-again" if retry else "not-passed-on", to=_THEM)
    if retry:
        state.enter(Cueing())


def listen_after_cue(state: State, cueing: Cueing) -> None:
    if cueing.check and not cueing.check.heard:
        state.enter(Rest())
        give_up(state, "not-confirmed")
    elif turns.listen(state, _THEM, state.now_s):
        state.signal(Tone.LISTENING, _THEM)


def keep_danger(state: State, result: TurnResult) -> None:
    """The operator hears a possible danger phrase at the next quiet moment, whatever became of its turn."""
    if exchange := _danger(result):
        state.notify(*delivery.lines_for(state, exchange))


def _danger(result: TurnResult) -> Exchange | None:
    if not (danger := trust.danger(result)):
        return None
    standing = Standing.SURE if danger is trust.sure(result) else Standing.UNSURE
    return Exchange(result.turn_id, _THEM, result.transcript, danger, standing)


def _take_statement(state: State, turn: Turn, result: TurnResult) -> None:
    mode = state.settings.confirmation
    asks = _can_ask(state) and not turn.typed
    if sure := trust.sure(result):
        pressing = trust.is_urgent(sure) or trust.tagged(sure, "danger")
        if mode in (Confirmation.FLOW, Confirmation.WHEN_UNSURE) or pressing or _is_yes_or_no(sure) or not asks:
            _pass_on(state, result, sure, Standing.SURE)
        else:
            _ask(state, Choice(result, trust.offerable(result), automatic=mode is Confirmation.READ_BACK))
    elif part := _trusted_part(result):
        _pass_on(state, result, part, Standing.GAPS)
        if not trust.tagged(part, "danger") or (result.danger and not set(result.danger.acts) <= set(part.acts)):
            keep_danger(state, result)
    else:
        _take_doubtful(state, result, asks)


def _take_doubtful(state: State, result: TurnResult, asks: bool) -> None:
    if danger := _danger(result):
        state.session.last = danger
        state.floor.add(*delivery.lines_for(state, danger))
    candidates = trust.offerable(result)
    # "Did you say no?" has no clear answer.
    if candidates and asks and not _is_yes_or_no(candidates[0]):
        _ask(state, Choice(result, tuple(c for c in candidates if not _is_yes_or_no(c))))
    elif danger:
        return
    elif candidates and not asks:
        _pass_on(state, result, candidates[0], Standing.UNSURE)
    elif {Doubt.WRONG_LANGUAGE, Doubt.OTHER_LANGUAGE} & trust.doubts(*result.reasons):
        give_up(state, "their-wrong-language")
    else:
        give_up(state, "not-understood", retry=asks)


def _take_verdict(state: State, turn: Turn, check: Choice, result: TurnResult) -> None:
    sure = trust.sure(result)
    verdicts = [yes_or_no(act) for act in sure.acts] if sure else []
    if sure and sure.route is Route.PHRASE and set(verdicts) == {True}:
        standing = trust.once_approved(check.result, check.candidate)
        gaps = standing is Standing.CONFIRMED and trust.has_gaps(check.result)
        _pass_on(state, check.result, check.candidate, Standing.GAPS if gaps else standing)
    elif False in verdicts and check.index + 1 < min(len(check.candidates), _MOST_GUESSES):
        _ask(state, Choice(check.result, check.candidates, check.index + 1))
    elif False in verdicts:
        give_up(state, "not-confirmed", retry=True)
    elif sure and True not in verdicts and sure.route is Route.PHRASE and _may_replace(sure, check):
        # People often say the sentence again instead of "yes".
        state.session.last_result = result
        _take_statement(state, turn, result)
    elif check.asked_twice:
        give_up(state, "not-confirmed")
    else:
        check.asked_twice, check.automatic = True, False
        state.say("yes-or-no", to=_THEM)
        state.enter(Cueing(check))


def _may_replace(sure: Candidate, check: Choice) -> bool:
    """Any other short phrase, where a yes or no is due, is more likely a misheard "no" than a new answer."""
    offered = any(sure.translation == candidate.translation for candidate in check.candidates)
    return offered or trust.is_urgent(sure) or trust.tagged(sure, "danger")


def _ask(state: State, check: Choice) -> None:
    if not check.automatic and not check.index and not state.config.unattended:
        state.say("checking")
    delivery.introduce(state)
    state.say("you-said" if check.automatic else "did-you-say", to=_THEM)
    meaning = check.candidate.meaning
    state.floor.add(Line(_THEM, meaning, requested=False, purpose=Purpose.READ_BACK, speed=delivery.speed(state)))
    state.say("say-no-if-wrong" if check.automatic else "yes-or-no", to=_THEM)
    state.enter(Cueing(check))


def _pass_on(state: State, result: TurnResult, candidate: Candidate, standing: Standing) -> None:
    state.session.failures = 0
    delivery.deliver(state, _THEM, result, candidate, standing)


def _can_ask(state: State) -> bool:
    return not state.settings.quiet and state.works(LOUDSPEAKER) and turns.microphone_for(state, _THEM) is not None


def _is_yes_or_no(candidate: Candidate) -> bool:
    return bool(candidate.acts) and all(yes_or_no(act) is not None for act in candidate.acts)


def _trusted_part(result: TurnResult) -> Candidate | None:
    best = result.best
    return best if best and trust.doubts(*result.reasons, *best.reasons) == {Doubt.GAPS} else None

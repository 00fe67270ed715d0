"""Passing a translation on: its marking, the introduction and cue around it, the repeat and the warning."""

from dataclasses import replace

from device_app.config import Layout
from device_app.conversation import trust, turns
from device_app.conversation.actions import Announced, Exchanged
from device_app.conversation.history import is_question
from device_app.conversation.phases import Choice, Confirming, Cueing, Rest
from device_app.conversation.state import State
from device_app.conversation.values import HEADSET, Exchange, Line, Party, Purpose, Standing
from device_app.turn import Candidate, TurnResult
from hw.events import Outcome
from hw.tones import Tone

SLOW_SPEED = 0.75
_MARKERS = {Standing.UNSURE: "unsure", Standing.GAPS: "gaps"}


def deliver(state: State, speaker: Party, result: TurnResult, candidate: Candidate, standing: Standing) -> None:
    _pass_on(state, Exchange(result.turn_id, speaker, result.transcript, candidate, standing))


def repeat(state: State) -> None:
    turns.abandon(state)
    if state.session.last:
        _pass_on(state, replace(state.session.last, repeated=True))
    else:
        state.say("nothing-to-repeat")


def warn(state: State) -> None:
    state.press = None
    turns.abandon(state)
    if warning := state.script.warnings.get(state.session.female_addressee):
        exchange = Exchange(state.next_turn_id(), Party.OPERATOR, warning.meaning.text, warning, Standing.SURE)
        _make_way(state, exchange)
        state.floor.add(Line(Party.RESPONDENT, warning.translation, purpose=Purpose.TRANSLATION, exchange=exchange))
    else:
        state.hush()
        state.say(Tone.FAILED, "bad-warning")


def lines_for(state: State, exchange: Exchange) -> tuple[Line, ...]:
    """The marking comes first, so that an interruption cannot strip it off."""
    to = exchange.speaker.other
    marker = _MARKERS.get(exchange.standing)
    marking = (state.line(Tone.UNSURE, to), state.line(marker, to, requested=True)) if marker else ()
    sound = exchange.candidate.translation
    return (*marking, Line(to, sound, purpose=Purpose.TRANSLATION, exchange=exchange, speed=speed(state)))


def speed(state: State) -> float:
    return SLOW_SPEED if state.session.slow else 1.0


def introduce(state: State, requested: bool = False) -> None:
    """Says whatever this respondent has not been told yet, or all of it on request."""
    session = state.session
    unannounced = state.config.record.enabled and not session.announced
    if state.settings.quiet and not requested:
        if unannounced:
            state.notify_once("record-waiting")
        return
    if unannounced or (requested and state.config.record.enabled):
        state.floor.add(state.line("recording", Party.RESPONDENT, requested))
    if requested or not session.introduced:
        session.introduced = True
        state.floor.add(state.line("introduction", Party.RESPONDENT, requested))


def cue(state: State) -> None:
    """Gives the respondent the turn. Words explain the tone once; after that they would cover a quick answer."""
    turns.abandon(state)
    introduce(state)
    if not state.session.cued:
        state.session.cued = True
        state.say("your-turn", to=Party.RESPONDENT)
    state.enter(Cueing())


def line_ended(state: State, line: Line, outcome: Outcome) -> None:
    finished = outcome is Outcome.FINISHED
    if line.exchange:
        _translation_ended(state, line.exchange, outcome)
    elif line.purpose is Purpose.READ_BACK and finished and (choice := _choice(state)):
        choice.heard = line.sound is choice.candidate.meaning
    elif line.prompt_id == "recording" and finished:
        state.session.announced = True
        state.emit(Announced())
    if (
        outcome is Outcome.LOST
        and line.purpose in (Purpose.READ_BACK, Purpose.TRANSLATION)
        and line.to is Party.OPERATOR
    ):
        _explain_lost_headset(state)


def _pass_on(state: State, exchange: Exchange) -> None:
    _make_way(state, exchange)
    state.enter(Rest())
    state.floor.add(*lines_for(state, exchange))
    if trust.is_urgent(exchange.candidate):
        return
    hands_free = state.config.layout is Layout.HANDS_FREE
    if hands_free and exchange.speaker is Party.OPERATOR and is_question(exchange.candidate):
        cue(state)
    else:
        introduce(state)


def _make_way(state: State, exchange: Exchange) -> None:
    """Even a tone is cut off, so that nothing sounds ahead of a translation."""
    state.hush()
    state.session.last = exchange
    cut_short = (state.line("cut-short"),)
    if cut_short in state.session.notices:
        state.session.notices.remove(cut_short)
        if not exchange.repeated:
            state.notify(state.line("earlier-cut-short"))


def _choice(state: State) -> Choice | None:
    phase = state.phase
    return phase.choice if isinstance(phase, Confirming) else phase.check if isinstance(phase, Cueing) else None


def _translation_ended(state: State, exchange: Exchange, outcome: Outcome) -> None:
    session = state.session
    state.emit(Exchanged(exchange, outcome))
    understood = outcome is Outcome.FINISHED or (outcome is Outcome.LOST and state.screen)
    if understood and (earlier := session.history.add(exchange)) and not state.config.unattended:
        state.notify(state.line("contradiction"), *(Line(Party.OPERATOR, words) for words in earlier))
    if outcome is Outcome.FINISHED:
        return
    if exchange.speaker is Party.RESPONDENT and trust.tagged(exchange.candidate, "danger") and not exchange.repeated:
        state.notify(*lines_for(state, replace(exchange, repeated=True)))
    elif outcome is Outcome.LOST:
        state.notify(state.line("not-heard"))
        if isinstance(state.phase, Cueing):
            state.hush()
            state.enter(Rest())
    else:
        state.notify(state.line("cut-short" if exchange is session.last else "earlier-cut-short"))


def _explain_lost_headset(state: State) -> None:
    if state.operator_output == HEADSET and not state.works(HEADSET):
        state.signal(Tone.HEADSET_LOST, Party.RESPONDENT)

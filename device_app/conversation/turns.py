"""Turn-taking: when a recording starts, and when it is over."""

from dataclasses import replace

from device_app.config import Confirmation
from device_app.conversation.actions import LetGo, StartRecording, StopRecording, TranslateText
from device_app.conversation.events import Voice
from device_app.conversation.history import GENERAL
from device_app.conversation.phases import Choice, Cueing, Listening, Loading, Phase, Rest, Turn, Working
from device_app.conversation.state import State
from device_app.conversation.values import MICROPHONE, RESPONDENT_MICROPHONE, Party
from device_app.turn import Act, Context
from hw.tones import Tone

PRE_ROLL_S = 0.3
TAIL_S = 0.6
ENDING_SILENCE_S = 1.3
LONGEST_TURN_S = 60.0
_WAIT_FOR_SPEECH_S = {Party.OPERATOR: 3.0, Party.RESPONDENT: 7.0}
_WAIT_FOR_YES_S = 5.0
_WAIT_FOR_OBJECTION_S = 2.0
# Sound reaches the program later than the release does, but no word fits into this.
_IN_FLIGHT_S = 0.1
# Speech that is noticed this soon was under way when the recording began.
_ONSET_S = 0.15
_DID_YOU_SAY = Act(f"{GENERAL}/is-right-q", expects="yesno")


def microphone_for(state: State, speaker: Party) -> str | None:
    own = [RESPONDENT_MICROPHONE] if speaker is Party.RESPONDENT else []
    return next((name for name in [*own, MICROPHONE] if state.works(name)), None)


def listen(state: State, speaker: Party, from_s: float, held: bool = False) -> Listening | None:
    """Opens a turn in place of whatever was going on. One that is not held ends on silence."""
    before = state.phase
    turn = _new_turn(state, speaker)
    turn.held = held
    if (microphone := microphone_for(state, speaker)) is None:
        state.say(Tone.FAILED, "microphone-lost")
        return None
    since_s = max(from_s - PRE_ROLL_S, state.floor.silent_from_s)
    listening = Listening(turn, microphone, from_s, since_s, Voice(turn.id, since_s), _without_past(before))
    state.enter(listening)
    state.emit(StartRecording(turn.id, microphone, since_s, state.script.language_of(speaker), _context(state, turn)))
    return listening


def translate_text(state: State, speaker: Party, text: str) -> None:
    turn = _new_turn(state, speaker)
    turn.typed = True
    state.enter(Working(turn, state.now_s))
    state.emit(TranslateText(turn.id, text, state.script.language_of(speaker), _context(state, turn)))


def release(listening: Listening, at_s: float) -> None:
    if listening.released_s is None:
        listening.released_s = at_s


def is_over(listening: Listening, hurried: bool = False) -> bool:
    """Judged by the time of the audio, so a program that was held up loses no words."""
    voice, turn = listening.voice, listening.turn
    if (released_s := listening.released_s) is not None:
        # Before a silent hold becomes a command, a first word that began late gets its chance.
        margin_s = -_IN_FLIGHT_S if voice.started or hurried else _IN_FLIGHT_S
        return voice.until_s >= released_s + (TAIL_S if voice.speaking else margin_s)
    if voice.until_s >= listening.opened_s + LONGEST_TURN_S:
        return True
    if turn.held:
        return False
    if voice.started:
        return voice.silence_s >= ENDING_SILENCE_S
    return voice.until_s >= listening.opened_s + _wait_for_speech_s(turn)


def finish(state: State, listening: Listening) -> None:
    """Hands a recording with speech in it to the models."""
    timed_out = listening.voice.until_s >= listening.opened_s + LONGEST_TURN_S
    listening.turn.truncated = timed_out and listening.released_s is None
    if listening.turn.speaker is Party.OPERATOR and listening.since_s >= listening.opened_s:
        listening.turn.overlapped = listening.voice.onset_s <= listening.since_s + _ONSET_S
    _stop(state, listening, translate=True)
    state.enter(Working(listening.turn, state.now_s))
    state.signal(Tone.STOP, listening.turn.speaker)
    if listening.turn.speaker is Party.OPERATOR and holds_an_answer(listening.before):
        state.notify(state.line("answer-dropped"))


def abandon(state: State) -> None:
    """Drops whatever is pending, without a word."""
    if isinstance(state.phase, Listening):
        _stop(state, state.phase, translate=False)
    if not isinstance(state.phase, Loading):
        state.enter(Rest())


def holds_an_answer(phase: Phase) -> bool:
    if isinstance(phase, Listening):
        return phase.turn.speaker is Party.RESPONDENT and (phase.voice.started or phase.turn.check is not None)
    if isinstance(phase, Working):
        return phase.turn.speaker is Party.RESPONDENT
    return isinstance(phase, Cueing) and phase.check is not None


def _stop(state: State, listening: Listening, translate: bool) -> None:
    released_s = state.now_s if listening.released_s is None else listening.released_s
    state.emit(StopRecording(listening.turn.id, translate, released_s))
    if listening.by_key and listening.released_s is None:
        state.emit(LetGo())


def _new_turn(state: State, speaker: Party) -> Turn:
    check = _open_check(state.phase) if speaker is Party.RESPONDENT else None
    abandon(state)
    return Turn(state.next_turn_id(), speaker, check)


def _open_check(phase: Phase) -> Choice | None:
    """A "yes" counts only for a question that was heard to its end."""
    check = phase.check if isinstance(phase, Cueing) else phase.turn.check if isinstance(phase, Listening) else None
    return check if check and check.heard else None


def _without_past(phase: Phase) -> Phase:
    return replace(phase, before=Rest()) if isinstance(phase, Listening) else phase


def _context(state: State, turn: Turn) -> Context:
    settings, session = state.settings, state.session
    # Flowing through lowers no guard on a "yes", which releases a sentence that was in doubt.
    flows = settings.confirmation is Confirmation.FLOW and not turn.check
    question = _DID_YOU_SAY if turn.check else session.history.question_for(turn.speaker)
    threshold = 0.0 if flows else settings.threshold
    return Context(question, session.female_addressee, threshold, tuple(session.history.confirmed))


def _wait_for_speech_s(turn: Turn) -> float:
    if turn.check:
        return _WAIT_FOR_OBJECTION_S if turn.check.automatic else _WAIT_FOR_YES_S
    return _WAIT_FOR_SPEECH_S[turn.speaker]

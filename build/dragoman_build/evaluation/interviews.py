"""Scripted interviews, played through the real conversation by two people who know only their own language."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field

from device_app.audio import Audio, join
from device_app.config import Config
from device_app.conversation.actions import Activity, Exchanged, Heard, News
from device_app.conversation.events import Sentence
from device_app.conversation.values import Exchange, Party, Standing
from device_app.pipeline import Pipeline
from device_app.turn import ENGLISH, Clause, Utterance
from dragoman_build import progress
from dragoman_build.corpus import corpus_files
from dragoman_build.evaluation.findings import Findings, Line, Subject
from dragoman_build.evaluation.interview_script import Step, read_script
from dragoman_build.recordings import evenly
from dragoman_build.soak.room import Room
from hw.events import Outcome

_TEN_MINUTES_S = 600
_REACTION_S = 0.5
_TAP_S = 0.1
# Long enough to be no tap, and too short for the menu: it cancels.
_SILENT_HOLD_S = 0.7


@dataclass
class Tally:
    transferred: int = 0
    wrong: int = 0
    wrong_but_marked: int = 0
    presses: int = 0
    seconds: float = 0
    lines: list[Line] = field(default_factory=list)


def evaluate(subject: Subject) -> Findings:
    columns = (
        *("Interview", "Given as", "Facts", "Transferred", "Wrong", "Wrong, marked unsure"),
        *("Button presses", "Minutes", "Facts in ten minutes"),
    )
    findings, pack = Findings("Interviews", columns), subject.pipeline.pack
    scripts = {path.stem: read_script(path, subject.other) for path in corpus_files(subject.interviews)}
    ways = ("typed", "spoken") if all(side.recognizer for side in pack.sides) else ("typed",)
    for name, steps in evenly([pair for pair in scripts.items() if pair[1]], subject.limit):
        for way in ways:
            tally = play(subject.pipeline, steps, f"{name}, {way}", typed=way == "typed")
            counts = tally.transferred, tally.wrong, tally.wrong_but_marked, tally.presses
            pace = tally.transferred * _TEN_MINUTES_S / tally.seconds
            findings.rows.append((name, way, sum(bool(step.fact) for step in steps), *counts, tally.seconds / 60, pace))
            findings.lines += tally.lines
    return findings


def play(pipeline: Pipeline, steps: Sequence[Step], name: str, typed: bool) -> Tally:
    room = Room(Config(), lambda: pipeline)
    with closing(room.runner):
        room.settle()
        players, started_s = _Players(room, pipeline, name, typed), room.clock()
        tally = players.tally
        asked: bool | None = True
        for step in progress.each(steps, name):
            if room.clock() - started_s + tally.seconds > _TEN_MINUTES_S:
                break
            answers = step.speaker is Party.RESPONDENT
            # Nobody answers a question that never came.
            if answers and asked is None:
                continue
            exchange = players.get_across(step)
            right = step.is_meant_by(exchange.candidate.translation) if exchange else None
            if not answers:
                asked = right
            if exchange and step.fact:
                # The right answer to the wrong question is a wrong fact.
                right = bool(right and (asked or not answers))
                marked = exchange.standing in (Standing.UNSURE, Standing.GAPS)
                tally.transferred += right
                tally.wrong += not right and not marked
                tally.wrong_but_marked += not right and marked
        tally.seconds += room.clock() - started_s
    return tally


class _Players:
    """Each approves a read-back that says what they meant, refuses any other, and then tries their next wording."""

    def __init__(self, room: Room, pipeline: Pipeline, name: str, typed: bool) -> None:
        self.tally = Tally()
        self._room, self._pipeline, self._name, self._typed = room, pipeline, name, typed
        self._passed_on: Exchange | None = None
        self._trying: tuple[Step, str] | None = None
        room.runner.listeners.append(self._note)

    def get_across(self, step: Step) -> Exchange | None:
        wordings, self._passed_on = iter(step.wordings), None
        while not self._passed_on and (wording := next(wordings, None)):
            self._take_turn(step, wording)
            while self._next_move() is not Activity.READY:
                self._answer_device(step, wordings)
        return self._passed_on

    def _note(self, news: News) -> None:
        if isinstance(news, Exchanged) and news.outcome is Outcome.FINISHED:
            self._passed_on = news.exchange
        elif isinstance(news, Heard):
            # The room's clock stands still while the models work.
            self.tally.seconds += sum(news.result.ms.values()) / 1000
            if self._trying:
                (step, wording), best, self._trying = self._trying, news.result.best, None
                right = bool(best and step.is_meant_by(best.translation))
                self.tally.lines.append(Line(self._name, wording, "", news.result, right))

    def _take_turn(self, step: Step, wording: str) -> None:
        speech = self._voiced(step.speaker, Clause(wording))
        self._room.wait(_REACTION_S)
        self._trying = step, wording
        self.tally.presses += 1
        if self._typed:
            # As a faultless recognizer would give it, after the time that it takes to say.
            self._room.wait(speech.duration_s)
            self._room.runner.report(Sentence(step.speaker, wording))
        else:
            self._room.speak(speech, step.speaker)
        self._room.until(lambda: self._room.status.activity is not Activity.LISTENING)

    def _next_move(self) -> Activity:
        room = self._room
        room.wait(_REACTION_S)
        room.until(lambda: room.status.activity in (Activity.READY, Activity.LISTENING, Activity.CONFIRMING))
        return room.status.activity

    def _answer_device(self, step: Step, wordings: Iterator[str]) -> None:
        room, status = self._room, self._room.status
        room.wait(_REACTION_S)
        meant = bool(status.candidates) and step.is_meant_by(status.candidates[status.index].meaning)
        if status.activity is Activity.CONFIRMING:
            self._wait_for_quiet()
            self.tally.presses += 1
            room.hold(_TAP_S if meant else _SILENT_HOLD_S)
        elif status.candidates:
            self._trying = None
            verdict = self._pipeline.phrasebook.utterance(f"conversation/{'yes' if meant else 'no'}", self._other)
            room.utter(self._voiced(Party.RESPONDENT, *verdict.clauses))
        elif wording := next(wordings, None):
            self._trying = step, wording
            room.utter(self._voiced(Party.RESPONDENT, Clause(wording)))
        room.until(lambda: room.status.activity is not Activity.LISTENING)

    def _wait_for_quiet(self) -> None:
        """A tap that cuts the read-back short would cancel it."""
        outputs = self._room.headset, self._room.loudspeaker

        def is_quiet() -> bool:
            return all(playback.outcome for output in outputs for playback in output.history)

        while not is_quiet():
            self._room.until(is_quiet)
            self._room.wait(_REACTION_S)

    @property
    def _other(self) -> str:
        return self._pipeline.pack.other.language

    def _voiced(self, party: Party, *clauses: Clause) -> Audio:
        language = ENGLISH if party is Party.OPERATOR else self._other
        return join(list(self._pipeline.speech(language).stream(Utterance(language, clauses))))

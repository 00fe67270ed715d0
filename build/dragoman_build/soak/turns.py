"""The turns of a soak: an endless interview, with a fault now and then."""

import random
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from device_app.audio import Audio, join
from device_app.conversation.actions import Activity, Exchanged, FirstSound, Heard
from device_app.conversation.events import Sentence
from device_app.conversation.values import Party
from device_app.pipeline import Pipeline
from device_app.speak.levels import silence
from device_app.turn import ENGLISH
from dragoman_build.soak import faults
from dragoman_build.soak.room import HangError, Room
from hw.events import Outcome

_PHRASES = {
    Party.OPERATOR: ("sit-down", "are-you-ok", "how-old", "where-live", "need-help-q", "understand-q", "come-with-me"),
    Party.RESPONDENT: ("need-help", "dont-know", "thirsty", "need-interpreter", "dont-understand", "i-am-fine"),
}
_FAULT_SHARE = 0.1
_RESPONDENT_SHARE = 0.4
_MOST_ATTEMPTS = 5
_REACTION_S = 0.3


@dataclass(frozen=True)
class Saying:
    text: str
    audio: Audio


def render_sayings(pipeline: Pipeline) -> dict[Party, list[Saying]]:
    """In the pack's own voices."""
    sayings: dict[Party, list[Saying]] = {}
    for party, names in _PHRASES.items():
        language = ENGLISH if party is Party.OPERATOR else pipeline.pack.other.language
        utterances = [pipeline.phrasebook.utterance(f"conversation/{name}", language) for name in names]
        sayings[party] = [Saying(each.text, join(list(pipeline.speech(language).stream(each)))) for each in utterances]
    return sayings


@dataclass
class Tally:
    turns: Counter[str] = field(default_factory=Counter)
    faults: Counter[str] = field(default_factory=Counter)
    translated: int = 0
    lost_without_fault: int = 0
    """Turns with no fault in them that got no result at all."""
    recovery_s: list[float] = field(default_factory=list)


class Interview:
    def __init__(
        self, room: Room, sayings: dict[Party, list[Saying]], spoken_shares: dict[Party, float], seed: int
    ) -> None:
        self.tally = Tally()
        self._room = room
        self._sayings = sayings
        self._spoken_shares = spoken_shares
        self._chance = random.Random(seed)

    def warm_up(self) -> None:
        """Everything once, so that what is loaded on first use does not count as growth."""
        for party, sayings in self._sayings.items():
            for saying in sayings:
                self._room.speak(saying.audio, party)
                self._room.settle()

    def take_turn(self) -> None:
        room, chance = self._room, self._chance
        party = Party.RESPONDENT if chance.random() < _RESPONDENT_SHARE else Party.OPERATOR
        saying = chance.choice(self._sayings[party])
        fault = chance.choice(faults.FAULTS) if chance.random() < _FAULT_SHARE else None
        spoken = chance.random() < self._spoken_shares[party]
        self.tally.turns[f"{party}, {'spoken' if spoken else 'typed'}"] += 1
        room.news.clear()
        steps: list[Callable[[], object]] = (
            self._spoken_steps(party, saying) if spoken else [lambda: room.runner.report(Sentence(party, saying.text))]
        )
        steps += [lambda: room.wait(0.3), self._approve, lambda: room.wait(0.3)]
        strikes_at, mend = chance.randrange(len(steps)) if fault else None, None
        for index, step in enumerate(steps):
            if fault and index == strikes_at:
                mend = faults.strike(fault, room, chance)
            step()
        if fault and mend:
            room.wait(chance.uniform(0.5, 4))
            self._recover(fault, mend)
        room.settle()
        if not fault:
            self.tally.translated += any(isinstance(n, Exchanged) and n.outcome is Outcome.FINISHED for n in room.news)
            self.tally.lost_without_fault += not any(isinstance(news, Heard) for news in room.news)

    def _spoken_steps(self, party: Party, saying: Saying) -> list[Callable[[], object]]:
        room, button = self._room, self._room.buttons[party]
        half_s = saying.audio.duration_s / 2 + 0.15
        begin = [lambda: room.utter(saying.audio), button.press]
        return [*begin, lambda: room.wait(half_s), lambda: room.wait(half_s), button.release]

    def _approve(self) -> None:
        if self._room.status.activity is Activity.CONFIRMING:
            self._room.wait(6)
            self._room.hold(0.1)

    def _recover(self, fault: str, mend: faults.Mend) -> None:
        """The operator speaks again at once, as often as it takes. The sentence that gets through is not counted."""
        room, audio = self._room, self._sayings[Party.OPERATOR][0].audio
        audio = join([silence(_REACTION_S, audio.rate_hz), audio])
        self.tally.faults[fault] += 1
        mend()
        mended_s, real_s = room.clock(), time.perf_counter()
        room.wait(0.2)
        for _ in range(_MOST_ATTEMPTS):
            pressed_s = room.clock()
            room.speak(audio)
            released_s = room.clock()
            room.until(lambda: room.status.activity not in (Activity.LISTENING, Activity.WORKING))
            if any(isinstance(news, FirstSound) and news.at_s > pressed_s for news in room.news):
                waited_s = room.clock() - mended_s - (released_s - pressed_s)
                self.tally.recovery_s.append(waited_s + time.perf_counter() - real_s)
                return
        raise HangError(f"Nothing was translated after a fault was mended: {fault}.")

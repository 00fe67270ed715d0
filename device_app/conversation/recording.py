"""The open recording, as the loop follows it."""

import math

from device_app.audio import HEARING_RATE_HZ, Audio, Samples, join
from device_app.conversation.events import Voice
from device_app.hear.gate import SpeechGate
from hw.events import Captured
from hw.interfaces import Microphone
from hw.levels import InputJudge, InputProblem


class Recording:
    """It has a speech gate of its own, so a silent hold is known for one even while the models are busy."""

    def __init__(self, turn_id: int, microphone: Microphone, since_s: float) -> None:
        self.turn_id = turn_id
        self.microphone = microphone
        self._gate = SpeechGate()
        self._judge = InputJudge()
        self._pieces: list[Samples] = []
        self._onset_s = math.inf
        microphone.start(turn_id, since_s)

    def add(self, captured: Captured) -> Voice:
        gate = self._gate
        gate.feed(captured.samples)
        self._judge.add(captured.samples)
        self._pieces.append(captured.samples)
        speaking = gate.speaking or (gate.speech_started and not gate.settled)
        if gate.speech_started:
            self._onset_s = min(self._onset_s, captured.end_s)
        muted = self._judge.problem is InputProblem.MUTED
        return Voice(self.turn_id, captured.end_s, gate.speech_started, speaking, gate.silence_s, muted, self._onset_s)

    def audio(self) -> Audio:
        return join([Audio(samples, HEARING_RATE_HZ) for samples in self._pieces])

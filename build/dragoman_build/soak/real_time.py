"""What only a real clock can measure: how soon the device responds, and what it costs at rest."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from device_app.audio import Audio
from device_app.conversation.actions import Activity, FirstSound, Hush, News
from dragoman_build.soak.room import HangError, Room

_BLOCK_S = 0.02
_PATIENCE_S = 60.0


@dataclass(frozen=True)
class Responses:
    warning_ms: list[float]
    """From the press, with the recognizer at work, to the warning's first samples reaching the output."""
    interrupt_ms: list[float]
    """From a press during speech to the output's being stopped."""
    idle_cpu_percent: float


def measure(room: Room, answer: Audio, trials: int, idle_s: float) -> Responses:
    room.go_real_time()
    seen: dict[type, float] = {}

    def note(news: News) -> None:
        seen.setdefault(type(news), room.clock())

    def respond_ms(button: str, kind: type) -> float:
        seen.clear()
        pressed_s = room.clock()
        room.buttons[button].press()
        pass_time(room, _PATIENCE_S, lambda: kind in seen)
        pass_time(room, 0.1)
        room.buttons[button].release()
        return 1000 * (seen[kind] - pressed_s)

    room.runner.listeners.append(note)
    loop = threading.Thread(target=room.runner.loop)
    loop.start()
    try:
        warnings, interrupts = [], []
        for _ in range(trials):
            room.utter(answer)
            room.buttons["respondent"].press()
            pass_time(room, answer.duration_s + 0.25)
            room.buttons["respondent"].release()
            warnings.append(respond_ms("warning", FirstSound))
            interrupts.append(respond_ms("operator", Hush))
            pass_time(room, 1)
            pass_time(room, _PATIENCE_S, lambda: room.status.activity is Activity.READY and room.runner.idle)
        started_s, cpu_s = time.monotonic(), time.process_time()
        pass_time(room, idle_s)
        return Responses(warnings, interrupts, 100 * (time.process_time() - cpu_s) / (time.monotonic() - started_s))
    finally:
        room.runner.stop()
        loop.join()


def pass_time(room: Room, seconds: float, done: Callable[[], bool] | None = None) -> None:
    """Sounds the room at the real pace, for that long or until `done`."""
    started_s = heard_until_s = time.monotonic()
    while not (done and done()):
        if heard_until_s >= started_s + seconds:
            if done:
                raise HangError(f"The conversation hung while {room.status.activity}.")
            return
        heard_until_s += _BLOCK_S
        time.sleep(max(0, heard_until_s - time.monotonic()))
        room.sound(_BLOCK_S)

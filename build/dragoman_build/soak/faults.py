"""The faults that a soak injects. Each strikes, and returns what mends it."""

import errno
import random
from collections.abc import Callable
from contextlib import ExitStack
from unittest import mock

from device_app.errors import PackError
from device_app.hear.listening import Listening
from device_app.pipeline import Pipeline
from device_app.speak.speech import Speech
from dragoman_build.soak.room import Room

Mend = Callable[[], object]

UNPLUGGED = ("microphone", "headset", "loudspeaker", "button")
FAULTS = (*UNPLUGGED, "stuck button", "suspend", "exception", "damaged model", "full disk")
_STAGES = ((Listening, "feed"), (Listening, "finish"), (Speech, "stream"), (Pipeline, "translate_text"))


def strike(fault: str, room: Room, chance: random.Random) -> Mend:
    if fault in UNPLUGGED:
        device = room.buttons["operator"] if fault == "button" else getattr(room, fault)
        device.unplug()
        mend: Mend = device.plug_in
        return mend
    patches = ExitStack()
    if fault == "stuck button":
        room.buttons["operator"].press()
        room.wait(room.config.timings.stuck_s + 1)
        return room.buttons["operator"].release
    if fault == "suspend":
        room.asleep_s += chance.choice((5, 5000))
    elif fault == "full disk":
        patches.enter_context(mock.patch("os.fsync", side_effect=OSError(errno.ENOSPC, "No space left on device")))
    else:
        error = RuntimeError("injected") if fault == "exception" else PackError("An injected model is damaged.")
        patches.enter_context(mock.patch.object(*chance.choice(_STAGES), side_effect=error))
    return patches.close

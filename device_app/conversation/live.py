"""What `talk` and `kiosk` share: a runner with its record, which stops cleanly on a signal."""

import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from device_app.config import Config
from device_app.conversation.models import Fatal
from device_app.conversation.record import RecordKeeper
from device_app.conversation.record_files import record_folder
from device_app.conversation.runner import Runner
from device_app.conversation.values import LOUDSPEAKER, MICROPHONE
from device_app.errors import InputError
from device_app.packs.pack import Pack
from device_app.packs.store import installed_pairs
from device_app.pipeline import Pipeline
from hw.events import DeviceLost, DeviceReady, Event, Report

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def live_runner(config: Config, pack: Pack, screen: bool, phrasebooks: Sequence[Path] = ()) -> Iterator[Runner]:
    runner = Runner(config, lambda: Pipeline(pack, phrasebooks), config.pairs or installed_pairs(), screen=screen)
    handlers = {number: signal.signal(number, lambda *_: runner.stop()) for number in _SIGNALS}
    try:
        with closing(RecordKeeper(config.record, record_folder(), runner.report, runner.audio_of)) as keeper:
            runner.listeners.append(keeper)
            yield runner
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if not runner.close():
            _leave_now(sys.exception())


def require_sound(runner: Runner) -> Report:
    """Reports to the runner, and ends it if the microphone or the loudspeaker has never worked."""
    awaited = {MICROPHONE, LOUDSPEAKER}

    def report(event: Event) -> None:
        if isinstance(event, DeviceReady):
            awaited.discard(event.device)
        elif isinstance(event, DeviceLost) and event.device in awaited:
            advice = "`dragoman doctor --devices` lists the devices, and --typing-only starts without"
            runner.report(Fatal(InputError(f"The {event.device} does not work ({event.reason}). {advice}.")))
        runner.report(event)

    return report


def _leave_now(error: BaseException | None) -> None:
    """Python's own shutdown aborts the process while a thread is inside a native library."""
    with suppress(OSError):
        if error:
            print(f"dragoman: {error}", file=sys.stderr)
        sys.stdout.flush()
        sys.stderr.flush()
    os._exit(1 if error else 0)

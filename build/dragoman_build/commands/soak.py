"""`dragoman-build soak`: thousands of turns with injected faults, on the real pipeline and simulated devices."""

import argparse
import json
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import Any

import psutil
from rich.console import Console
from rich.progress import track

from device_app.config import Config, Record
from device_app.conversation.record import RecordKeeper
from device_app.conversation.values import Party
from device_app.errors import InputError
from device_app.packs.files import MEGABYTE
from device_app.packs.store import open_pack
from device_app.pipeline import Pipeline
from dragoman_build.soak import real_time
from dragoman_build.soak.room import Room
from dragoman_build.soak.turns import Interview, render_sayings

LIMITS = {
    "turns_lost_without_fault": 0,
    "memory_growth_percent": 5,
    "slowest_recovery_s": 3,
    "idle_cpu_percent": 3,
    "slowest_warning_ms": 200,
    "slowest_interrupt_ms": 100,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The exit status is 1 after a hang, or if a figure is over its limit."
    parser.add_argument("pair", metavar="PAIR")
    parser.add_argument("--turns", type=int, default=2000, help="default: %(default)s")
    parser.add_argument(
        "--spoken",
        type=float,
        nargs=2,
        default=(0.7, 0.2),
        metavar=("OPERATOR", "RESPONDENT"),
        help="the share of each one's turns that is spoken, not typed (default: 0.7 0.2)",
    )
    parser.add_argument("--trials", type=int, default=10, help="of each response time (default: %(default)s)")
    parser.add_argument("--idle", type=float, default=20, metavar="SECONDS", help="over which idle CPU is measured")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace) -> int:
    shares = dict(zip(Party, arguments.spoken, strict=True))
    counts = (arguments.turns, arguments.trials, arguments.idle)
    if not all(count > 0 for count in counts) or not all(0 <= share <= 1 for share in shares.values()):
        raise InputError("--turns, --trials and --idle must be above 0, and --spoken from 0 to 1.")
    pipeline = Pipeline(open_pack(arguments.pair))
    sayings = render_sayings(pipeline)
    config = Config(record=Record(enabled=True))
    room = Room(config, lambda: pipeline)
    runner = room.runner
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(runner),
        closing(RecordKeeper(config.record, Path(folder), runner.report, runner.audio_of)) as keeper,
    ):
        runner.listeners.append(keeper)
        room.settle()
        room.finish_spare_work()
        figures = _soak(Interview(room, sayings, shares, arguments.seed), arguments.turns)
        responses = real_time.measure(room, sayings[Party.RESPONDENT][0].audio, arguments.trials, arguments.idle)
    figures |= {
        "idle_cpu_percent": round(responses.idle_cpu_percent, 2),
        "slowest_warning_ms": round(max(responses.warning_ms), 1),
        "slowest_interrupt_ms": round(max(responses.interrupt_ms), 1),
    }
    over = [name for name, limit in LIMITS.items() if figures[name] > limit]
    print(json.dumps(figures | {"over_limit": over}) if arguments.json else _table(figures, over))
    return 1 if over else 0


def _soak(interview: Interview, turns: int) -> dict[str, Any]:
    interview.warm_up()
    process, resident, cpu_s = psutil.Process(), [], time.process_time()
    console = Console(stderr=True)
    for _ in track(range(turns), "Turns", console=console, disable=not console.is_terminal, update_period=1):
        interview.take_turn()
        resident.append(process.memory_info().rss / MEGABYTE)
    tenth, tally = max(1, turns // 10), interview.tally
    first_mb, last_mb = statistics.median(resident[:tenth]), statistics.median(resident[-tenth:])
    return {
        "turns": dict(sorted(tally.turns.items())),
        "faults": dict(sorted(tally.faults.items())),
        "faultless_turns_translated": tally.translated,
        "turns_lost_without_fault": tally.lost_without_fault,
        "cpu_s": round(time.process_time() - cpu_s),
        "memory_first_tenth_mb": round(first_mb),
        "memory_last_tenth_mb": round(last_mb),
        "memory_growth_percent": round(100 * (last_mb / first_mb - 1), 2),
        "slowest_recovery_s": round(max(tally.recovery_s, default=0), 2),
    }


def _table(figures: dict[str, Any], over: list[str]) -> str:
    lines = []
    for name, value in figures.items():
        shown = "; ".join(f"{key} {count}" for key, count in value.items()) if isinstance(value, dict) else value
        verdict = f"  ({'OVER' if name in over else 'within'} the limit of {LIMITS[name]})" if name in LIMITS else ""
        lines.append(f"{name.replace('_', ' '):<28}{shown}{verdict}")
    return "\n".join(lines)

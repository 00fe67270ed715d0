"""The battery, and the time that the machine has spent asleep."""

import sys
import time
from pathlib import Path

from hw.interfaces import Charge


def asleep_s() -> float:
    """Time in suspend, which `time.monotonic` leaves out. Their sum is the clock for an idle limit."""
    if sys.platform == "linux":
        return time.clock_gettime(time.CLOCK_BOOTTIME) - time.monotonic()
    return 0.0


class SysfsBattery:
    """All of a Linux machine's own batteries as one. Rugged laptops often have two."""

    def __init__(self, root: Path = Path("/sys/class/power_supply")) -> None:
        self._root = root

    def read(self) -> Charge | None:
        # A headset's or a mouse's battery has the scope "Device".
        supplies = [supply for supply in self._root.glob("*") if _text(supply, "scope") != "Device"]
        batteries = [s for s in supplies if _text(s, "type") == "Battery" and _text(s, "present") != "0"]
        percent = _percent(batteries)
        if percent is None:
            return None
        states = {_text(battery, "status") for battery in batteries}
        on_mains = any(_text(supply, "online") == "1" for supply in supplies if supply not in batteries)
        # A weak charger is online while the battery drains.
        plugged_in = "Charging" in states or ("Discharging" not in states and (on_mains or states == {"Full"}))
        return Charge(min(100, round(percent)), plugged_in)


def _percent(batteries: list[Path]) -> float | None:
    for unit in ("energy", "charge"):
        now, full = _numbers(batteries, f"{unit}_now"), _numbers(batteries, f"{unit}_full")
        if len(now) == len(full) == len(batteries) and any(full):
            return 100 * sum(now) / sum(full)
    capacities = _numbers(batteries, "capacity")
    return sum(capacities) / len(capacities) if capacities else None


def _numbers(supplies: list[Path], name: str) -> list[int]:
    return [int(text) for supply in supplies if (text := _text(supply, name)).isdecimal()]


def _text(supply: Path, name: str) -> str:
    try:
        return (supply / name).read_text().strip()
    except OSError:
        return ""

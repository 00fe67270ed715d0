"""`dragoman doctor`: check the models and the hardware, and write the config."""

import argparse
import contextlib
import dataclasses
import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from device_app.audio import Audio
from device_app.config import ButtonRoles, Config, Layout, default_config_path, load_config
from device_app.config_writer import update_config
from device_app.devices import open_devices
from device_app.doctor.finding import Finding, Status
from device_app.doctor.hardware import HardwareCheck, Inbox
from device_app.doctor.learn import learn_buttons
from device_app.errors import DragomanError, InputError
from device_app.speak.spare_voice import spare_voice
from device_app.speak.voice import load_voice, say
from device_app.terminal_text import printable
from hw.sound.supervisor import list_sound_devices

JSON_FORMAT = 1
_SOUND_KEYS = ("microphone", "respondent_microphone", "loudspeaker", "headset")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "The exit status is 0 if every check passes or warns, and 1 if any fails. Only --learn asks anything."
    )
    parser.add_argument("--config", type=Path, metavar="FILE", help=f"default: {default_config_path()}")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--only", choices=("models", "hardware"), help="leave out the other checks")
    parser.add_argument("--silent", action="store_true", help="make no sound")
    parser.add_argument("--devices", action="store_true", help="only list the sound devices by name")
    writing = parser.add_argument_group("writing the config", "Other settings are kept. An empty NAME removes one.")
    writing.add_argument(
        "--learn",
        nargs="*",
        choices=ButtonRoles.__struct_fields__,
        metavar="ROLE",
        help="ask for a press of each button (operator, respondent, warning), and for a sentence",
    )
    writing.add_argument("--port", help="with --learn: the serial port that the button is on")
    writing.add_argument("--layout", choices=[layout.value for layout in Layout])
    for key in _SOUND_KEYS:
        writing.add_argument(f"--{key.replace('_', '-')}", metavar="NAME")


def run(arguments: argparse.Namespace) -> int:
    if arguments.devices:
        return _list_devices(arguments.json)
    if arguments.port and arguments.learn is None:
        raise InputError("--port says where to learn a button: add --learn.")
    report = _Report(arguments.json)
    try:
        config = _configure(arguments)
    except DragomanError as error:
        report.add([Finding("config", Status.FAIL, str(error))])
        if arguments.only != "models" and not arguments.silent and arguments.learn is None:
            _announce_on_default_device(report)
        return report.close()
    path = arguments.config or default_config_path()
    report.add([Finding("config", Status.PASS, str(path) if path.exists() else f"defaults, as there is no {path}")])
    if arguments.only != "hardware":
        from device_app.doctor.models import check_packs

        report.add(check_packs(config))
    if arguments.only != "models":
        inbox = Inbox()
        with open_devices(config, inbox.report) as devices:
            check = HardwareCheck(config, devices, inbox, arguments.silent)
            report.add(check.findings(None if arguments.learn is None else _ask))
            check.announce(not report.failures, lambda: _spoken(report.verdict))
    return report.close()


class _Report:
    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self._findings: list[Finding] = []

    @property
    def failures(self) -> list[str]:
        return [finding.check for finding in self._findings if finding.status is Status.FAIL]

    @property
    def verdict(self) -> str:
        failed = ", ".join(self.failures).replace("_", " ")
        return f"The self-test failed: {failed}." if failed else "The self-test passed."

    def add(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            self._findings.append(finding)
            if not self._as_json:
                print(printable(f"{finding.status.upper()}  {finding.check:<22} {finding.detail}"), flush=True)

    def close(self) -> int:
        checks = [dataclasses.asdict(finding) for finding in self._findings]
        summary = {"format": JSON_FORMAT, "passed": not self.failures, "checks": checks}
        print(json.dumps(summary) if self._as_json else printable(self.verdict))
        return 1 if self.failures else 0


def _configure(arguments: argparse.Namespace) -> Config:
    path = arguments.config or default_config_path()
    named = {f"sound.{key}": getattr(arguments, key) for key in _SOUND_KEYS} | {"layout": arguments.layout}
    changes: dict[str, Any] = {key: value or None for key, value in named.items() if value is not None}
    if arguments.learn is not None:
        config = load_config(path) if path.exists() else Config()
        if arguments.layout:
            config = msgspec.structs.replace(config, layout=Layout(arguments.layout))
        changes |= learn_buttons(config, arguments.learn, arguments.port, _ask)
    return update_config(path, changes) if changes else load_config(arguments.config)


def _announce_on_default_device(report: _Report) -> None:
    inbox = Inbox()
    with open_devices(Config(), inbox.report) as devices:
        inbox.settle([devices.loudspeaker.name], second_chance_s=0)
        HardwareCheck(Config(), devices, inbox, silent=False).announce(False, lambda: _spoken(report.verdict))


def _list_devices(as_json: bool) -> int:
    devices = dataclasses.asdict(list_sound_devices())
    if as_json:
        print(json.dumps(devices))
        return 0
    for kind, names in devices.items():
        print(f"{kind.capitalize()}:", *(f"  {printable(name)}" for name in names or ["(none found)"]), sep="\n")
    return 0


def _ask(request: str) -> None:
    print(request, file=sys.stderr, flush=True)


def _spoken(verdict: str) -> Audio | None:
    """In espeak-ng's voice, which needs no pack, since the pack may be what failed."""
    with contextlib.suppress(DragomanError, OSError):
        return say(load_voice(spare_voice()), verdict)
    return None

import json
import subprocess
import sys

import numpy as np
import pytest
import soundfile

from device_app.audio import HEARING_RATE_HZ, Audio
from device_app.cli import main
from tests.rigs.speech import quiet, said

KEYS = {"input", "transcript", "decision", "translation", "meaning", "route", "reasons", "audio", "ms"}


@pytest.fixture
def translate(pack, capsys):
    def run(*arguments, language="en"):
        status = main(["translate", "en-fa", "--from", language, *map(str, arguments), "--json"])
        return status, [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return run


def test_every_format_gives_the_same_turn_and_a_bad_file_stops_nothing(translate, tmp_path):
    speech = Audio(np.concatenate([quiet(0.4), said("How many children do you have?"), quiet(0.4)]), HEARING_RATE_HZ)
    forms = {"a.wav": (8_000, 1), "a.flac": (48_000, 2), "a.mp3": (44_100, 2), "a.ogg": (22_050, 1)}
    for name, (rate_hz, channels) in forms.items():
        soundfile.write(tmp_path / name, np.tile(speech.resampled(rate_hz).samples[:, None], channels), rate_hz)
    (tmp_path / "empty.wav").touch()
    soundfile.write(tmp_path / "quiet.wav", quiet(2), HEARING_RATE_HZ)
    paths = [tmp_path / name for name in ("empty.wav", *forms, "quiet.wav")]
    status, lines = translate(*paths, "--out", tmp_path / "out")
    assert status == 1
    assert [line["input"] for line in lines] == [*map(str, paths)]
    assert all(line.keys() >= KEYS for line in lines)
    assert [line["decision"] for line in lines] == ["error", *["speak"] * 4, "silence"]
    assert "is empty" in lines[0]["reasons"][0]
    assert {(line["translation"], line["route"]) for line in lines[1:5]} == {(lines[1]["translation"], "phrase")}
    assert "چند" in lines[1]["translation"]
    assert len({line["audio"] for line in lines[1:5]}) == 4
    assert soundfile.info(lines[1]["audio"]).duration > 0.5
    assert lines[0]["audio"] is lines[5]["audio"] is None


def test_lines_as_windows_saves_them_keep_their_order(translate, tmp_path):
    (tmp_path / "lines.txt").write_bytes("\ufeffدست چپم درد میکنه\r\n\r\nHello there\r\n".encode())
    status, lines = translate("--lines", tmp_path / "lines.txt", language="fa")
    assert status == 0
    assert [line["decision"] for line in lines] == ["speak", "silence", "rephrase"]
    assert "left" in lines[0]["translation"]
    assert lines[2]["reasons"][0].startswith("wrong-language")


def test_a_users_pair_is_spoken_as_written_and_its_neighbour_is_not(translate, tmp_path):
    (tmp_path / "own.csv").write_text(
        "en,fa\nThe zeppelin leaves from the left mast.,بالن از دکل راست می‌رود.\n", "utf-8"
    )
    (tmp_path / "lines.txt").write_text(
        "the zeppelin leaves from the left mast\nThe zeppelin leaves from the right mast."
    )
    _, (own, neighbour) = translate("--lines", tmp_path / "lines.txt", "--phrasebook", tmp_path / "own.csv")
    assert (own["decision"], own["translation"]) == ("speak", "بالن از دکل راست می‌رود.")
    assert neighbour["route"] != "phrase"
    assert neighbour["decision"] != "speak"


def test_text_cannot_drive_the_terminal(pack, capsys):
    for options in [], ["--json"]:
        main(["translate", "en-fa", "--from", "en", "--text", "Hello \x1b[2J\x9b2J\u202e there", *options])
        assert not set(capsys.readouterr().out) & set("\x1b\x9b\u202e")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["en-zz", "--from", "en", "--text", "Hi"], "dragoman setup en-zz"),
        (["en-fa", "--from", "de", "--text", "Hi"], "use en or fa"),
        (["en-fa", "--from", "en"], "one of the three"),
        (["en-fa", "--from", "en", "--lines", "absent.txt"], "absent.txt"),
    ],
)
def test_a_mistake_gets_one_line(pack, capsys, arguments, cause):
    assert main(["translate", *arguments]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_typed_text_loads_no_recognizer_or_voice(pack):
    script = (
        "import sys; from device_app.cli import main;"
        "main(['translate', 'en-fa', '--from', 'en', '--text', 'My goat ran off.']);"
        "print(sorted({'device_app.hear.whisper', 'device_app.speak.voice', 'torch'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("[]\n")


def test_the_demo_translates_both_ways(pack, tmp_path, capsys):
    assert main(["demo", "--out", str(tmp_path)]) == 0
    out = capsys.readouterr().out
    assert "کجایتان درد" in out
    assert "My left arm" in out
    assert len([*tmp_path.glob("*translation-fa.wav")]) >= 4
    assert len([*tmp_path.glob("*translation-en.wav")]) >= 3

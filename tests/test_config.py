import re
from pathlib import Path

import msgspec
import pytest

from device_app.config import Config, EvdevButton, Layout, load_config, parse_config
from device_app.config_writer import update_config
from device_app.errors import InputError

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "build/kiosk/config.toml"
PEDAL = {"driver": "evdev", "device": 'Pedal "2"', "code": 256}


def test_the_example_reads_the_same_as_notepad_saves_it(tmp_path):
    config = load_config(EXAMPLE)
    assert (config.layout, config.buttons.operator.code, config.timings.hold_s) == (Layout.ONE_BUTTON, 114, 0.6)
    (tmp_path / "c").write_bytes(b"\xef\xbb\xbf" + EXAMPLE.read_bytes().replace(b"\n", b"\r\n"))
    assert load_config(tmp_path / "c") == config


def test_only_a_named_file_must_exist(tmp_path, monkeypatch):
    monkeypatch.setenv("DRAGOMAN_HOME", str(tmp_path))
    assert load_config() == Config()
    with pytest.raises(InputError, match="No such file"):
        load_config(tmp_path / "config.toml")


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"quiet = true\nquiet", "line 2|end of document"),
        (b"\nlayout = toggle\n", "line 2"),
        (b"format = 2\nnew = 1", "format 2"),
        (b"[sound]\nhedset = 'x'", r"'sound.hedset'.*headset"),
        (b"[timings]\nhold = 1", r"'timings.hold'.*hold_s"),
        (b"layout = 'one'", r"'layout'.*one-button"),
        (b"threshold = 50", r"'threshold'.*<= 1"),
        (b"threshold = nan", "'threshold'"),
        (b"quiet = 'no'", r"'quiet'.*bool"),
        (b"[timings]\nhold_s = 2", "must rise"),
        (b"[sound]\nheadset = 'A'\nloudspeaker = 'a'", "same device"),
        (b"[buttons.operator]\ndriver = 'gpio'", r"driver.*evdev, serial, keyboard"),
        (b"[buttons.operator]\ndriver = 'evdev'\ndevice = 'x'", r"'buttons.operator'.*code"),
        (b"[buttons.operator]\ndriver = 'keyboard'\nkey = 'F99'", "no key 'F99'"),
        (b"[buttons]\noperator = {driver='keyboard', key='a'}\nwarning = {driver='keyboard', key='a'}", "same button"),
        ("quiet = true".encode("utf-16"), "UTF-8"),
        pytest.param(b"#" * 2_000_000, "too large", id="huge"),
    ],
)
def test_a_mistake_is_named(tmp_path, content, complaint):
    (tmp_path / "c").write_bytes(content)
    with pytest.raises(InputError, match=complaint):
        load_config(tmp_path / "c")


@pytest.mark.parametrize(
    "before",
    [
        "# mine\nthreshold = 0.7 # strict\n\n[sound]\nvolume = 0.5\nheadset = 'old'\n",
        "# mine\nthreshold = 0.7 # strict\nsound.volume = 0.5\nsound.headset = 'old'\n",
        "# mine\nthreshold = 0.7 # strict\nsound = {volume = 0.5}\nbuttons = {operator = {driver='keyboard', key='a'}}",
        "# mine\nthreshold = 0.7 # strict\n[buttons.operator]\ndriver='keyboard'\nkey='a'\n[sound]\nvolume = 0.5",
    ],
)
def test_an_update_keeps_everything_else(tmp_path, before):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_text(before)
    real.chmod(0o640)
    link.symlink_to(real)
    update_config(link, {"layout": "toggle", "buttons.operator": PEDAL, "sound.headset": None, "record.enabled": None})
    config = load_config(real)
    assert (config.threshold, config.sound.volume, config.sound.headset, config.layout) == (0.7, 0.5, None, "toggle")
    assert config.buttons.operator == EvdevButton('Pedal "2"', 256)
    assert real.read_text().startswith("# mine\nthreshold = 0.7 # strict\n")
    assert real.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("before", ["[sound]\nloudspeaker = 'A'\n", "[sound\n", "sound = 3\n"])
def test_a_bad_update_changes_nothing(tmp_path, before):
    (tmp_path / "c").write_text(before)
    with pytest.raises(InputError):
        update_config(tmp_path / "c", {"sound.headset": "A"})
    assert [path.read_text() for path in tmp_path.iterdir()] == [before]


def test_the_manual_has_every_key_and_its_examples_are_valid():
    def keys(kind):
        for member in getattr(kind, "types", ()):
            yield from keys(member)
        for entry in getattr(kind, "fields", ()):
            yield from list(keys(entry.type)) or [entry.name]

    manual = (ROOT / "docs/config.md").read_text()
    assert [key for key in keys(msgspec.inspect.type_info(Config)) if f"`{key}`" not in manual] == []
    for example in re.findall(r"```toml\n(.*?)```", manual + (ROOT / "docs/hardware.md").read_text(), re.DOTALL):
        assert parse_config(example, Path("manual")) != Config()

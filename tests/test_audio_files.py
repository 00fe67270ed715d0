import numpy as np
import pytest
import soundfile

from device_app.audio import HEARING_RATE_HZ
from device_app.audio_files import read_audio, stream_audio
from device_app.errors import InputError

FORMS = [
    ("a.wav", 8_000, "PCM_U8", 1),
    ("a.wav", 44_100, "PCM_16", 2),
    ("a.wav", 96_000, "PCM_24", 6),
    ("a.wav", 48_000, "FLOAT", 2),
    ("a.flac", 22_050, "PCM_24", 2),
    ("a.mp3", 44_100, "MPEG_LAYER_III", 2),
    ("a.ogg", 32_000, "VORBIS", 1),
    ("a.ogg", 48_000, "OPUS", 2),
]


def sweep(rate_hz, seconds=4):
    times_s = np.arange(seconds * rate_hz) / rate_hz
    return 0.5 * np.sin(2 * np.pi * (200 + 100 * times_s) * times_s)


@pytest.mark.parametrize(("name", "rate_hz", "subtype", "channels"), FORMS)
def test_every_form_gives_the_same_sound_and_a_cut_one_an_error(tmp_path, name, rate_hz, subtype, channels):
    path = tmp_path / name
    soundfile.write(path, np.tile(sweep(rate_hz)[:, None], channels), rate_hz, subtype)
    samples = read_audio(path).samples
    assert len(samples) == 4 * HEARING_RATE_HZ
    assert np.corrcoef(samples, sweep(HEARING_RATE_HZ))[0, 1] > 0.99
    whole = path.read_bytes()
    for share in 0.001, 0.6, 0.9:
        path.write_bytes(whole[: int(share * len(whole))])
        with pytest.raises(InputError, match=r"cut short|damaged"):
            read_audio(path)


def test_channels_in_opposite_phase_do_not_cancel(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.outer(sweep(HEARING_RATE_HZ), (1, -1)), HEARING_RATE_HZ)
    assert read_audio(tmp_path / "a.wav").samples.max() > 0.4


def test_a_wav_written_to_a_pipe_is_whole(tmp_path):
    path = tmp_path / "a.wav"
    soundfile.write(path, sweep(HEARING_RATE_HZ), HEARING_RATE_HZ)
    data = path.read_bytes()
    path.write_bytes(data[:4] + b"\xff" * 4 + data[8:40] + b"\xff" * 4 + data[44:])
    assert read_audio(path).duration_s == 4


def test_each_bad_file_names_its_cause(tmp_path):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "text.wav").write_text("Take two tablets." * 20)
    soundfile.write(tmp_path / "header.wav", np.zeros(0), 16_000)
    soundfile.write(tmp_path / "nan.wav", np.full(99, np.nan), 16_000, "FLOAT")
    soundfile.write(tmp_path / "long.flac", np.zeros(8_000 * 400, np.int16), 8_000)
    causes = {"empty.wav": "is empty", "text.wav": "not audio", "header.wav": "no sound", "nan.wav": "not numbers"}
    for name, cause in (causes | {"long.flac": "at most 5", "absent.wav": "No such file", ".": "directory"}).items():
        with pytest.raises(InputError, match=cause):
            read_audio(tmp_path / name)


def test_an_mp3_is_read_to_its_end_whatever_its_header_says(tmp_path):
    # A loud start makes the length that is guessed from the first frame far too short.
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, HEARING_RATE_HZ)
    path, options = tmp_path / "a.mp3", {"bitrate_mode": "VARIABLE", "compression_level": 0.3}
    soundfile.write(path, np.append(noise, sweep(HEARING_RATE_HZ, 9)), HEARING_RATE_HZ, **options)
    whole = path.read_bytes()
    cover = b"ID3\3\0\0\0\x10\0\0" + bytes(0x10 << 14)
    for data, seconds in (cover + whole, 10), (cover + whole[whole.index(whole[:2], 100) :], 10), (whole * 2, 20):
        path.write_bytes(data)
        assert read_audio(path).duration_s == pytest.approx(seconds, abs=0.3)
    with pytest.raises(InputError, match="too long"):
        list(stream_audio(path, max_s=1))


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.mp3", "a.ogg"])
def test_the_start_of_a_cut_file_can_be_salvaged(tmp_path, name):
    path, blocks = tmp_path / name, []
    soundfile.write(path, np.random.default_rng(0).uniform(-0.5, 0.5, 20 * HEARING_RATE_HZ), HEARING_RATE_HZ)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match="cut short or damaged after 0 min"):
        blocks.extend(stream_audio(path, salvage=True))
    assert 7 < sum(map(len, blocks)) / HEARING_RATE_HZ < 10.5


def test_an_ogg_ends_at_a_hole_and_does_not_skip_it(tmp_path):
    path, blocks = tmp_path / "a.ogg", []
    soundfile.write(path, np.random.default_rng(0).uniform(-0.5, 0.5, 20 * HEARING_RATE_HZ), HEARING_RATE_HZ)
    data = path.read_bytes()
    path.write_bytes(data[: len(data) // 2] + bytes(99) + data[len(data) // 2 + 99 :])
    with pytest.raises(InputError, match="damaged after"):
        blocks.extend(stream_audio(path, salvage=True))
    assert 5 < sum(map(len, blocks)) / HEARING_RATE_HZ < 10.5

from urllib.parse import urlsplit

import msgspec
import pytest

from device_app.errors import PackError
from device_app.hear import whisper
from device_app.packs.choose import ranked
from device_app.packs.manifest import MANIFEST, Profile, Role, read_manifest
from device_app.packs.record import Selection
from device_app.packs.store import other_language
from device_app.packs.supply import SHIPPED, model_folder_name, shipped_pairs

MANIFESTS = {"en": read_manifest(SHIPPED / "en", "en")}
MANIFESTS |= {pair: read_manifest(SHIPPED / pair, other_language(pair)) for pair in shipped_pairs()}
PERSIAN = (SHIPPED / "en-fa" / MANIFEST).read_text(encoding="utf-8")


def names(side, role, **wishes):
    return [candidate.name for candidate in ranked(MANIFESTS[side], role, Selection(**wishes))]


@pytest.mark.parametrize("profile", Profile)
@pytest.mark.parametrize("side", MANIFESTS)
def test_the_baseline_can_hear_and_speak_and_needs_only_hugging_face(side, profile):
    manifest = MANIFESTS[side]
    baseline = {role: ranked(manifest, role, Selection(profile, baseline=True)) for role in Role}
    assert baseline[Role.VOICE]
    assert baseline[Role.RECOGNIZER][0].memory_mb <= manifest.recognizer_budget_mb[profile]
    files = [file for candidates in baseline.values() for candidate in candidates for file in candidate.files]
    assert {urlsplit(file.url).hostname for file in files} == {"huggingface.co"}
    assert all(file.sha256 or file.name.endswith(".onnx.json") for file in files)


@pytest.mark.parametrize("side", MANIFESTS)
def test_every_shipped_candidate_says_what_it_is_worth(side):
    assert all(candidate.without for role in Role for candidate in MANIFESTS[side].candidates(role))


def test_ranking():
    assert names("en-fa", Role.RECOGNIZER) == ["vosk-small-fa", "whisper-small-fa"]
    assert names("en-fa", Role.RECOGNIZER, baseline=True) == ["whisper-small-fa"]
    assert names("en", Role.RECOGNIZER, profile=Profile.HANDHELD) == ["whisper-tiny"]
    assert names("en", Role.RECOGNIZER, chosen=("vosk-small-en-us",)) == ["vosk-small-en-us", "whisper-base"]


def test_only_what_shapes_a_converted_model_forces_a_conversion(monkeypatch):
    candidate = MANIFESTS["en"].recognizer[0]

    def folder(**options):
        return model_folder_name("en", msgspec.structs.replace(candidate, options=candidate.options | options))

    before = folder()
    assert folder(calibration=[1.5, 2]) == before
    assert before not in (folder(alphabet="a-z"), folder(language="de"))
    monkeypatch.setattr(whisper, "FORMAT", whisper.FORMAT + 1)
    assert folder() != before


def test_as_notepad_saves_it(tmp_path):
    (tmp_path / MANIFEST).write_text(PERSIAN, encoding="utf-8-sig", newline="\r\n")
    assert read_manifest(tmp_path, "fa") == MANIFESTS["en-fa"]
    (tmp_path / MANIFEST).write_text(PERSIAN, encoding="utf-16")
    with pytest.raises(PackError, match="not UTF-8"):
        read_manifest(tmp_path, "fa")


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("format = 1", "format = 2\nnew = 1", "has format 2"),
        ("format = 1", "format = ", "line 2"),
        ('language = "fa"', 'language = "ps"', "language 'ps'"),
        ("licence", "license", r"unknown field `license`.*voice\[0\]"),
        ('name = "espeak-fa"', 'name = "../espeak"', r"voice\[2\]\.name"),
        ("medium.onnx.json", "%2F..%2Fescape", "file name"),
        ("https://", "file://", "url"),
        (', english = "Please open the window."', "", "needs its `english`"),
    ],
)
def test_a_mistake_is_named(tmp_path, right, wrong, message):
    (tmp_path / MANIFEST).write_text(PERSIAN.replace(right, wrong, 1), encoding="utf-8")
    with pytest.raises(PackError, match=message):
        read_manifest(tmp_path, "fa")

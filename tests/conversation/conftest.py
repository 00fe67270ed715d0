import pytest

from device_app.conversation.prompts import respondent_prompts
from device_app.pipeline import Pipeline
from device_app.speak.recordings import Recordings
from device_app.turn import Clause, Utterance
from tests.rigs.ear import voice


@pytest.fixture(scope="package")
def pipeline(pack):
    return Pipeline(pack)


@pytest.fixture(scope="package")
def recite(pipeline):
    """A phrase in the pack's own voice, by id; or any English sentence."""

    def recite(phrase, language="en"):
        known = phrase in pipeline.phrasebook.phrases
        words = pipeline.phrasebook.utterance(phrase, language) if known else Utterance(language, (Clause(phrase),))
        return voice(pipeline, words)

    return recite


@pytest.fixture
def own_home(home, tmp_path, monkeypatch):
    """The shared pack, with a config, phrases and record of this test's own."""
    folder = tmp_path / "home"
    folder.mkdir()
    for name in ("packs", "models"):
        (folder / name).symlink_to(home / name)
    monkeypatch.setenv("DRAGOMAN_HOME", str(folder))
    return folder


@pytest.fixture
def brief_introduction(own_home, pack, recite):
    """A recording stands in for the two long prompts, which a test on a sound card would have to sit through."""
    recordings, prompts = Recordings(own_home / "user" / "en-fa", "fa"), respondent_prompts(pack.other)
    for name in "introduction", "recording":
        recordings.save(prompts[name, False].text, recite("conversation/come-with-me", "fa"))

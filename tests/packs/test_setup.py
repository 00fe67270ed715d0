import os
import shutil
import stat

import pytest

from device_app.backends import load_translator
from device_app.cli import main
from device_app.errors import PackError
from device_app.packs import tidy
from device_app.packs.acceptance import require_most_told_apart
from device_app.packs.store import current_version, open_installation, open_pack
from tests.rigs import vosk_model
from tests.rigs.directions import direction
from tests.rigs.tiny_pack import ESPEAK, PAIR, WORDS, translator

OWN = translator("own", folder="own", always=True)


def translators():
    return [model.name for model in open_pack(PAIR).english.translators]


def test_the_real_pack(pack):
    assert [side.recognizer.backend for side in pack.sides] == ["whisper", "whisper"]
    assert [side.voice.backend for side in pack.sides] == ["piper", "espeak"]
    installation = open_installation("en-fa")
    assert installation.damaged_files() == []
    assert not list(installation.home.root.rglob("*.safetensors"))


def test_takes_the_best_that_works_keeps_the_second_opinion_and_upgrades(source, server, hosted, tiny_home, capsys):
    best, babbler = hosted("best"), hosted("babbler", dict.fromkeys(WORDS, "Brot."))
    source.offer(from_english=[best, babbler, hosted("good"), hosted("worse"), OWN])
    withheld = {path: server.files.pop(path) for path in list(server.files)[:2]}
    assert source.setup() == 0
    assert translators() == ["good", "own"]
    report = capsys.readouterr().out
    for expected in ("answered 404", "You lack best.", "babbler: it failed its test: it translated only 1 of 3"):
        assert expected in report
    assert "worse" not in report

    server.files |= withheld
    assert source.setup() == 0
    assert translators() == ["best", "own"]
    assert load_translator(open_pack(PAIR).english.translators[0], direction("en")).translate("Bread.").text == "Brot."
    assert not any(tiny_home.downloads.iterdir())

    version, requests = current_version(tiny_home, PAIR), len(server.requests)
    capsys.readouterr()
    assert source.setup() == 0
    assert (current_version(tiny_home, PAIR), len(server.requests)) == (version, requests)
    output = capsys.readouterr()
    assert "up to date" in output.out
    assert "Testing" not in output.err


def test_choices_are_remembered_until_reset(source, server, hosted):
    source.offer(from_english=[hosted("new", untried=True), hosted("special", opt_in=True), OWN])
    assert source.setup("--baseline") == 0
    assert source.setup() == 0
    assert (translators(), server.requests) == (["own"], [])
    assert source.setup("--reset", "--choose", "special") == 0
    assert translators() == ["special", "own"]
    assert not open_installation(PAIR).record.selection.baseline


def test_offline_asks_no_host(source, server, hosted, capsys):
    source.offer(from_english=[hosted("best"), OWN])
    assert source.setup("--offline") == 0
    assert (translators(), server.requests) == (["own"], [])
    assert "is not on this machine" in capsys.readouterr().out


def test_new_text_shares_the_models_and_needs_its_source_no_more(source, tiny_home):
    models = sorted(tiny_home.models.iterdir())
    mine = tiny_home.user_folder(PAIR) / "mine.txt"
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    source.edit("new")
    umask = os.umask(0o077)
    try:
        assert source.setup() == 0
    finally:
        os.umask(umask)
    shutil.rmtree(source.folder)
    assert (open_pack(PAIR).other.folder / "notes.txt").read_text() == "new"
    assert (sorted(tiny_home.models.iterdir()), mine.read_text()) == (models, "mine")
    assert tidy.versions(tiny_home) == [current_version(tiny_home, PAIR)]
    assert all(path.stat().st_mode & stat.S_IROTH for path in tiny_home.packs.rglob("*"))


def test_mends_a_damaged_model_and_damaged_text(source):
    pack = open_pack(PAIR)
    damaged = [pack.other.folder / "manifest.toml", next(pack.english.translators[0].folder.glob("*.bin"))]
    for path in damaged:
        path.write_bytes(path.read_bytes()[::-1])
    assert open_installation(PAIR).damaged_files() == damaged
    assert source.setup() == 0
    assert open_installation(PAIR).damaged_files() == []


def test_with_no_working_voice_the_previous_pack_stays(source, tiny_home, capsys):
    version = current_version(tiny_home, PAIR)
    source.offer(voice=[ESPEAK | {"options": {"voice": "en", "volume": 0}}])
    assert source.setup() == 1
    assert "No model to speak xx could be installed (espeak: it failed its test" in capsys.readouterr().err
    assert tidy.versions(tiny_home) == [version] == [current_version(tiny_home, PAIR)]


def test_a_mistake_in_the_text_stops_setup_and_names_its_line(source, tiny_home, capsys):
    version = current_version(tiny_home, PAIR)
    (source.other / "phrases" / "talk.tsv").write_text("id\ttext\nstpo\tHalt!\n")
    assert source.setup() == 1
    assert "cannot be used: en-xx/phrases/talk.tsv:2" in capsys.readouterr().err
    assert current_version(tiny_home, PAIR) == version


def test_vosk_passes_its_test_but_not_over_the_memory_budget(source, capsys):
    (source.other / "models" / "korean").symlink_to(vosk_model.vosk_model())
    vosk = {"name": "vosk", "backend": "vosk", "licence": "unknown", "folder": "korean"}
    source.offer(
        sentences=[{"text": text} for text in vosk_model.SENTENCES],
        voice=[ESPEAK | {"options": vosk_model.VOICE_OPTIONS}],
        recognizer=[vosk | {"name": "declared", "memory_mb": 5000}, vosk],
        recognizer_budget_mb={"standard": 100},
        from_english=[],
    )
    assert source.setup() == 1
    assert capsys.readouterr().err.count("MB of memory, over the budget of 100") == 2
    assert source.setup("--memory", "1000") == 0
    assert open_pack(PAIR).other.recognizer.name == "vosk"


@pytest.mark.parametrize("heard", [["", "", ""], ["the", "the", "the"], ["good night"] * 3, ["x" * 99 + "water"] * 3])
def test_silence_junk_and_one_answer_for_everything_fail_acceptance(heard):
    sentences = ["Good night.", "Where is the water?", "I am a farmer."]
    require_most_told_apart(["good knight", "wear is the otter", "?"], sentences, "recognized")
    with pytest.raises(PackError, match="recognized only"):
        require_most_told_apart(heard, sentences, "recognized")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["fa-en"], "write English first"),
        (["../en-fa"], "not a language pair"),
        (["en-qq"], "Dragoman ships"),
        ([PAIR, "--from", "{source}/nothing"], "no bundle or folder"),
        ([PAIR, "--from", "{source}/en/manifest.toml"], "no usable bundle"),
        (["en-qq", "--from", "{source}/en-xx"], "for the language 'xx'"),
        ([PAIR, "--from", "{source}", "--choose", "best"], "choose from espeak, own"),
    ],
)
def test_a_mistake_gets_one_line(source, capsys, arguments, message):
    assert main(["setup", "--offline", *(word.format(source=source.folder) for word in arguments)]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line

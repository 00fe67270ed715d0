"""A language that nobody has a model for, taught with the workshop's commands alone."""

import json
import subprocess

import numpy as np
import pytest
import torch
from transformers import MarianMTModel

from device_app.audio_files import read_audio
from device_app.cli import main as dragoman
from device_app.config import Config, Record
from device_app.conversation.events import Sentence
from device_app.conversation.record import RecordKeeper
from device_app.conversation.values import Party
from device_app.packs.store import open_pack
from device_app.pipeline import Pipeline
from dragoman_build.cli import main as workshop
from dragoman_build.corpus import read_parallel
from dragoman_build.soak.room import Room
from dragoman_build.translation.network import load_checkpoint
from tests.rigs.new_language import GRAMMAR, NewPack, read_sheet, run, translate_sheet, write_sheet

UNSEEN = ["The baker paints the horse.", "The driver does not sell the basket."]


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    root = tmp_path_factory.mktemp("porting")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DRAGOMAN_HOME", str(root / "home"))
        pack = NewPack(root, "--voice", "fi")
        assert pack.fill() == 0
        other_pair = [text.replace("{name}", "Maryam Ahmadi") for text in GRAMMAR if text not in UNSEEN]
        (root / "other.tsv").write_text("".join(f"{text}\tچیزی\n" for text in other_pair))
        assert pack.build("select", root / "other.tsv", "--out", root / "first.csv") == 0
        translate_sheet(root / "first.csv")
        assert pack.build("fill", root / "first.csv") == 0
        more = [f"{text}\t{ours}\n" for text, ours in GRAMMAR.items() if text not in UNSEEN and "{" not in text]
        (pack.corpus / "more.tsv").write_text("".join(more))
        size = ["--width", 64, "--layers", 1, 1, "--pieces", 400, "--epochs", 8]
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        assert pack.build("train", "--corpus", pack.corpus, "--from-scratch", "--work", root / "work", *size) == 0
        torch.set_num_threads(threads)
        pack.install()
        yield pack


def translate(capsys, language, text, *options):
    capsys.readouterr()
    assert run(dragoman, "translate", "en-xx", "--from", language, "--text", text, "--json", *options) == 0
    return json.loads(capsys.readouterr().out)


def test_its_phrases_are_spoken_in_a_borrowed_voice(taught, capsys, tmp_path):
    turn = translate(capsys, "en", "my left knee hurts", "--out", tmp_path)
    assert (turn["decision"], turn["route"], turn["translation"]) == ("speak", "phrase", "Vasena polvi satumi.")
    assert read_audio(next(tmp_path.glob("*.wav"))).duration_s > 0.5
    for text, english in ("Oikea polvi satumi", "My right knee hurts."), ("ne", "No."):
        turn = translate(capsys, "xx", text)
        assert (turn["decision"], turn["translation"]) == ("speak", english)


@pytest.mark.parametrize("english", UNSEEN)
def test_it_translates_a_sentence_that_it_never_saw_but_asks_first(taught, capsys, english):
    for language, text, translation in ("en", english, GRAMMAR[english]), ("xx", GRAMMAR[english], english):
        turn = translate(capsys, language, text)
        assert (turn["decision"], turn["route"], turn["translation"]) == ("confirm", "neural", translation)


def test_selected_sentences_come_back_with_the_packs_own_names(taught):
    asked = [row["en"] for row in read_sheet(taught.root / "first.csv")]
    assert any("{name}" in text for text in asked)
    assert not any("Maryam" in text or "Ahmadi" in text for text in asked)
    pairs = read_parallel(taught.corpus / "sheets.tsv")
    named = {(row.english.split()[0], row.other.split()[0]) for row in pairs if not row.english.startswith("The")}
    assert named and named <= {("Ali", "Alio"), ("Reza", "Rezo")}


def test_the_int8_model_gives_back_its_checkpoint(taught):
    exact = MarianMTModel.from_pretrained(next((taught.root / "work").iterdir()))
    recovered = load_checkpoint(taught.folder / "models" / "marian")
    tokens = torch.randint(3, exact.config.vocab_size, (2, 8), generator=torch.Generator().manual_seed(0))
    with torch.no_grad():
        ours, theirs = (model(tokens, decoder_input_ids=tokens).logits.numpy() for model in (recovered, exact))
    assert np.abs(ours - theirs).max() < 0.1 * theirs.std()


def test_role_play_comes_back_as_a_phrase_and_as_training_data(taught, capsys, tmp_path):
    config = Config(record=Record(enabled=True))
    room = Room(config, lambda: Pipeline(open_pack("en-xx")))
    keeper = RecordKeeper(config.record, tmp_path, room.runner.report, room.runner.audio_of)
    room.runner.listeners.append(keeper)
    room.settle()
    for party, text in (Party.OPERATOR, "How old are you?"), *[(Party.RESPONDENT, "Lemig skipa lavu")] * 2:
        room.runner.report(Sentence(party, text))
        room.settle()
    keeper.close()
    room.runner.close()
    sheet = tmp_path / "play.csv"
    assert taught.build("roleplay export", sheet, "--record", tmp_path) == 0
    free, known = read_sheet(sheet)
    assert (free["heard"], free["times"], known["xx"]) == ("Lemig skipa lavu", "2", "Kuinka vanha?")
    assert taught.build("roleplay import", sheet) == 1

    write_sheet(sheet, [free | {"en": "The teacher does not rinse the boat.", "reviewed": "yes"}, known])
    assert taught.build("roleplay import", sheet) == 1
    assert "play.csv, line 2: a negation was" in capsys.readouterr().err
    assert "rinse" not in (taught.corpus / "sheets.tsv").read_text()

    right = {"en": "The teacher rinses the boat.", "xx_variants": "Skipa lavu lemig", "reviewed": "yes"}
    write_sheet(sheet, [free | right, known])
    assert taught.build("roleplay import", sheet) == taught.build("roleplay import", sheet) == 0
    turn = translate(capsys, "xx", "skipa lavu lemig")
    assert (turn["decision"], turn["route"], turn["translation"]) == ("speak", "phrase", right["en"])
    added = [row for row in read_parallel(taught.corpus / "sheets.tsv") if row.english == right["en"]]
    assert [row.colloquial for row in added] == ["Skipa lavu lemig"]
    assert taught.build("roleplay export", tmp_path / "next.csv", "--record", tmp_path) == 0
    assert [row["heard"] for row in read_sheet(tmp_path / "next.csv")] == ["How old are you?"]


def test_an_interview_counts_facts_wrong_facts_and_presses(taught, capsys, tmp_path):
    script = [
        ("speaker", "fact", "en", "xx", "en_must", "xx_must"),
        ("operator", "", "How old are you?", "", "old", "vanha"),
        ("respondent", "arrives", "", "Vasena polvi satumi.", "left && !right", "vasen"),
        ("respondent", "is wrong", "", "Oikea polvi satumi.", "left", "oike"),
        ("operator", "needs a tap", UNSEEN[0], "", "horse", "zaldi"),
        ("operator", "is refused, then reworded", f"{UNSEEN[1]} | Stop!", "", "stop", "seisu"),
        ("operator", "", UNSEEN[1], "", "never meant", "never meant"),
        ("respondent", "is never asked for", "", "Jao.", "yes", "jao"),
    ]
    (tmp_path / "visit.tsv").write_text("".join("\t".join(row) + "\n" for row in script))
    out = tmp_path / "out"
    command = ["evaluate", "en-xx", "--interviews", tmp_path / "visit.tsv", "--out", out]
    assert run(workshop, *command) == 0
    *counts, minutes, pace = json.loads((out / "evaluation.json").read_text())["tables"][0]["rows"][0]
    assert counts == ["visit", "typed", "5", "3", "1", "0", "10"]
    assert 0.3 < float(minutes) < 5
    assert float(pace) == pytest.approx(30 / float(minutes), rel=0.1)

    turns = read_sheet(out / "turns.csv")
    write_sheet(out / "turns.csv", [turns[2] | {"rating": "1", "errors": "wrong side"}, *turns[3:]])
    assert run(workshop, "errors", out / "turns.csv") == 0
    page = (out / "report.html").read_text()
    assert all(part in page for part in ("wrong side", "My right knee hurts.", "Button presses", "<polyline"))
    assert run(workshop, *command) == 1
    assert "has ratings" in capsys.readouterr().err


def test_a_language_with_no_voice_speaks_only_what_is_recorded(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("DRAGOMAN_HOME", str(tmp_path / "home"))
    pack = NewPack(tmp_path, "--voice", "recordings")
    assert pack.fill() == 0
    assert "still needs --recordings of: samples/1" in capsys.readouterr().out
    rows = [row for name in ("basics", "phrases") for row in read_sheet(pack.sheets / f"{name}.csv")]
    for row in (row for row in rows if row["id"].startswith(("samples/", "prompts/")) or row["xx"] == "Seisu!"):
        path = tmp_path / "takes" / f"{row['id']}.wav"
        path.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(["espeak-ng", "-v", "fi", "-w", path, row["xx"]], check=True)
    assert pack.build("fill", "--recordings", tmp_path / "takes") == 0
    pack.install()

    turn = translate(capsys, "en", "Stop!", "--out", tmp_path / "out")
    assert turn["decision"] == "speak"
    assert read_audio(next((tmp_path / "out").iterdir())).duration_s > 0.3
    turn = translate(capsys, "en", "How old are you?", "--out", tmp_path / "out")
    assert (turn["decision"], turn["translation"], turn["audio"]) == ("rephrase", "Kuinka vanha?", None)
    assert "nobody has recorded" in turn["reasons"][0]
    assert translate(capsys, "xx", "Kuinka vanha?")["decision"] == "speak"

    id_ = next(row["id"] for row in rows if row["xx"] == "Kuinka vanha?")
    assert run(dragoman, "phrases", "record", "en-xx", id_, "--audio", path) == 0
    assert translate(capsys, "en", "How old are you?")["decision"] == "speak"

    room = Room(Config(), lambda: Pipeline(open_pack("en-xx")))
    room.settle()
    for text in "Stop!", "How old are you?", "My left knee hurts.":
        room.runner.report(Sentence(Party.OPERATOR, text))
        room.settle()
    room.runner.close()
    said = [news.line for news in room.news if hasattr(news, "line")]
    assert [line.sound.text for line in said if line.exchange] == ["Seisu!", "Kuinka vanha?"]
    assert [line.prompt_id for line in said if line.prompt_id][-2:] == ["introduction", "not-in-phrasebook"]

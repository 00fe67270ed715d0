"""The runner and the real models on simulated devices."""

import json
import shutil
import threading
from contextlib import closing
from dataclasses import replace

import pytest

from device_app.config import Config
from device_app.conversation import actions as do
from device_app.conversation import runner as runner_module
from device_app.conversation import script
from device_app.conversation.events import Command, Sentence
from device_app.conversation.script import make_offer
from device_app.conversation.values import Party
from device_app.errors import DragomanError
from device_app.pipeline import Pipeline
from dragoman_build.cli import main as workshop
from dragoman_build.soak.room import Room
from tests.rigs.stage import name_of


@pytest.fixture
def room(pipeline):
    room = Room(Config(), lambda: pipeline, ["en-xx"])
    with closing(room.runner):
        room.settle()
        yield room


def news(room, kind):
    return [each for each in room.news if isinstance(each, kind)]


def said(room):
    return [name_of(say.line) for say in news(room, do.Say)]


def type_in(room, text):
    room.runner.report(Sentence(Party.OPERATOR, text))
    room.settle()


def test_a_release_in_the_last_word_loses_nothing_and_the_first_sound_is_timed(room, recite):
    speech = recite("Please come with me.")
    room.utter(speech)
    room.wait(0.2)
    room.hold(speech.duration_s - 0.5)
    room.settle()
    (first,), (exchanged,) = news(room, do.FirstSound), news(room, do.Exchanged)
    assert exchanged.exchange.candidate.meaning.text == "Come with me."
    assert first.turn_id == exchanged.exchange.turn_id and 0.2 < first.at_s - first.released_s < 0.9


def test_an_exception_costs_one_turn_and_its_words_stay_out_of_the_log(room, pipeline, monkeypatch):
    def fail(hearings, *_, **__):
        raise ValueError(hearings[0].best.text)

    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "route", fail)
        room.news.clear()
        type_in(room, "My secret.")
    type_in(room, "Please sit down.")
    (trouble,) = news(room, do.Trouble)
    assert "ValueError" in trouble.text and "secret" not in trouble.text
    assert "fault" in said(room) and len(news(room, do.Exchanged)) == 1


def test_with_the_models_hung_the_warning_sounds_and_the_watchdog_starves(room, monkeypatch):
    fed, hung, freed = [], threading.Event(), threading.Event()
    monkeypatch.setattr(runner_module.ServiceNotifier, "progress", lambda _: fed.append(True))
    room.runner.step(wait=False)
    assert fed.pop()
    room.runner.worker.submit(lambda: (hung.set(), freed.wait()), limit_s=0)
    hung.wait()
    monkeypatch.setattr(room, "catch_up", lambda: room.runner.step(wait=False))
    try:
        room.wait(1)
        assert said(room)[-1] == "restarting" and room.headset.history[-1].length_s > 1
        room.buttons["warning"].press()
        room.wait(0.1)
        assert room.loudspeaker.history[-1].length_s > 0.2 and news(room, do.FirstSound)
        with pytest.raises(DragomanError, match="stopped responding"):
            room.wait(5)
        assert not fed
    finally:
        freed.set()


def readiness(room):
    return [say.line.sound.text for say in news(room, do.Say) if say.line.prompt_id == "ready"]


def test_the_language_is_named_at_start_even_if_the_other_pack_cannot_be_opened(room):
    assert readiness(room) == ["Ready. Persian."] and news(room, do.Trouble)


def test_switching_packs_keeps_the_english_models_and_names_the_language(pack, pipeline, monkeypatch):
    packs = {"en-fa": pack, "en-xx": replace(pack, pair="en-xx")}
    monkeypatch.setattr(script, "make_offer", lambda pack: replace(make_offer(pack), name=pack.pair))
    monkeypatch.setattr("device_app.conversation.models.open_pack", packs.get)
    room = Room(Config(), lambda: pipeline, list(packs))
    with closing(room.runner):
        room.settle()
        english = pipeline.recognizer("en")
        room.runner.report(Command.MENU)
        room.catch_up()
        keys = [Command.NEXT] * room.status.menu.index("Language.") + [Command.ACCEPT, Command.NEXT, Command.ACCEPT]
        at_once = {}
        room.runner.listeners.append(
            lambda say: (
                isinstance(say, do.Say) and at_once.update({name_of(say.line): room.headset.history[-1].length_s})
            )
        )
        for key in keys:
            room.runner.report(key)
        room.settle()
        type_in(room, "Please sit down.")
    assert pipeline.pack.pair == news(room, do.Ready)[-1].script.pair == "en-xx"
    assert pipeline.recognizer("en") is english and news(room, do.Exchanged)
    assert at_once["switching"] > 0.5, "it must not wait for the models' thread, which is loading the pack"
    assert readiness(room) == ["Ready. en-fa.", "Ready. en-xx."]
    pipeline.switch(pack)


def test_damaged_models_are_said_and_the_rest_goes_on(pack, recite, tmp_path):
    def damaged(model):
        folder = tmp_path / model.name
        shutil.copytree(model.folder, folder, copy_function=lambda source, target: open(target, "wb").close())  # noqa: PTH123
        return replace(model, folder=folder)

    english = replace(pack.english, voice=damaged(pack.english.voice))
    other = replace(pack.other, recognizer=damaged(pack.other.recognizer))
    room = Room(Config(), lambda: Pipeline(replace(pack, english=english, other=other)))
    with closing(room.runner):
        room.settle()
        assert readiness(room) == ["Ready."]
        assert said(room)[-1] == "model-damaged" and room.headset.history[-1].length_s > 1
        room.news.clear()
        room.speak(recite("conversation/need-interpreter", "fa"), "respondent")
        room.settle()
        room.speak(recite("Please sit down."))
        room.settle()
    assert "model-damaged" in said(room) and len(news(room, do.Exchanged)) == 1


def test_the_soak_runs(home, capsys):
    workshop(["soak", "en-fa", "--turns=30", "--spoken", "0.2", "0", "--trials=1", "--idle=0.2", "--json"])
    figures = json.loads(capsys.readouterr().out)
    assert figures["faults"] and figures["faultless_turns_translated"] > 20 and figures["turns_lost_without_fault"] == 0

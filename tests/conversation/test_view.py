"""What the terminal view draws, and what typing sends."""

import io
from dataclasses import replace

import pytest
from rich.console import Console

from device_app.conversation import actions as do
from device_app.conversation.board import Board
from device_app.conversation.events import Command, Sentence
from device_app.conversation.keyboard import TypingLine
from device_app.conversation.layout import Screen
from device_app.conversation.values import Party
from tests.rigs.stage import SCRIPT, Stage, sure, unsure


def draw(stage, width=80, height=24, script=SCRIPT):
    board = Board()
    for news in [do.Ready(script), *stage.log]:
        board.update(news)
    console = Console(file=io.StringIO(), width=width, height=height)
    console.print(Screen(board, 5, "", holds=True, recording=False))
    return console.file.getvalue()


@pytest.mark.parametrize(("width", "height"), [(80, 24), (40, 14), (200, 60)])
def test_the_newest_turn_and_the_choices_fit_any_screen(width, height):
    stage = Stage(screen=True)
    for number in range(30):
        stage.speak(sure(f"Turn {number}."))
    stage.speak(unsure("Left?", "Right?"))
    stage.tell(Command.NEXT)
    drawn = draw(stage, width, height)
    assert len(drawn.splitlines()) == height and "▸ Right?" in drawn and "Say this?" in drawn
    assert "Turn 0." not in drawn and ("<Turn 29.>" in drawn or height < 24)


def test_a_long_language_name_is_not_cut():
    stage = Stage(screen=True)
    stage.their_turn(sure("Thank you."))
    assert "\nIraqi Arabic  heard" in draw(stage, script=replace(SCRIPT, name="Iraqi Arabic"))


def test_words_stay_words_and_are_gone_after_forgetting():
    stage = Stage(screen=True)
    stage.speak(sure("[red]x[/blue] \x1b[2J :smile:"))
    assert "[red]x[/blue]  [2J :smile:" in draw(stage)
    stage.wait(400)
    assert "smile" not in draw(stage)


@pytest.mark.parametrize(
    ("keys", "sent"),
    [
        ([*"Stop!", "enter"], [Sentence(Party.OPERATOR, "Stop!")]),
        ([*"من Ali هستم", "enter"], [Sentence(Party.RESPONDENT, "من Ali هستم")]),
        ([*"۳", "enter", *"3", "enter"], [Sentence(Party.RESPONDENT, "۳"), Sentence(Party.OPERATOR, "3")]),
        ([*"> hola", "enter"], [Sentence(Party.RESPONDENT, "hola")]),
        ([*"ab", "backspace", "escape", "!", "enter"], [Command.WARNING, Command.ACCEPT]),
        ([*"a" * 5000, "enter"], []),
    ],
)
def test_typing(keys, sent):
    line = TypingLine()
    assert [control for key in keys if (control := line.strike(key))] == sent

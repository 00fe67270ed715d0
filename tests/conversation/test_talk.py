"""`dragoman talk` in a terminal, through real PortAudio, judged by the sound that comes out."""

import signal
import termios

import pytest

from device_app.cli import main
from device_app.conversation.record_files import read_record
from hw.tones import Tone
from tests.rigs import ear
from tests.rigs.ear import Ear, padded, says
from tests.rigs.terminal import Terminal

LEFT, RIGHT = "\x1b[D", "\x1b[C"
REPORTS_RELEASES, LEFT_DOWN, LEFT_UP = "\x1b[?31u", "\x1b[1;1:1D", "\x1b[1;1:3D"
THEIRS = "conversation/need-interpreter"
# Words that begin as the device falls silent may have lost their start, so it would ask before it translates them.
BREATH_S = 0.5


def test_both_directions(own_home, brief_introduction, sound_card, pipeline, recite):
    with (
        sound_card.record("speaker") as played,
        sound_card.record("headset") as in_headset,
        ear.room_noise(sound_card),
        Terminal("talk", "en-fa", "--headset", "rig_headset", "--record") as terminal,
    ):
        loudspeaker, headset = Ear(played), Ear(in_headset)
        terminal.shows("Ready")

        # Where the terminal reports no release, the key toggles.
        terminal.type(LEFT)
        terminal.shows("Listening: English")
        sound_card.say(*padded(recite("Where does it hurt?"), BREATH_S, after_s=0.3))
        terminal.shows("level █{6}")
        terminal.type(LEFT)
        loudspeaker.hears(recite("history/where-hurt", "fa"))
        romanized = pipeline.speech("fa").romanize(pipeline.phrasebook.utterance("history/where-hurt", "fa"))
        terminal.shows(rf"(?is)where does it hurt.*\d+ ms.*{romanized[:-1]}")
        terminal.shows("Ready")

        terminal.type(RIGHT)
        terminal.shows("Listening: Persian")
        sound_card.say(*padded(recite(THEIRS, "fa"), BREATH_S, after_s=0.3))
        headset.skip()
        terminal.type(RIGHT)
        assert says(pipeline, headset.sentence(), "I need an interpreter.")

        # The microphone hears the device's own start tone, and nothing else.
        terminal.type(REPORTS_RELEASES + LEFT_DOWN)
        terminal.shows("Let go")
        sound_card.say(*padded(ear.signal(Tone.START), after_s=0.6))
        terminal.type(LEFT_UP)
        terminal.shows("Nothing heard")

        terminal.type("Please sit down.\r")
        loudspeaker.hears(recite("conversation/sit-down", "fa"))
        terminal.shows("Ready")
        terminal.process.send_signal(signal.SIGINT)
        assert terminal.process.wait(30) == 0
        assert termios.tcgetattr(terminal.device)[3] & termios.ECHO
    (record,) = read_record(own_home / "record")
    assert [(entry.speaker, entry.outcome) for entry in record.entries] == [
        (speaker, "finished") for speaker in ("operator", "respondent", "operator")
    ]


def test_a_missing_device_gets_one_line(own_home, sound_card):
    with Terminal("talk", "en-fa", "--microphone", "no such thing") as terminal:
        assert terminal.process.wait(60) == 1
        assert b"The microphone does not work" in terminal.output.splitlines()[-1]
        assert b"Traceback" not in terminal.output


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["en-fa"], "needs a terminal"),
        (["en-zz"], "dragoman setup"),
        (["en-fa", "--headset=a", "--loudspeaker=a"], "same"),
    ],
)
def test_what_cannot_work_is_refused(own_home, capsys, arguments, advice):
    assert main(["talk", *arguments]) == 1
    assert advice in capsys.readouterr().err

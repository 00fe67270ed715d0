"""`new` and `fill`, for what Iraqi and Mandarin have and Persian lacks."""

import shutil
import subprocess

from device_app.packs.files import digests
from device_app.phrasebook import Reading, Value
from device_app.speak.recordings import Recordings
from device_app.turn import Clause
from dragoman_build.cli import main as workshop
from dragoman_build.porting import recorded
from dragoman_build.source_pack import SourcePack
from tests.rigs.new_language import NewPack, read_sheet, run, translate_sheet, write_sheet
from tests.rigs.text_pack import SHIPPED


def changed_files(relative, folder):
    return {name for name, _ in digests(relative).items() ^ digests(folder).items()}


def small_copy(pair, root):
    """With one domain, since `fill` checks every phrase."""
    folder = shutil.copytree(SHIPPED / pair, root / pair, ignore=shutil.ignore_patterns("models", "words"))
    for path in folder.glob("phrases/*.tsv"):
        if path.stem != "airport":
            path.unlink()
    return folder


def copy_of(pair, root):
    relative, folder = small_copy(pair, root), root / "en-xx"
    assert run(workshop, "new", folder, "--name", "Xish", "--like", relative) == 0
    assert run(workshop, "fill", folder, root / "en-xx-sheets") == 0
    assert changed_files(relative, folder) == {"language.toml", "manifest.toml", "calibration.json"}
    return folder, root / "en-xx-sheets"


def test_untouched_mandarin_sheets_lose_nothing(tmp_path):
    _, sheets = copy_of("en-zh", tmp_path)
    assert not {"xx_f", "gender"} & read_sheet(sheets / "slots.csv")[0].keys()


def test_a_new_iraqi_text_keeps_her_wording_and_never_regains_the_old_romanization(tmp_path, capsys):
    folder, sheets = copy_of("en-acm", tmp_path)
    row = next(row for row in read_sheet(sheets / "slots.csv") if row["id"] == "slots/body/head/your")
    write_sheet(tmp_path / "one.csv", [row | {"xx": "دماغك"}])
    for _ in range(2):
        assert run(workshop, "fill", folder, tmp_path / "one.csv") == 0
    assert "a woman still hears" in capsys.readouterr().err
    text = SourcePack(folder).phrasebook.slot_values["body"]["head"].texts["xx"]["your"]
    assert (text.text, text.spoken, text.text_f, text.spoken_f) == ("دماغك", "", row["xx_f"], row["xx_spoken_f"])


def test_her_wordings_can_be_recorded_into_the_pack(tmp_path):
    folder = small_copy("en-acm", tmp_path)
    book = SourcePack(folder).phrasebook
    phrase = next(phrase for phrase in book.phrases.values() if phrase.texts["acm"].text_f and not phrase.slots)
    assert "prompts/your-turn-f" in recorded.unrecorded(folder, "acm")
    for id_ in "prompts/your-turn-f", f"{phrase.id}-f":
        (path := tmp_path / "takes" / f"{id_}.wav").parent.mkdir(parents=True)
        subprocess.run(["espeak-ng", "-w", path, "A take."], check=True)
    recorded.add_recordings(folder, "acm", book, tmp_path / "takes")
    assert "prompts/your-turn-f" not in recorded.unrecorded(folder, "acm")
    recordings, text = Recordings(folder, "acm"), phrase.texts["acm"]
    assert recordings.clause(text.text_f) and not recordings.clause(text.text)


def test_from_nothing_with_genders_and_myriads(tmp_path):
    new = NewPack(tmp_path, "--voice", "fi", "--gendered")
    numbers = {"numbers/tens": "shi", "numbers/10000": "wan", "numbers/100000000": "yi"}
    translate_sheet(new.sheets / "basics.csv", **numbers)
    for name, english, cells in (
        ("slots", "head", {"xx": "paa", "gender": "F"}),
        ("phrases", "Does your {body} hurt?", {"xx": "{body} <body:satu/sata>?", "xx_f": "{body} <body:satui/satai>?"}),
    ):
        row = next(row for row in read_sheet(new.sheets / f"{name}.csv") if row["en"] == english)
        assert cells.keys() <= row.keys()
        write_sheet(new.sheets / f"{name}.csv", [row | cells])
    assert new.build("fill", new.sheets) == 0
    book = SourcePack(new.folder).phrasebook
    reading = Reading(book.phrases[row["id"]], (("body", Value("body", "head")),))
    assert [book.clause(reading, "xx", female) for female in (False, True)] == [
        Clause("Paa sata?"),
        Clause("Paa satai?"),
    ]
    language = book.languages["xx"]
    (number,) = language.numbers.find(language.words("kaksi yi kolme shi wan"))
    assert number.value == 200_300_000

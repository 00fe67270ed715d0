import csv
from dataclasses import replace

import numpy as np
import pytest

from device_app.audio import Audio, join
from device_app.audio_files import write_wav
from device_app.cli import main
from device_app.errors import InputError
from device_app.phrasebook import Phrasebook
from device_app.speak.recordings import Recordings
from device_app.speak.script import Script
from device_app.speak.speech import Speech
from device_app.turn import Clause, Utterance
from device_app.user_phrases.catalogue import catalogue
from device_app.user_phrases.loading import load_user_phrases
from device_app.user_phrases.store import PhraseStore

PHRASES = {
    "en": """id	speaker	tags	text
wait	operator		Wait here.
stop	operator	urgent	Stop!
take	operator	critical	Take {dose}.
thirsty	respondent	critical	I am thirsty.
""",
    "fa": """id	text	spoken
wait	اینجا صبر کنید.	injâ sabr kon-id.
stop	ایست!	ist!
take	{dose} مصرف کنید.	{dose} masraf kon-id.
thirsty	تشنه هستم.	teshne hast-am.
""",
}
DOSES = {
    "en": "id\ttext\ntablets\t{number} tablets\n",
    "fa": "id\ttext\tspoken\ntablets\t{number} قرص\t{number} ghors\n",
}
WAIT = Clause("اینجا صبر کنید.", "injâ sabr kon-id.")
REWORDED = "همینجا منتظر بمانید."


@pytest.fixture
def small(pack, tmp_path, monkeypatch):
    """The real rules and voices, with four phrases and a user folder of its own."""
    sides = []
    for side in pack.sides:
        folder = tmp_path / side.language
        for name, content in (("phrases/clinic.tsv", PHRASES), ("slots/dose.tsv", DOSES)):
            (folder / name).parent.mkdir(parents=True)
            (folder / name).write_text(content[side.language], encoding="utf-8")
        for path in side.folder.glob("*.t*"):
            if path.name != "prompts.tsv":
                (folder / path.name).write_bytes(path.read_bytes())
        sides.append(replace(side, folder=folder))
    small = replace(pack, english=sides[0], other=sides[1], user_folder=tmp_path / "user", cache_folder=None)
    monkeypatch.setattr("device_app.cli.phrases.open_pack", lambda pair: small)
    return small


@pytest.fixture
def phrases(small, capsys):
    def run(action, *arguments, status=0):
        assert main(["phrases", action, "en-fa", *map(str, arguments)]) == status, capsys.readouterr()
        return "".join(capsys.readouterr())

    return run


@pytest.fixture
def sheet(tmp_path):
    def write(content):
        (tmp_path / "sheet.csv").write_text(content, encoding="utf-8")
        return tmp_path / "sheet.csv"

    return write


def clause(pack, id_="clinic/wait", files=()):
    return Phrasebook.load(pack, load_user_phrases(pack, files)).utterance(id_, "fa").clauses[0]


def ids(listing):
    return [line.split("\t")[0] for line in listing.splitlines()]


def take(seconds=1.0):
    sound = 0.1 * np.sin(np.arange(round(seconds * 16000)) * 2 * np.pi * 440 / 16000)
    return Audio(np.pad(sound, 4000).astype(np.float32), 16000)


def test_list_and_search(phrases):
    assert ids(phrases("list", "--tag", "critical")) == ["clinic/take", "clinic/thirsty"]
    assert ids(phrases("search", "HERE", "wait")) == ids(phrases("search", "اينجا")) == ["clinic/wait"]
    assert "try fewer" in phrases("search", "zebra", status=1)
    assert "use one of clinic, user" in phrases("list", "--domain", "clinik", status=1)


def test_the_whole_shipped_phrasebook_comes_back_from_an_export_unchanged(pack, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("device_app.cli.phrases.open_pack", lambda pair: replace(pack, user_folder=tmp_path))
    for action in ("export", "import"):
        assert main(["phrases", action, "en-fa", str(tmp_path / "all.csv")]) == 0
    assert capsys.readouterr().out.endswith("Nothing changed.\n")
    assert PhraseStore(tmp_path).stamp() is None


def test_a_correction_retires_the_romanization_and_recording_and_undo_restores_them(small, phrases, tmp_path):
    path = tmp_path / "review.csv"
    write_wav(tmp_path / "take.wav", take(3))
    phrases("record", "clinic/wait", "--audio", tmp_path / "take.wav")
    phrases("export", path)
    path.write_text(path.read_text().replace(WAIT.text, REWORDED))
    assert "exists already" in phrases("export", path, status=1)
    assert clause(small, files=[path]) == Clause(REWORDED)
    speech = Speech(small.other, small.user_folder, None)

    def duration_s():
        return join(list(speech.stream(Utterance("fa", (clause(small),))))).duration_s

    assert "Would change 1 phrase" in phrases("import", path, "--dry-run")
    assert duration_s() > 3
    assert "Changed 1 phrase" in phrases("import", path)
    assert clause(small) == Clause(REWORDED)
    assert duration_s() < 3
    assert "Nothing changed" in phrases("import", path)
    assert "review.csv" in phrases("undo")
    assert clause(small) == WAIT
    assert duration_s() > 3
    assert "nothing to undo" in phrases("undo", status=1)


def test_one_wrong_meaning_stops_the_import_until_the_reviewer_insists(small, phrases, sheet):
    table = "en,fa,insist\nDrink water.,آب بنوشید.,\nTake 2 pills.,سه قرص بخورید.,{0}\nDo not run.,بدوید.,{0}\n"
    report = phrases("import", sheet(table.format("")), status=1)
    assert [f"line {line}:" in report for line in (2, 3, 4)] == [False, True, True]
    assert not load_user_phrases(small)
    assert "Changed 3 phrases" in phrases("import", sheet(table.format("yes")))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("id,fa\nclinic/take,مصرف کنید.", "slot"),
        ("id,fa\nclinic/wiat,صبر کنید.", "no phrase has the id"),
        ("id,fa\nclinic/wait,...", "no words"),
        ("id,fa_spoken\nclinic/wait,injâ sabr na-konid.", "does not spell the same words"),
        ("id,fa_spoken\nclinic/wait,injā sabr kon-id.", "lacks (ā)"),
    ],
)
def test_an_unusable_row_cannot_be_insisted_on(phrases, sheet, table, message):
    assert message in phrases("import", sheet(table), "--insist", status=1)


def test_a_variant_is_checked_too(phrases, sheet):
    report = phrases("import", sheet("id,en_variants\nclinic/thirsty,I feel thirsty | I am not thirsty"), status=1)
    assert "'I am not thirsty'" in report
    assert "I feel" not in report


def test_a_phrase_with_slots_is_checked_with_values_in_them(phrases, sheet):
    assert "negation" in phrases("import", sheet("id,fa\nclinic/take,{dose} نخورید."), status=1)
    assert "Changed 1" in phrases("import", sheet("id,fa\nclinic/take,{dose} بخورید."))


def test_a_row_without_an_id_corrects_the_phrase_with_its_english(small, phrases, sheet):
    phrases("import", sheet(f"en,fa,fa_spoken,reviewed\nwait here.,{REWORDED},haminjâ montazer be-mânid.,yes"))
    assert clause(small) == Clause(REWORDED, "haminjâ montazer be-mânid.")
    assert ids(phrases("list", "--only", "reviewed")) == ["clinic/wait"]
    phrases("import", sheet(f"id,en,fa\nclinic/wait,Wait here.,{WAIT.text}"))
    assert not load_user_phrases(small)


def test_formulas_and_escape_sequences_stay_text(phrases, sheet, tmp_path):
    assert "\x1b" not in phrases("import", sheet("en,fa\n=SUM(A1)\x1b[2J,@سلام"), "--insist")
    phrases("export", tmp_path / "out.tsv", "--domain", "user")
    _, row = csv.reader((tmp_path / "out.tsv").read_text().splitlines(), delimiter="\t")
    assert row[1:3] == ["'=SUM(A1)[2J", "'@سلام"]
    assert "Nothing changed" in phrases("import", tmp_path / "out.tsv")


def test_disable_and_enable(small, phrases):
    assert "did you mean clinic/wait" in phrases("disable", "clinic/stop", "clinic/wai", status=1)
    assert not load_user_phrases(small)
    phrases("disable", "clinic/wait")
    assert "clinic/wait" not in Phrasebook.load(small, load_user_phrases(small)).phrases
    phrases("enable", "clinic/wait")
    assert not load_user_phrases(small)


def test_a_phrasebook_file_is_not_questioned_but_its_ids_must_exist(small, sheet):
    assert clause(small, "user/x", [sheet("id,en,fa\nx,Two,سه")]) == Clause("سه")
    with pytest.raises(InputError, match="line 2: No phrase has the id"):
        load_user_phrases(small, [sheet("id,fa\nclinic/typo,سه")])


def test_recording_goes_by_importance_and_takes_a_folder(phrases, tmp_path):
    assert ids(phrases("record", "--list")) == ["clinic/stop", "clinic/wait", "clinic/thirsty"]
    folder = tmp_path / "takes/clinic"
    folder.mkdir(parents=True)
    write_wav(folder / "stop.wav", take())
    write_wav(folder / "wait.wav", take(0))
    report = phrases("record", "--audio", folder.parent, status=1)
    assert "Saved 1 of 2" in report
    assert "wait.wav: No speech" in report
    assert ids(phrases("record", "--list")) == ["clinic/wait", "clinic/thirsty"]
    phrases("record", "clinic/stop", "--remove")
    assert "clinic/stop" in phrases("record", "--list")


def test_recorded_parts_make_a_dose(small, phrases, tmp_path):
    write_wav(tmp_path / "take.wav", take(2))
    for part in ("parts/do", "parts/ghors", "parts/masraf_kon-id"):
        phrases("record", part, "--parts", "--audio", tmp_path / "take.wav")
    dose = Utterance("fa", (Clause("2 قرص مصرف کنید.", "2 ghors masraf kon-id."),))
    assert 6 < join(list(Speech(small.other, small.user_folder, None).stream(dose))).duration_s < 6.6


def test_a_speaker_records_redoes_hears_and_quits_through_the_sound_card(small, phrases, sound_card, monkeypatch):
    script = iter(["", None, "", 0.3, "r", 1.0, "", "s", "q"])

    def answer(prompt):
        step = next(script)
        assert isinstance(step, str) != prompt.startswith("Speak")
        if isinstance(step, float):
            sound_card.say(take(step).samples, 16000)
        return step if isinstance(step, str) else ""

    monkeypatch.setattr("builtins.input", answer)
    with sound_card.record("speaker") as heard:
        report = phrases("record")
    assert "muted" in report
    assert "Saved 1 of 3" in report
    kept = Recordings(small.user_folder, "fa").clause("ایست!")
    assert (np.abs(kept.samples) > 0.05).sum() / kept.rate_hz > 0.6
    assert (np.abs(heard.samples(16000)) > 0.05).sum() / 16000 > 0.8
    assert ids(phrases("record", "--list")) == ["clinic/wait", "clinic/thirsty"]


def test_every_shipped_romanization_spells_its_text(pack):
    script = Script(pack.other.folder)
    clauses = [entry.clause("fa") for entry in catalogue(pack, ()).values() if not entry.has_slots("fa")]
    assert [clause for clause in clauses if script.romanization_fault(clause)] == []

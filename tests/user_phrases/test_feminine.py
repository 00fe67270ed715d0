"""`dragoman phrases` with the Iraqi and Mandarin rules."""

import csv
import shutil

import numpy as np
import pytest

from device_app.audio import Audio
from device_app.cli import main
from device_app.errors import InputError
from device_app.packs.pack import Pack, Side
from device_app.phrasebook import Phrasebook
from device_app.speak.recordings import Recordings
from device_app.speak.script import Script
from device_app.turn import Clause
from device_app.user_phrases.catalogue import catalogue
from device_app.user_phrases.loading import load_user_phrases
from device_app.user_phrases.takes import part_takes
from tests.rigs.text_pack import SHIPPED

HIS, HERS = Clause("وين يوجعك؟", "wēn yōjʿak?"), Clause("وين يوجعچ؟", "wēn yōjʿich?")
NEW_HIS, NEW_HERS = "وين الوجع عندك؟", "وين الوجع عندچ؟"
PHRASES = {
    "en": "id\tspeaker\ttags\ttext\nhurt\toperator\t\tWhere does it hurt?",
    "acm": f"id\ttext\tspoken\ttext_f\tspoken_f\nhurt\t{HIS.text}\t{HIS.spoken}\t{HERS.text}\t{HERS.spoken}",
    "zh": "id\ttext\tspoken\nhurt\t哪里疼？\tnǎlǐ téng?",
}


class User:
    """Of a pack with the real rules and one phrase."""

    def __init__(self, root, code, monkeypatch, capsys):
        for language, shipped in ("en", "en"), (code, f"en-{code}"):
            shutil.copytree(
                SHIPPED / shipped, root / language, ignore=shutil.ignore_patterns("phrases", "slots", "words", "models")
            )
            (root / language / "phrases").mkdir()
            (root / language / "phrases/clinic.tsv").write_text(PHRASES[language], encoding="utf-8")
        self.pack = Pack(f"en-{code}", Side("en", root / "en"), Side(code, root / code), root / "user", None)
        self.sheet, self._capsys = root / "sheet.csv", capsys
        monkeypatch.setattr("device_app.cli.phrases.open_pack", lambda pair: self.pack)

    def run(self, action, *arguments, status=0):
        assert main(["phrases", action, self.pack.pair, *map(str, arguments)]) == status, self._capsys.readouterr()
        return "".join(self._capsys.readouterr())

    def exported(self):
        return next(csv.DictReader(self.run("export").lstrip("\ufeff").splitlines()))

    def write(self, **cells):
        with self.sheet.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([cells, cells.values()])
        return self.sheet

    def hears(self, *files):
        """What a man and a woman hear of the last phrase."""
        book = Phrasebook.load(self.pack, load_user_phrases(self.pack, files))
        id_ = list(book.phrases)[-1]
        return tuple(book.utterance(id_, self.pack.other.language, female).clauses[0] for female in (False, True))


@pytest.fixture
def iraqi(tmp_path, monkeypatch, capsys):
    return User(tmp_path, "acm", monkeypatch, capsys)


def test_her_wording_is_exported_found_corrected_and_put_back(iraqi):
    row = iraqi.exported()
    assert (row["acm_f"], row["acm_spoken_f"]) == (HERS.text, HERS.spoken)
    assert "Nothing changed" in iraqi.run("import", iraqi.write(**row))
    assert HERS.text in iraqi.run("search", "يوجعچ")
    iraqi.run("import", iraqi.write(**row | {"acm_f": NEW_HERS}))
    assert iraqi.hears() == (HIS, Clause(NEW_HERS))
    assert "Nothing changed" in iraqi.run("import", iraqi.sheet)
    iraqi.run("import", iraqi.write(**row))
    assert iraqi.hears() == (HIS, HERS)
    assert not load_user_phrases(iraqi.pack)


def test_correcting_his_wording_alone_is_questioned_and_never_drops_hers(iraqi):
    row = iraqi.exported() | {"acm": NEW_HIS}
    assert "a woman still hears" in iraqi.run("import", iraqi.write(**row), status=1)
    assert iraqi.hears(iraqi.sheet) == (Clause(NEW_HIS), HERS)
    with pytest.raises(InputError, match="a woman still hears"):
        iraqi.hears(iraqi.write(**row | {"en": "Where were you shot?"}))
    assert iraqi.hears(iraqi.write(**row | {"acm_f": NEW_HIS})) == (Clause(NEW_HIS), Clause(NEW_HIS))
    assert iraqi.hears(iraqi.write(en=row["en"], acm=NEW_HIS)) == (Clause(NEW_HIS), HERS)
    assert "a woman still hears" in iraqi.run("import", iraqi.sheet)
    assert iraqi.hears() == (Clause(NEW_HIS), HERS)


def test_a_users_own_phrase_has_a_wording_for_her(iraqi):
    sheet = iraqi.write(en="Close the well.", acm="سد البير.", acm_f="سدي البير.", acm_spoken_f="siddi l-bīr.")
    expected = (Clause("سد البير."), Clause("سدي البير.", "siddi l-bīr."))
    assert iraqi.hears(sheet) == expected
    iraqi.run("import", sheet)
    assert iraqi.hears() == expected


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"acm_f": "وين يوجعچ صارلچ 3 أيام؟"}, "in the 'acm_f' cell"),
        ({"acm_spoken_f": "shinu ṣār?"}, "'acm_spoken_f' cell does not spell"),
    ],
)
def test_her_wording_is_checked(iraqi, cells, message):
    assert message in iraqi.run("import", iraqi.write(id="clinic/hurt", **cells), status=1)


def test_mandarin_has_no_such_columns_and_takes_traditional_characters(tmp_path, monkeypatch, capsys):
    user = User(tmp_path, "zh", monkeypatch, capsys)
    row = user.exported()
    assert "zh_f" not in row
    assert "Nothing changed" in user.run("import", user.write(**row))
    assert "clinic/hurt" in user.run("search", "nali")
    user.run("import", user.write(en="The well is closed today.", zh="水井今天關閉。"))
    assert "水井今天關閉。" in user.run("search", "关闭")


def test_her_prompts_are_recorded_too_and_each_shows_its_own_meaning(iraqi):
    listed = iraqi.run("record", "--list").splitlines()
    assert "prompts/your-turn-f\tتفضلي احچي.\tPlease speak. (to a woman)" in listed
    assert "prompts/offer-language\tللعربي، دوس الدگمة هسه.\tFor Iraqi Arabic, press the button now." in listed


@pytest.mark.parametrize(
    ("code", "doses"),
    [("acm", ["khudh ḥabbāytēn kull 8 sāʿāt.", "khudhi 3 ḥabbāyāt hassa."]), ("zh", ["qǐng xiànzài yòng 2 piàn."])],
)
def test_parts_cover_duals_her_wording_and_numbers_that_change_before_a_noun(code, doses, tmp_path):
    pack = Pack(f"en-{code}", Side("en", SHIPPED / "en"), Side(code, SHIPPED / f"en-{code}"), tmp_path)
    script, recordings = Script(pack.other.folder), Recordings(tmp_path, code)
    said = [script.romanize(Clause("", dose)) for dose in doses]
    for take in part_takes(pack.other, catalogue(pack, ()).values()):
        assert not set("<>") & set(take.id + take.clause.text)
        if take.key in " ".join(said):
            recordings.save(take.key, Audio(np.zeros(1600, np.float32), 16_000), part=True)
    assert all(map(recordings.joined, said))

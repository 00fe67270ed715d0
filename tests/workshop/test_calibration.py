"""Refitting the confidence of a translation model."""

import math
import shutil
from pathlib import Path

import pytest

from device_app.errors import InputError
from device_app.packs.pack import Model
from device_app.packs.supply import SHIPPED
from device_app.translate.marian import MarianTranslator
from device_app.translate.word_meanings import WordMeanings
from dragoman_build.corpus import Sentence
from dragoman_build.translation.calibration import Cost, HeldOut, calibrate, says_the_same
from dragoman_build.translation.verdicts import read_verdicts
from tests.rigs.directions import direction

JUDGED = Path(__file__).parents[2] / "build/corpora/en-fa/judged"
MEANINGS = WordMeanings({"the": "*", "a": "*", "pill": "qors", "tablet": "qors", "neck": "gardan", "knee": "zanu"}, {})


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("swallow a pill for the neck", True),
        ("for neck swallowed the tablet", True),
        ("swallow the tablet for the knee", False),
        ("swallow the tablet", False),
        ("never swallow the tablet for the neck", False),
    ],
)
def test_one_wrong_word_is_noticed_and_another_wording_is_not(text, same):
    assert says_the_same(text.split(), ["swallow", "the", "tablet", "for", "the", "neck"], MEANINGS) == same


def test_verdicts_calibrate_only_the_translations_that_were_judged(tmp_path):
    folder = Path(shutil.copytree(SHIPPED / "en-fa/models/marian", tmp_path / "marian"))
    judged = read_verdicts([JUDGED], ("en", "fa"))["en"]
    short = sorted(judged, key=len)
    right, wrong = ([text for text in short if verdict in judged[text].values()][:22] for verdict in (True, False))
    stale = {"سلام": {"Something that it never said.": True}}
    held_out = HeldOut(
        [Sentence("Hello.", "سلام")], [], {"en": {text: judged[text] for text in right + wrong}, "fa": stale}
    )
    calibrate(folder, direction("en").source, direction("en").target, held_out, [Cost(1, 0)] * 2)
    there, back = (MarianTranslator(Model("new", "marian", folder), direction(code)) for code in ("en", "fa"))
    sure = [sum(there.translate(text).confidence for text in texts[:5]) for texts in (right, wrong)]
    assert sure[0] > sure[1]
    assert back.translate("سلام").confidence is None


def test_a_wrong_sentence_costs_fewer_questions_the_longer_it_is():
    assert [Cost(3, 2).at(math.log(words)) for words in (4, 8, 16)] == pytest.approx([12, 3, 0.75])
    assert Cost(3, 0).at(math.log(4)) == 3


@pytest.mark.parametrize(("language", "share"), [("en", 0.75), ("fa", 0.55)])
def test_the_shipped_model_is_sure_of_most_long_field_speech(language, share):
    translator = MarianTranslator(Model("shipped", "marian", SHIPPED / "en-fa/models/marian"), direction(language))
    texts = [*read_verdicts([JUDGED / "field-speech.tsv"], ("en", "fa"))[language]][::4]
    assert sum(translator.translate(text).confidence >= 0.5 for text in texts) >= share * len(texts)


@pytest.mark.parametrize(("row", "cause"), [("de\ta\tb\tright", "en or fa"), ("en\ta\tb\tmaybe", "right or wrong")])
def test_a_bad_verdict_is_named_with_its_line(tmp_path, row, cause):
    (tmp_path / "sheet.tsv").write_text(f"lang\ttext\ttranslation\tverdict\n{row}\n", "utf-8")
    with pytest.raises(InputError, match=f"sheet.tsv:2: .*{cause}"):
        read_verdicts([tmp_path], ("en", "fa"))

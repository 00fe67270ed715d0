from dataclasses import replace

from device_app.backends import load_recognizer
from device_app.hear.recognizer import hear
from device_app.hear.second_opinion import TwoRecognizers
from device_app.language import Language
from device_app.pipeline import Pipeline
from device_app.turn import Doubt
from tests.rigs.speech import said

SENTENCE = "Please show me your passport."


def test_agreement_gives_an_uncalibrated_recognizer_a_confidence(pack):
    uncalibrated = replace(pack.english.recognizer, name="uncalibrated")
    assert hear(load_recognizer(uncalibrated, pack.english), said(SENTENCE)).confidence is None
    both = replace(pack.english, recognizer=uncalibrated, second_recognizer=pack.english.recognizer)
    hearing = hear(Pipeline(replace(pack, english=both)).recognizer("en"), said(SENTENCE))
    assert hearing.confidence == 0.9
    assert not hearing.doubts


def test_disagreement_is_a_doubt(pack):
    english, persian = (load_recognizer(side.recognizer) for side in pack.sides)
    hearing = hear(TwoRecognizers(english, persian, Language.load(pack.english.folder)), said(SENTENCE))
    assert "passport" in hearing.best.text
    assert hearing.confidence is None
    assert [doubt.doubt for doubt in hearing.doubts] == [Doubt.UNSCORED]

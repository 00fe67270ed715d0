"""Bursts, speakers and sentences."""

import itertools
from types import SimpleNamespace

import numpy as np
import pytest

from device_app.audio import HEARING_RATE_HZ
from device_app.hear.word_model import load_word_model
from device_app.language import Language
from device_app.transcribe.boundaries import Boundaries
from device_app.transcribe.bursts import LONGEST_S, Burst, find_bursts
from device_app.transcribe.parts import cut_into_parts
from device_app.transcribe.speakers import REMEMBERED, label_speakers
from device_app.transcribe.stretches import find_stretches
from device_app.transcribe.voiceprint import Voiceprint
from device_app.turn import Hearing, Hypothesis
from tests.rigs.speech import quiet, said


@pytest.fixture(scope="module")
def boundaries(pack):
    return {side.language: Boundaries(Language.load(side.folder), load_word_model(side.folder)) for side in pack.sides}


def cut(boundaries, language, text, times_s, english=None):
    hearing = Hearing(Hypothesis(text), english=english and (lambda: Hypothesis(english)))
    bursts = [Burst(start_s, end_s, quiet(0)) for start_s, end_s in times_s]
    return cut_into_parts(hearing, bursts, boundaries[language], boundaries["en"].language)


def labelled(voices, most=None):
    stretches = (SimpleNamespace(voice=voice, start_s=4 * n, end_s=4 * n + 3) for n, voice in enumerate(voices))
    return [speaker for _, speaker in label_speakers(stretches, most)]


def test_speech_with_no_pause_is_cut_short_enough_and_none_is_lost(pack):
    sentence = said("My brother works in a hospital.")
    first, *_, last = np.flatnonzero(np.abs(sentence) > 0.05)
    speech = np.tile(sentence[first:last], 18)
    samples = np.concatenate([quiet(2), speech, quiet(2)])
    stretches, in_other_blocks = ([*find_stretches(find_bursts(np.array_split(samples, n)))] for n in (1, 77))
    assert [each.end_s for each in stretches] == [each.end_s for each in in_other_blocks]
    assert len(stretches) > 1 and all(len(each.samples) <= LONGEST_S * HEARING_RATE_HZ for each in stretches)
    assert speech.tobytes() in np.concatenate([each.samples for each in stretches]).tobytes()
    assert stretches[0].start_s == pytest.approx(2, abs=0.15)


def test_labels_follow_the_voices_within_their_bound():
    random = np.random.default_rng(0)
    voices = random.normal(size=(REMEMBERED + 20, 50))

    def labels(order, most=None):
        return labelled((Voiceprint(voices[who] + random.normal(0, 0.4, 50), 2.0) for who in order), most)

    order = [0, 1, 2, *random.integers(3, size=40)]
    assert labels(order) == labels(order, 5) == [who + 1 for who in order]
    assert {*labels(order, 2)} == {1, 2} and {*labels(order, 1)} == {1}
    assert labels([*range(len(voices)), 0])[-1] == len(voices) + 1


def test_an_odd_stretch_founds_a_speaker_only_while_the_known_one_is_unfamiliar():
    usual, odd, other = (Voiceprint(np.array(point), 3.0) for point in ([1.0, 0], [1.0, 2.1], [0, -1.0]))
    assert labelled([usual] * 3 + [odd])[-1] == 2
    assert labelled([usual] * 60 + [odd])[-1] == 1
    assert labelled([usual] * 60 + [other])[-1] == 2


def test_a_cough_at_the_start_takes_no_speakers_place():
    cough, one, other = Voiceprint(np.array([-1.0, -1]), 0.1), *(Voiceprint(point, 3.0) for point in np.eye(2))
    assert labelled([cough, one, other, one, other], 2) == [1, 1, 2, 1, 2]


def test_an_unpunctuated_stretch_is_cut_at_a_sentence_and_not_at_a_hesitation(boundaries):
    first, second = cut(boundaries, "fa", "برادر من در بیمارستان کار میکند من یک لیوان آب میخواهم", [(0, 2), (2.4, 4)])
    assert (first.text, first.end_s, second.start_s) == ("برادر من در بیمارستان کار میکند", 2, 2.4)
    assert len(cut(boundaries, "fa", "برادر من در بیمارستان کار میکند", [(0, 0.6), (0.9, 2.3)])) == 1


def test_marks_cut_but_not_after_a_title_or_a_bare_negation(boundaries):
    parts = cut(boundaries, "en", "Dr. Smith is here. Don't. Move your arm.", [(0, 1.2), (1.6, 3)])
    assert [part.text for part in parts] == ["Dr. Smith is here.", "Don't. Move your arm."]
    assert boundaries["en"].chance("I want to", "go to the hospital.", 0.8) < 0.5
    assert boundaries["en"].chance("I want to go.", "It is late.", 0.8) > 0.5


def test_a_recognizers_own_translation_is_shared_out_only_sentence_for_sentence(boundaries):
    text, times_s = "سرم درد میکند. آب میخواهم.", [(0, 1), (1.4, 2.4)]
    parts = cut(boundaries, "fa", text, times_s, "My head hurts. I want water.")
    assert [part.hearing.english().text for part in parts] == ["My head hurts.", "I want water."]
    assert len(cut(boundaries, "fa", text, times_s, "My head hurts and I want water.")) == 1


def test_any_text_comes_out_whole_and_in_order_of_time(boundaries):
    random = np.random.default_rng(0)
    tokens = ["we", "go", "Stop.", "why?", "no,", "...", "3.5", "-", "水。", "آب", ".", "Mr.", "\u200c"]
    for _ in range(150):
        text = "we " + " ".join(random.choice(tokens, random.integers(30)))
        times_s = np.cumsum(random.uniform(0.1, 1, 2 * random.integers(1, 6))).reshape(-1, 2)
        parts = cut(boundaries, "en", text, times_s)
        assert "".join(part.text for part in parts).replace(" ", "") == text.replace(" ", "")
        assert all(part.start_s < part.end_s for part in parts)
        assert all(one.end_s <= other.start_s for one, other in itertools.pairwise(parts))

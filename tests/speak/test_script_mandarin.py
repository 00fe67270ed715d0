import re

import numpy as np
import pytest

from device_app.speak import espeak_library
from device_app.speak.script import Script
from device_app.speak.shipped_text import rows
from device_app.turn import Clause
from tests.rigs.mandarin_pack import MANDARIN


@pytest.fixture(scope="module")
def script():
    return Script(MANDARIN)


def for_the_voice(script, clause):
    return " ".join(sentence.words[0] for sentence in script.sentences(clause))


@pytest.mark.parametrize(
    ("text", "pinyin"),
    [
        ("請把銀行卡還給我。", "qǐng bǎ yínhángkǎ huán gěi wǒ."),
        ("他还不行", "tā hái bùxíng"),
        ("不饿", "bú è"),
        ("2片，12片，第2天", "liǎng piàn, shí èr piàn, dì èr tiān"),
        ("1片，1天，11片", "yí piàn, yì tiān, shí yī piàn"),
        ("1985年2月", "yī jiǔ bā wǔ nián èr yuè"),
        ("2:05", "liǎng diǎn líng wǔ fēn"),
        ("吃Tylenol 1.5mg", "chī Tylenol yī diǎn wǔ háokè"),
        ("13812345671", "yāo sān bā, yāo èr sān, sì wǔ liù, qī yāo"),
    ],
)
def test_free_text_is_shown_in_pinyin(script, text, pinyin):
    assert script.romanize(Clause(text)) == pinyin


def test_a_phrases_numbers_agree_with_its_measure_words(script):
    clause = Clause("请每2小时用2片。", "qǐng měi 2 xiǎoshí yòng 2 piàn.")
    assert script.romanize(clause) == "qǐng měi liǎng xiǎoshí yòng liǎng piàn."


def test_the_voice_gets_one_numbered_syllable_for_each_character(script):
    assert for_the_voice(script, Clause("", "nǐmen de nǚ'ér zěnmeyàng?")) == "ni3 men5 de5 nv3 er2 zen3 me5 yang4"
    syllables = set()
    for row in (row for table in ("phrases/*.tsv", "slots/*.tsv", "prompts.tsv") for row in rows(MANDARIN, table)):
        text, spoken = (re.sub(r"\{[^}]*\}|\d+", "", row[column]) for column in ("text", "spoken"))
        said = re.findall(r"\w+", for_the_voice(script, Clause(text, spoken))) if any(map(str.isalpha, text)) else []
        assert len(said) == sum(map(str.isalpha, text)), row["id"]
        syllables.update(said)
    assert [syllable for syllable in syllables if not re.fullmatch("[a-z]+[1-5]", syllable)] == []
    # espeak-ng reads what it does not take for pinyin as English, and then gives it no tone of its own.
    for voice in "cmn", "cmn-latn-pinyin":
        assert [
            each
            for each in syllables
            if " " in espeak_library.text_to_ipa(each, voice) or "ɹ" in espeak_library.text_to_ipa(each, voice)
        ] == []


def pitch_track(script, spoken):
    audio = espeak_library.synthesize(script.sentences(Clause("", spoken))[0], "cmn-latn-pinyin+f3", {})
    loud = np.flatnonzero(np.abs(audio.samples) > 0.2 * np.abs(audio.samples).max())
    shortest, longest = audio.rate_hz // 400, audio.rate_hz // 110
    frames = np.array_split(audio.samples[loud[0] : loud[-1]], 5)
    lags = [np.correlate(frame, frame, "full")[len(frame) - 1 :][shortest:longest].argmax() for frame in frames]
    return audio.rate_hz / (shortest + np.array(lags))


def test_the_four_tones_are_spoken(script):
    level, rising, low, falling = (pitch_track(script, syllable) for syllable in ("mā", "má", "mǎ", "mà"))
    assert abs(level[-1] / level[1] - 1) < 0.05
    assert rising[-1] > 1.05 * rising[1]
    assert falling[-1] < 0.9 * falling[0]
    assert low[2] < 0.85 * level[2]


def test_a_users_pinyin_may_choose_a_reading_but_not_drop_a_word(script):
    assert script.romanization_fault(Clause("不还。", "bù huán.")) is None
    assert "does not spell the same words" in script.romanization_fault(Clause("不还。", "huán."))

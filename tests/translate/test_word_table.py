from hypothesis import given, settings
from hypothesis import strategies as st

from device_app.translate.word_table import WordTable

WORDS = st.text("ab '\u200cآگ𠮷", max_size=4)


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(WORDS, WORDS, max_size=80), st.lists(WORDS))
def test_it_answers_as_the_dict_would(table, others):
    packed = WordTable.of(table)
    assert dict(packed) == table and len(packed) == len(table)
    assert [packed.get(word) for word in others] == [table.get(word) for word in others]

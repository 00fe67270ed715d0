import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from device_app.errors import InputError
from device_app.phrasebook.user_phrase import UserPhrase
from device_app.user_phrases.store import PhraseStore


def add(store, name, text="Tea"):
    with store.editing(f"add {name}") as phrases:
        phrases[name] = UserPhrase(name, {"en": text, "fa": "چای"}, variants={"en": ("chai",)})


def test_every_step_is_undone_in_turn_and_changes_the_stamp(tmp_path):
    store, generator = PhraseStore(tmp_path / "user"), random.Random(0)
    states = []
    for step in range(20):
        states.append((store.phrases(), store.stamp()))
        add(store, generator.choice("abcde"), f"Tea {step}")
        assert store.stamp() != states[-1][1]
    for phrases, _ in reversed(states):
        assert store.undo().startswith("add ")
        assert store.phrases() == phrases
    assert store.undo() is None


def test_a_step_that_fails_or_changes_nothing_writes_nothing(tmp_path):
    store = PhraseStore(tmp_path)
    add(store, "a")
    stamp = store.stamp()
    add(store, "a")
    with pytest.raises(KeyError), store.editing("fail") as phrases:
        del phrases["a"], phrases["b"]
    assert store.stamp() == stamp


def test_simultaneous_edits_are_all_kept(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: add(PhraseStore(tmp_path), str(number)), range(12)))
    assert len(PhraseStore(tmp_path).phrases()) == 12


@pytest.mark.parametrize(("content", "message"), [("{", "damaged"), ("[]", "damaged"), ('{"format": 9}', "version")])
def test_an_unreadable_store_is_named_and_never_overwritten(tmp_path, content, message):
    (tmp_path / "phrases.json").write_text(content)
    with pytest.raises(InputError, match=message):
        add(PhraseStore(tmp_path), "a")
    assert (tmp_path / "phrases.json").read_text() == content

"""A first language.toml, and the word lists that a bilingual adds to it without writing a pattern."""

from collections.abc import Iterator, MutableMapping, Sequence
from typing import Any

import regex
import tomlkit

from device_app.language import Language
from device_app.language.rules import FORMAT
from device_app.language.tables import listed
from dragoman_build.porting.sheet import Answer

NUMBERS, MEANINGS = "numbers", "meanings"
_SCALES = (100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000)
_VALUES = (*range(21), *range(30, 100, 10), *_SCALES)
_TENS = "tens"
_KINDS = ("negation", "answer", "side", "order", "number", "unit", "day")
_PERSONS = {"i": "I, me, my", "you": "you, your", "we": "we, us, our", "other": "he, she, they"}
_NO = "answer:no"
_ENTRY = regex.compile(r"[\w\p{M}\p{Cf}'’* -]+")
_LIST = "separate them with commas; * stands for any letters, as in na*"


def first_rules(code: str, name: str, script: str, unspaced: bool) -> tomlkit.TOMLDocument:
    rules = tomlkit.parse("# docs/language-rules.md explains each key. Add rules as real sentences fail.\n")
    rules.update({"format": FORMAT, "code": code, "name": name, "script": script})
    if unspaced:
        rules["spelling"] = {"unspaced": rf"\p{{Script={script}}}"}
    # Numbers stay in digits until someone writes how they are said.
    digits = {str(digit): str(digit) for digit in range(10)}
    rules["numbers"] = {
        "say": {"negative": "-{number}", "decimal": "{whole}.{digits}", **digits, "10": "{count}{rest}"}
    }
    rules["meaning"] = {"terms": {kind: f"slots/{kind}.tsv" for kind in ("medicine", "relative", "place")}}
    return rules


def questions(english: Language) -> Iterator[tuple[str, str, str]]:
    """Each row's id, English and note."""
    for value in _VALUES:
        note = "each single word for it, separated by commas; empty if it is made of other numbers"
        yield f"{NUMBERS}/{value}", english.number_words(value), note
    yield f"{NUMBERS}/{_TENS}", "tens", "the word for ten, only if thirty is said as 'three ten'"
    yield f"{NUMBERS}/and", "and", "the word that joins the parts of a number, if there is one"
    yield f"{MEANINGS}/{_NO}", "no", f"the answer: {_LIST}"
    for label, words in english.rules.get("meaning.words").items():
        if " " not in label and label.rstrip("?").partition(":")[0] in _KINDS and label != f"{_NO}?":
            how_often = "sometimes" if label.endswith("?") else "always"
            yield f"{MEANINGS}/{label}", ", ".join(listed(words)), f"words that {how_often} mean this: {_LIST}"
    for person, words in _PERSONS.items():
        note = "words and endings that show the person, as in *am; a lone * if it is often left unsaid"
        yield f"{MEANINGS}/person:{person}", words, note


def apply(rules: tomlkit.TOMLDocument, answer: Answer) -> None:
    kind, _, name = answer.id.partition("/")
    entries = [entry.strip().casefold() for entry in regex.split("[,،、，;؛|]", answer.text) if entry.strip()]
    if odd := next((entry for entry in entries if not _ENTRY.fullmatch(entry)), None):
        raise answer.fault(f"'{odd}' is not a word: give words only, and {_LIST}")
    if kind == MEANINGS:
        _add_meaning(rules, name, entries)
    elif any(" " in entry or "*" in entry for entry in entries):
        raise answer.fault("give single words only; leave the cell empty if the number is made of other numbers")
    elif name == "and":
        _table(rules, "numbers")["joiner"] = ", ".join(entries)
    elif name == _TENS:
        _table(rules, "numbers", "scales")["10"] = ", ".join(entries)
    else:
        _table(rules, "numbers", "scales" if int(name) in _SCALES else "words")[name] = ", ".join(entries)


def _add_meaning(rules: tomlkit.TOMLDocument, label: str, entries: Sequence[str]) -> None:
    words, patterns = _table(rules, "meaning", "words"), _table(rules, "meaning", "patterns")
    if label == _NO:
        # In many languages it is also the word for "not", so it is the answer only where it stands alone.
        patterns[f"{_NO} negation?"] = f"%start(?:{_pattern(entries)})%end"
        label += "?"
    elif label.startswith("person:"):
        # A list of words cannot tell a subject from an object, or be sure of an ending.
        label = f"{label}? subject:{label.partition(':')[2]}?"
    starred = [entry for entry in entries if "*" in entry]
    plain = ", ".join(entry for entry in entries if entry not in starred)
    for table, value in (words, plain), (patterns, _pattern(starred)):
        if value:
            table[label] = value
        else:
            table.pop(label, None)


def _pattern(entries: Sequence[str]) -> str:
    return "|".join(entry.replace("’", "'").replace("-", " ").replace("*", r"[^\s,.?]*") for entry in entries)


def _table(rules: MutableMapping[str, Any], *names: str) -> MutableMapping[str, Any]:
    for name in names:
        if name not in rules:
            rules[name] = tomlkit.table()
        rules = rules[name]
    return rules

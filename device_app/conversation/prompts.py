"""Reads a side's prompts.tsv: everything that the device says on its own account."""

import csv
from importlib import resources
from pathlib import Path

from device_app.conversation.values import Prompts
from device_app.errors import PackError
from device_app.packs.pack import Side
from device_app.speak.shipped_text import rows
from device_app.turn import ENGLISH, Clause, Utterance

FILE = "prompts.tsv"
RESPONDENT_PROMPTS = (
    "offer-language",
    "how-to-use",
    "introduction",
    "recording",
    "saved",
    "your-turn",
    "did-you-say",
    "yes-or-no",
    "you-said",
    "say-no-if-wrong",
    "say-again",
    "not-passed-on",
    "unsure",
)


def english_prompts() -> Prompts:
    """The program's own copy, which matches its code and is there even when no pack is."""
    return _read(Path(str(resources.files("models_quantized") / ENGLISH)), ENGLISH)


def respondent_prompts(side: Side) -> Prompts:
    prompts = _read(side.folder, side.language)
    if missing := [name for name in RESPONDENT_PROMPTS if (name, False) not in prompts]:
        raise PackError(
            f"{side.folder / FILE} lacks the prompt '{missing[0]}': add it, and run `dragoman setup` again."
        )
    return prompts


def _read(folder: Path, language: str) -> Prompts:
    prompts = {}
    try:
        for row in rows(folder, FILE):
            for female in (False, True):
                suffix = "_f" if female and row.get("text_f") else ""
                if text := row.get(f"text{suffix}", "").strip():
                    clause = Clause(text, row.get(f"spoken{suffix}", "").strip() or None)
                    prompts[row.get("id", "").strip(), female] = Utterance(language, (clause,))
    except (UnicodeDecodeError, csv.Error) as error:
        raise PackError(f"{folder / FILE} is not UTF-8, tab-separated text: run `dragoman setup` again.") from error
    return prompts

"""Reads a side's prompts.tsv: everything that the device says on its own account."""

from importlib import resources
from pathlib import Path

from device_app.conversation.values import Prompts
from device_app.errors import PackError
from device_app.packs.pack import Side
from device_app.speak.shipped_text import clause_of, rows
from device_app.turn import ENGLISH, Utterance

FILE = "prompts.tsv"
RESPONDENT_PROMPTS = {
    "offer-language": "For {language}, press the button now.",
    "how-to-use": "To speak, press the button once and let go.",
    "introduction": "I am a translating machine, and I can make mistakes. After the beep, speak briefly and clearly.",
    "recording": "The text of this conversation is being kept.",
    "saved": "What you just said has been kept for review.",
    "your-turn": "Please speak.",
    "did-you-say": "Did you say:",
    "yes-or-no": "Yes or no?",
    "you-said": "You said:",
    "say-no-if-wrong": "If that is wrong, say no.",
    "say-again": "I did not understand. Please say it again, briefly.",
    "not-passed-on": "What you said was not translated.",
    "unsure": "This translation may be inexact:",
}
"""What each means. The English side's prompts are the operator's, and one with the same id may mean something else."""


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
    for row in rows(folder, FILE):
        for female in (False, True):
            if (clause := clause_of(row, female and bool(row.get("text_f")))).text:
                prompts[row.get("id", ""), female] = Utterance(language, (clause,))
    return prompts

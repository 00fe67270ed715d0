import re
from pathlib import Path

import pytest

from device_app import conversation
from device_app.conversation.prompts import english_prompts, respondent_prompts
from device_app.errors import PackError
from device_app.packs.pack import Side

SOURCE = Path(conversation.__file__).parent
PACKS = sorted((SOURCE.parents[1] / "models_quantized").glob("en-*"))


def test_every_prompt_that_the_code_says_exists():
    code = "".join(path.read_text() for path in SOURCE.glob("*.py"))
    calls = re.findall(r"(?:\.say|\.line|_item|_setting|_alert|notify_once|give_up|fail|Notice)\((.*)", code)
    named = {name for call in calls for name in re.findall(r'(?<!f)"([a-z]+(?:-[a-z]+)*)"', call)}
    known = {name for name, _ in [*english_prompts(), *respondent_prompts(Side("", PACKS[0]))]}
    assert len(named) > 50 and named - known <= {"confirmation", "threshold", "quiet"}


@pytest.mark.parametrize("folder", PACKS, ids=lambda folder: folder.name)
def test_every_pack_has_its_prompts_with_their_vowels(folder):
    assert all(words.clauses[0].spoken for words in respondent_prompts(Side("xx", folder)).values())


def test_a_woman_gets_her_own_wording_and_a_missing_prompt_is_named(tmp_path):
    header, first, *rest = (PACKS[0].with_name("en-fa") / "prompts.tsv").read_text().splitlines()
    (tmp_path / "prompts.tsv").write_text("\r\n".join([f"\ufeff{header}\ttext_f", f"{first}\ther", *rest]))
    prompts = respondent_prompts(Side("fa", tmp_path))
    assert prompts["offer-language", True].text == "her" and prompts["unsure", True] == prompts["unsure", False]
    (tmp_path / "prompts.tsv").write_text("\n".join([header, *rest]))
    with pytest.raises(PackError, match="offer-language"):
        respondent_prompts(Side("fa", tmp_path))

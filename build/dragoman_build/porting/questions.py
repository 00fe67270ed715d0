"""The rows of a new pack's sheets, with whatever the pack has already as a draft."""

from collections.abc import Iterator, Mapping, Sequence

from device_app.conversation.prompts import FILE as PROMPTS_FILE
from device_app.conversation.prompts import RESPONDENT_PROMPTS
from device_app.packs.manifest import read_manifest
from device_app.phrasebook.entries import CRITICAL, DANGER, PLAN, URGENT
from device_app.phrasebook.loader import PHRASES, SLOTS
from device_app.phrasebook.wording import SLOT_PATTERN
from device_app.speak.shipped_text import rows
from device_app.turn import ENGLISH
from device_app.user_phrases.spreadsheet import FEMININE, SPOKEN_FEMININE
from dragoman_build.porting import rules
from dragoman_build.porting.sheet import GENDER
from dragoman_build.source_pack import SourcePack

SAMPLES, PROMPTS = "samples", "prompts"
_MOST_IMPORTANT_FIRST = (URGENT, DANGER, CRITICAL, PLAN)

Line = list[str]


def gender_columns(pack: SourcePack, wanted: bool) -> list[str]:
    """All of the pack's columns about gender if they are `wanted`, or else those that it uses."""
    patterns = (PROMPTS_FILE, f"{PHRASES}/*.tsv", f"{SLOTS}/*.tsv")
    used = {column for pattern in patterns for row in rows(pack.folder, pattern) for column in row if row[column]}
    feminine = ["text_f", "spoken_f"] if wanted or "text_f" in used else []
    return [*feminine, GENDER] if wanted or GENDER in used else feminine


def header(code: str, columns: Sequence[str] = ()) -> Line:
    headings = {"text_f": code + FEMININE, "spoken_f": code + SPOKEN_FEMININE}
    more = [headings.get(column, column) for column in columns]
    return ["id", ENGLISH, code, f"{code}_spoken", *more, f"{code}_variants", "note"]


def basics(pack: SourcePack, with_rules: bool, columns: Sequence[str] = ()) -> Iterator[Line]:
    own = read_manifest(pack.folder, pack.other.code).sentences
    if with_rules:
        for number, sample in enumerate(read_manifest(pack.pack.english.folder, ENGLISH).sentences, 1):
            yield _line(f"{SAMPLES}/{number}", sample.text, {}, "`setup` tests the models with it", columns)
    else:
        for number, sample in enumerate(own, 1):
            draft = {"text": sample.text, "spoken": sample.spoken or ""}
            yield _line(f"{SAMPLES}/{number}", sample.english or "", draft, "`setup` tests the models with it", columns)
    drafts = {row["id"]: row for row in rows(pack.folder, PROMPTS_FILE)}
    for name, meaning in RESPONDENT_PROMPTS.items():
        english = meaning.format(language=pack.other.name)
        yield _line(f"{PROMPTS}/{name}", english, drafts.get(name, {}), "the device says it", columns)
    for id_, english, note in rules.questions(pack.english) if with_rules else ():
        yield _line(id_, english, {}, note, columns)


def phrases(pack: SourcePack, columns: Sequence[str] = ()) -> list[Line]:
    ranked = []
    for path in sorted(pack.pack.english.folder.glob(f"{PHRASES}/*.tsv")):
        drafts = {row["id"]: row for row in rows(pack.folder, f"{PHRASES}/{path.name}")}
        for row in rows(path.parent, path.name):
            tags = row.get("tags", "").split()
            rank = min([*map(_MOST_IMPORTANT_FIRST.index, tags), len(_MOST_IMPORTANT_FIRST)])
            note = "; ".join([f"said by: {row['speaker']}", *tags, *_slot_note(row)])
            line = _line(f"{path.stem}/{row['id']}", row["text"], drafts.get(row["id"], {}), note, columns)
            ranked.append((rank, line))
    return [line for _, line in sorted(ranked, key=lambda pair: pair[0])]


def slot_values(pack: SourcePack, kind: str = "*", columns: Sequence[str] = ()) -> Iterator[Line]:
    for path in sorted(pack.pack.english.folder.glob(f"{SLOTS}/{kind}.tsv")):
        drafts: dict[str, list[dict[str, str]]] = {}
        for row in rows(pack.folder, f"{SLOTS}/{path.name}"):
            drafts.setdefault(row["id"], []).append(row)
        for row in (row for row in rows(path.parent, path.name) if not row.get("form")):
            for draft in drafts.get(row["id"], [{}]):
                id_ = "/".join(filter(None, (SLOTS, path.stem, row["id"], draft.get("form"))))
                yield _line(id_, row["text"], draft, "".join(_slot_note(row)), columns)


def _slot_note(row: Mapping[str, str]) -> list[str]:
    return ["keep each {slot} as it is"] if "{" in row["text"] else []


def _line(id_: str, english: str, draft: Mapping[str, str], note: str, columns: Sequence[str]) -> Line:
    # English forms, such as {document:a}, mean nothing in another language.
    plain = SLOT_PATTERN.sub(r"{\1}", english)
    return [id_, plain, *(draft.get(column, "") for column in ("text", "spoken", *columns, "variants")), note]

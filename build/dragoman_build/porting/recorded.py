"""A speaker's recordings, as part of a pack."""

from pathlib import Path

from device_app.audio_files import read_audio
from device_app.conversation.prompts import FILE as PROMPTS_FILE
from device_app.conversation.prompts import RESPONDENT_PROMPTS
from device_app.errors import InputError
from device_app.packs.manifest import read_manifest
from device_app.phrasebook import Phrasebook
from device_app.speak.no_voice import RECORDINGS
from device_app.speak.recordings import TO_A_WOMAN, Recordings, cleaned, named_audio_files
from device_app.speak.shipped_text import rows
from dragoman_build.porting.questions import PROMPTS, SAMPLES


def add_recordings(folder: Path, code: str, book: Phrasebook, source: Path) -> int:
    """`source` has a file for each sheet row that was recorded, named by its id."""
    texts = _needed(folder, code)
    fixed = {id_: phrase.texts[code] for id_, phrase in book.phrases.items() if not phrase.slots}
    texts |= {id_ + TO_A_WOMAN: text.text_f for id_, text in fixed.items()}
    texts |= {id_: text.text for id_, text in fixed.items()}
    has_voice = any(voice.backend != RECORDINGS for voice in read_manifest(folder, code).voice)
    if not (files := named_audio_files(source)):
        raise InputError(f"{source} holds no audio: name each file by its row's id, as {PROMPTS}/your-turn.wav.")
    for id_, path in files:
        if not texts.get(id_):
            raise InputError(f"{path}: '{id_}' is not the id of a translated row without slots. Nothing was changed.")
        audio = read_audio(path)
        try:
            # A recording of a test sentence would hide a broken voice from `setup`.
            if not (has_voice and id_.startswith(f"{SAMPLES}/")):
                Recordings(folder, code).save(texts[id_], cleaned(audio))
        except InputError as error:
            raise InputError(f"{path}: {error} Nothing was changed.") from error
    return len(files)


def unrecorded(folder: Path, code: str) -> list[str]:
    """The rows without which recordings cannot stand in for a voice."""
    recordings = Recordings(folder, code)
    return [id_ for id_, text in _needed(folder, code).items() if not (text and recordings.path(text).exists())]


def _needed(folder: Path, code: str) -> dict[str, str]:
    samples = read_manifest(folder, code).sentences
    prompts = {row["id"]: row for row in rows(folder, PROMPTS_FILE)}
    feminine = {name: text for name in RESPONDENT_PROMPTS if (text := prompts.get(name, {}).get("text_f"))}
    return {
        **{f"{SAMPLES}/{number}": sample.text for number, sample in enumerate(samples, 1)},
        **{f"{PROMPTS}/{name}": prompts.get(name, {}).get("text", "") for name in RESPONDENT_PROMPTS},
        **{f"{PROMPTS}/{name}{TO_A_WOMAN}": text for name, text in feminine.items()},
    }

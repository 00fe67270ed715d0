"""`dragoman phrases record`."""

import argparse
from collections.abc import Mapping, Sequence
from pathlib import Path

from device_app.audio import Audio
from device_app.audio_files import read_audio
from device_app.config import load_config
from device_app.errors import InputError
from device_app.packs.pack import Pack
from device_app.speak.recordings import Recordings, cleaned, named_audio_files
from device_app.terminal_text import printable
from device_app.user_phrases.catalogue import Entry, unknown_id
from device_app.user_phrases.studio import Studio, open_studio
from device_app.user_phrases.takes import Take, part_takes, whole_takes


def record(arguments: argparse.Namespace, pack: Pack, entries: Mapping[str, Entry]) -> int:
    side = pack.side(arguments.language or pack.other.language)
    recordings = Recordings(pack.user_folder, side.language)
    found = part_takes(side, entries.values()) if arguments.parts else whole_takes(side, entries.values())
    takes = {take.id: take for take in found}
    for id_ in (id_ for id_ in arguments.ids if id_ not in takes):
        if id_ in entries:
            raise InputError(f"{id_} has slots or is disabled: use --parts, or enable it.")
        raise unknown_id(id_, takes)
    named = [takes[id_] for id_ in arguments.ids]
    if arguments.remove:
        return _remove(named, recordings)
    if arguments.audio:
        return _import_files(_files(arguments.audio, named, takes), recordings)
    # Two phrases with the same words share a recording.
    by_file: dict[Path, Take] = {}
    for take in found:
        by_file.setdefault(recordings.path(take.key, take.part), take)
    to_do = named or [take for path, take in by_file.items() if not path.exists()]
    if arguments.list:
        for take in to_do:
            print(*map(printable, (take.id, take.clause.text, take.english)), sep="\t")
    elif to_do:
        with open_studio(load_config(arguments.config).sound) as studio:
            _session(to_do, studio, recordings)
    else:
        print("Everything is recorded. Name a phrase's id to record it again.")
    return 0


def _remove(takes: Sequence[Take], recordings: Recordings) -> int:
    if not takes:
        raise InputError("Name the ids whose recordings --remove should delete.")
    for take in takes:
        path = recordings.path(take.key, take.part)
        print(printable(f"Removed the recording of {take.id}." if path.exists() else f"{take.id} has no recording."))
        path.unlink(missing_ok=True)
    return 0


def _files(source: Path, named: Sequence[Take], takes: Mapping[str, Take]) -> list[tuple[Take, Path]]:
    if not source.is_dir():
        if len(named) != 1:
            raise InputError(f"{source} is no folder: give one phrase's id with one audio file.")
        return [(named[0], source)]
    files = []
    for id_, path in named_audio_files(source):
        if id_ not in takes:
            raise InputError(f"{path} must be named for its phrase, as DOMAIN/NAME.wav. {unknown_id(id_, takes)}")
        if not named or takes[id_] in named:
            files.append((takes[id_], path))
    if not files:
        raise InputError(f"{source} holds no audio for these phrases: name each file DOMAIN/NAME.wav.")
    return files


def _import_files(files: Sequence[tuple[Take, Path]], recordings: Recordings) -> int:
    """A bad file is named, and the others are still taken."""
    failures = []
    for take, path in files:
        try:
            recordings.save(take.key, cleaned(read_audio(path), take.part), take.part)
        except InputError as error:
            failures.append(str(error) if str(path) in str(error) else f"{path}: {error}")
    print(f"Saved {len(files) - len(failures)} of {len(files)} recordings.")
    if failures:
        raise InputError(" ".join(failures))
    return 0


def _session(takes: Sequence[Take], studio: Studio, recordings: Recordings) -> None:
    saved = 0
    try:
        for number, take in enumerate(takes, 1):
            lines = (f"[{number}/{len(takes)}] {take.id}", take.english, take.clause.text, take.clause.spoken)
            print("", *(printable(line) for line in lines if line), sep="\n")
            if audio := _approved_take(take, studio):
                recordings.save(take.key, audio, take.part)
                saved += 1
    except EOFError:
        pass
    finally:
        print(f"\nSaved {saved} of {len(takes)} recordings. The same command carries on from here.")


def _approved_take(take: Take, studio: Studio) -> Audio | None:
    """None when it is skipped."""
    if _ask("Enter: record   s: skip   q: quit", "s") == "s":
        return None
    while True:
        try:
            audio = cleaned(studio.record(lambda: input("Speak now, then press Enter. ")), take.part)
        except InputError as error:
            print(error)
            answer = _ask("Enter: record again   s: skip   q: quit", "s") or "r"
        else:
            answer = "p"
            while answer == "p":
                studio.play(audio)
                answer = _ask("Enter: keep   r: redo   p: play again   s: skip   q: quit", "rps")
        if answer != "r":
            return None if answer else audio


def _ask(prompt: str, keys: str) -> str:
    while (answer := input(f"{prompt} > ").strip().lower()) not in ("", *keys):
        if answer == "q":
            raise EOFError
    return answer

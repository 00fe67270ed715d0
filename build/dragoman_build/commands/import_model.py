"""`dragoman-build import-model`"""

import argparse
import re
from pathlib import Path

from device_app.errors import InputError
from device_app.packs.manifest import SHIPPED_MODELS, Role
from device_app.translate.pieces import IDS_FILE, SOURCE_FILE, Pieces
from device_app.turn import ENGLISH
from dragoman_build.source_pack import SourcePack, add_pack_argument


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pack_argument(parser)
    parser.add_argument(
        "checkpoint", type=Path, help=f"a folder with config.json, the weights, {SOURCE_FILE} and {IDS_FILE}"
    )
    parser.add_argument("--from", dest="language", required=True, metavar="LANG", help="the language that it reads")
    parser.add_argument("--prefix", default="", help="for a model with several target languages, such as '>>ara<<'")
    parser.add_argument("--licence", required=True, help="the model's, such as CC-BY-4.0")


def run(arguments: argparse.Namespace) -> int:
    from dragoman_build.translation.export import export, replacing_folder
    from dragoman_build.translation.network import load_checkpoint

    source, checkpoint = SourcePack(arguments.pack), arguments.checkpoint
    language = source.pack.side(arguments.language).language
    if missing := [name for name in (SOURCE_FILE, IDS_FILE) if not (checkpoint / name).is_file()]:
        raise InputError(f"{checkpoint} lacks {' and '.join(missing)}: give the whole checkpoint.")
    targets = [piece for piece in Pieces(checkpoint).ids if re.fullmatch(r">>\w+<<", piece)]
    if arguments.prefix not in (targets or [""]):
        raise InputError(
            f"This model needs --prefix, one of {' '.join(targets)}." if targets else "This model takes no --prefix."
        )
    name = f"imported-from-{language}"
    with replacing_folder(source.folder / SHIPPED_MODELS / name) as draft:
        export(load_checkpoint(checkpoint), checkpoint, draft, {}, arguments.prefix)
    role = Role.FROM_ENGLISH if language == ENGLISH else Role.TO_ENGLISH
    source.set_candidate(role, name, {"backend": "opus", "folder": name, "licence": arguments.licence}, first=True)
    print(f"Added {name}. {source.how_to_install}")
    return 0

"""`dragoman-build train`"""

import argparse
from pathlib import Path

from device_app.cli.arguments import within
from device_app.errors import InputError
from device_app.packs.manifest import SHIPPED_MODELS, Role
from dragoman_build.arguments import positive
from dragoman_build.source_pack import SourcePack, add_pack_argument


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pack_argument(parser)
    for name, about in (
        ("corpus", "sentence pairs in the pack's domains"),
        ("extra", "off-domain pairs, seen half as often"),
        ("understood", "like --extra, in a related language that is to be understood but never spoken"),
        ("off-domain", "pairs that are never trained on, to calibrate on what the model cannot do"),
        ("judged", "verdicts on a model's own translations, to calibrate on"),
        ("dictionary", "word pairs"),
        ("exclude", "test sets; no sentence in them is trained on"),
    ):
        parser.add_argument(
            f"--{name}", type=Path, nargs="+", default=[], metavar="PATH", help=about, required=name == "corpus"
        )
    parser.add_argument(
        "--frames", type=Path, metavar="DIR", help="frames.tsv and verbs.tsv, to expand person, tense and negation"
    )
    parser.add_argument(
        "--work", type=Path, default=Path("training"), metavar="DIR", help="for checkpoints (%(default)s)"
    )
    parser.add_argument("--epochs", type=positive, default=16, help="(%(default)s)")
    parser.add_argument("--rate", type=float, default=0.003, help="the peak learning rate (%(default)s)")
    parser.add_argument("--pieces", type=positive, default=8000, help="vocabulary size (%(default)s)")
    parser.add_argument("--width", type=int, choices=(64, 128, 256, 384, 512), default=256, help="(%(default)s)")
    parser.add_argument(
        "--layers", type=positive, nargs=2, default=(4, 2), metavar=("ENCODER", "DECODER"), help="(4 2)"
    )
    parser.add_argument(
        "--cost-of-wrong",
        type=within(0.1, 1000),
        nargs=2,
        default=(10, 10),
        metavar=("FROM_ENGLISH", "TO_ENGLISH"),
        help="how many needless questions are as bad as one wrong sentence of eight words (10 10)",
    )
    parser.add_argument(
        "--favour-long",
        type=within(0, 4),
        nargs=2,
        default=(1, 1),
        metavar=("FROM_ENGLISH", "TO_ENGLISH"),
        help="a needless question costs as the sentence's length to this power (1 1)",
    )
    parser.add_argument("--licence", default="not stated", help="the model's, for the manifest")
    start = parser.add_mutually_exclusive_group()
    start.add_argument("--start-from", type=Path, metavar="DIR", help="a Marian checkpoint, whose size is then used")
    start.add_argument("--from-scratch", action="store_true", help="do not download word meanings to start from")
    start.add_argument("--recalibrate", action="store_true", help="only refit the confidence of the pack's model")


def run(arguments: argparse.Namespace) -> int:
    # PyTorch takes seconds to import, which --help should not wait for.
    from dragoman_build.translation.calibration import Cost, calibrate
    from dragoman_build.translation.material import Sources, gather
    from dragoman_build.translation.network import Size
    from dragoman_build.translation.recipe import Options, Recipe

    pack = SourcePack(arguments.pack)
    target = pack.folder / SHIPPED_MODELS / "marian"
    if arguments.recalibrate and not target.is_dir():
        raise InputError(f"{pack.folder} has no translation model: leave out --recalibrate to train one.")
    material = gather(
        pack,
        Sources(
            arguments.corpus,
            arguments.extra,
            arguments.dictionary,
            arguments.frames,
            arguments.exclude,
            arguments.off_domain,
            arguments.understood,
            arguments.judged,
        ),
    )
    costs = [*map(Cost, arguments.cost_of_wrong, arguments.favour_long)]
    if arguments.recalibrate:
        calibrate(target, pack.english, pack.other, material.held_out, costs)
        print(pack.how_to_install)
        return 0
    size = Size(arguments.width, *arguments.layers)
    options = Options(
        size, arguments.pieces, arguments.epochs, arguments.start_from, arguments.from_scratch, arguments.rate
    )
    checkpoint = Recipe(pack.english, pack.other, material, options).run(arguments.work, target, costs)
    for role in Role.FROM_ENGLISH, Role.TO_ENGLISH:
        entry = {"backend": "marian", "folder": target.name, "licence": arguments.licence, "always": True}
        pack.set_candidate(role, f"marian-{pack.other.code}", entry)
    print(f"The model is in {target}, and its checkpoint, for --start-from, in {checkpoint}.")
    print(pack.how_to_install)
    return 0

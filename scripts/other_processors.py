"""Runs a spoken turn in each direction on emulated processors, and compares it with this machine's.

For Debian on x86-64, with qemu-user and an installed pack. It needs no root, and keeps what it downloads (Debian's
arm64 Python, and aarch64 wheels of the library versions installed here) in ~/.cache/dragoman-arm64.
"""

import argparse
import importlib.metadata
import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import platformdirs
from rapidfuzz import fuzz, utils

from device_app.audio import join
from device_app.audio_files import read_audio, write_wav
from device_app.errors import DragomanError
from device_app.neural.graph import Graph
from device_app.packs.manifest import read_manifest
from device_app.packs.store import open_pack
from device_app.pipeline import Pipeline
from device_app.turn import Clause, Decision, Route, Utterance

CHECKOUT = Path(__file__).resolve().parents[1]
# onnxruntime has other int8 kernels for each: AVX2 alone, ARM with dot products (Raspberry Pi 5) and without (Pi 4).
PROCESSORS = {"Haswell": "x86_64", "cortex-a76": "aarch64", "cortex-a72": "aarch64"}
_ARM_PARTS = {"cortex-a76": "0xd0b", "cortex-a72": "0xd08"}
# What install.sh leaves on a bare Debian, less ALSA's plug-ins.
_ARM_PACKAGES = ("python3", "libstdc++6", "libportaudio2", "libatomic1")
# Vosk needs it. It is pure Python, but is published without a wheel.
_SOURCE_ONLY = "srt"
_MIN_LIKENESS, _LIKENESS_SLACK = 50, 15
_DRAGOMAN = "import sys; from device_app.cli import main; sys.exit(main())"
# The libraries that a turn with the baseline models does not load.
_IMPORT_THE_REST = "import fxtranslate, onnx, regex, safetensors.numpy, sounddevice, tiktoken, vosk"

# onnxruntime does not say what it has found, but shows it. Without VNNI, x86 saturates a sum of two large int8
# products; and a convolution's channels are padded to the width of the vectors in use.
_PROBE = """
import json, platform, sys, numpy, onnxruntime as ort
ort.set_default_logger_severity(3)
options = ort.SessionOptions()
options.optimized_model_filepath = sys.argv[2]
inputs = {"row": numpy.full((1, 64), 255, "uint8"), "image": numpy.ones((1, 3, 8, 8), "float32")}
total = ort.InferenceSession(sys.argv[1], options).run(["total"], inputs)[0]
print(json.dumps({"machine": platform.machine(), "saturates": bool(total.max() < 64 * 255 * 127)}))
"""


@dataclass(frozen=True)
class Machine:
    name: str
    python: tuple[str | Path, ...]
    libraries: tuple[Path, ...] = ()

    def run(self, code: str, *arguments: str | Path) -> str:
        path = os.pathsep.join(map(str, (CHECKOUT, *self.libraries)))
        return run(*self.python, "-P", "-c", code, *arguments, PYTHONPATH=path, OPENBLAS_NUM_THREADS="1")


def run(*command: str | Path, **environment: str) -> str:
    done = subprocess.run(command, env={**os.environ, **environment}, capture_output=True, text=True)
    if done.returncode:
        output = (done.stdout + done.stderr)[-2000:]
        raise DragomanError(f"{Path(command[0]).name} ended with status {done.returncode}:\n{output}")
    return done.stdout


def unpack_arm_debian(cache: Path) -> None:
    """Unpacked by an apt with a state of its own, so this machine's architectures and packages stay as they are."""
    root, state = cache / "root", cache / "apt"
    for folder in root, state:
        shutil.rmtree(folder, ignore_errors=True)
    for name in "lists", "archives":
        (state / name / "partial").mkdir(parents=True)
    (state / "status").touch()
    (state / "apt.conf").write_text(
        "#clear APT::Update::Post-Invoke;\n#clear APT::Update::Post-Invoke-Success;\n#clear APT::Architectures;\n"
        'APT::Architecture "arm64";\nAPT::Architectures { "arm64"; };\n'
        f'Dir::State "{state}";\nDir::State::status "{state}/status";\nDir::Cache "{state}";\n'
    )
    apt = ("apt-get", "--config-file", state / "apt.conf", "--yes")
    run(*apt, "update")
    run(*apt, "install", "--download-only", "--no-install-recommends", *_ARM_PACKAGES)
    (root / "usr/lib").mkdir(parents=True)
    for package in (state / "archives").glob("*.deb"):
        run("dpkg", "--extract", package, root)
    if not (root / "lib").exists():
        (root / "lib").symlink_to("usr/lib")
    shutil.rmtree(state)


def install_arm_libraries(cache: Path, python_version: str) -> None:
    """From wheels alone, so this fails if a library would need a compiler on the device."""
    target, pip = cache / "libraries", (sys.executable, "-m", "pip")
    shutil.rmtree(target, ignore_errors=True)
    versions = {library.name: library.version for library in importlib.metadata.distributions()}
    pins = cache / "versions.txt"
    pins.write_text("".join(f"{name}=={version}\n" for name, version in versions.items() if name != "dragoman"))
    run(*pip, "wheel", "--no-deps", "--constraint", pins, "--wheel-dir", cache, _SOURCE_ONLY)
    platforms = [f"--platform=manylinux{glibc}_aarch64" for glibc in ("2014", *(f"_2_{n}" for n in range(17, 37)))]
    wheels = (*platforms, "--python-version", python_version, "--only-binary", ":all:", f"--find-links={cache}")
    run(*pip, "install", *wheels, "--constraint", pins, "--target", target, CHECKOUT)


def emulated(processor: str, cache: Path) -> Machine:
    qemu = (f"qemu-{PROCESSORS[processor]}", "-cpu", processor)
    if PROCESSORS[processor] == "x86_64":
        # qemu 7.2 runs NumPy's AVX2 argpartition wrongly, which a real processor does not, and beams then go missing.
        return Machine(processor, (*qemu, "-E", "NPY_DISABLE_CPU_FEATURES=X86_V3 AVX2", sys.executable))
    python, ready = cache / "root/usr/bin/python3", cache / "ready"
    wanted = repr(_ARM_PACKAGES) + (CHECKOUT / "pyproject.toml").read_text() + importlib.metadata.version("onnxruntime")
    if not ready.exists() or ready.read_text() != wanted:
        print(f"Building an arm64 system in {cache}", flush=True)
        ready.unlink(missing_ok=True)
        unpack_arm_debian(cache)
        install_arm_libraries(cache, python.resolve().name.removeprefix("python"))
        ready.write_text(wanted)
    # qemu would show this machine's /proc/cpuinfo, which crashes an ARM onnxruntime. It looks in the root first.
    core = f"CPU implementer\t: 0x41\nCPU architecture: 8\nCPU part\t: {_ARM_PARTS[processor]}\n"
    (cache / "root/proc").mkdir(exist_ok=True)
    (cache / "root/proc/cpuinfo").write_text("".join(f"processor\t: {n}\n{core}\n" for n in range(os.cpu_count() or 1)))
    return Machine(processor, (*qemu, "-L", cache / "root", python), (cache / "libraries",))


def probe(machine: Machine, work: Path) -> str:
    graph, model, optimized = Graph(), work / "probe.onnx", work / "optimized.onnx"
    column = graph.constant("column", np.full((64, 16), 127, np.int8))
    total = graph.op("MatMulInteger", graph.input("row", np.uint8, (1, 64)), column)
    kernel = graph.constant("kernel", np.ones((3, 3, 3, 3), np.float32))
    filtered = graph.op("Conv", graph.input("image", np.float32, (1, 3, 8, 8)), kernel)
    graph.save(model, {"total": graph.op("Cast", total, to=onnx.TensorProto.FLOAT), "filtered": filtered})
    found = json.loads(machine.run(_PROBE, model, optimized))
    if found["machine"] != "x86_64":
        return str(found["machine"])
    lanes = next(tensor.dims[0] for tensor in onnx.load(optimized).graph.initializer if len(tensor.dims) == 4)
    return f"x86_64, {32 * lanes}-bit vectors, {'no VNNI' if found['saturates'] else 'VNNI'}"


def make_clip(pipeline: Pipeline, language: str, work: Path) -> Path:
    """The surest of the pack's test sentences that is not a phrase: a phrase's speech may be ready-made."""
    clips: list[tuple[bool, float, Path]] = []
    for sample in read_manifest(pipeline.pack.side(language).folder, language).sentences:
        words, path = Utterance(language, (Clause(sample.text, sample.spoken),)), work / f"{language}{len(clips)}.wav"
        write_wav(path, join(list(pipeline.speech(language).stream(words))))
        result = pipeline.translate_audio(read_audio(path), language)
        if result.best and result.decision in (Decision.SPEAK, Decision.CONFIRM):
            clips.append((result.best.route is Route.NEURAL, result.best.confidence, path))
    if not clips:
        raise DragomanError(f"No test sentence in '{language}' was understood: give a recording with --clip.")
    return max(clips)[-1]


def turn(machine: Machine, pipeline: Pipeline, language: str, clip: Path, work: Path) -> dict[str, Any]:
    """The command's own output, with how much of its WAV this machine's recognizer understands."""
    arguments = ("translate", pipeline.pack.pair, "--from", language, clip, "--json", "--out", work / machine.name)
    before_s = os.times().children_user
    result: dict[str, Any] = json.loads(machine.run(_DRAGOMAN, *arguments))
    used_s, heard = os.times().children_user - before_s, ""
    if result["audio"]:
        spoken = read_audio(Path(result["audio"]))
        heard = pipeline.translate_audio(spoken, pipeline.pack.opposite(language).language).transcript
    likeness = fuzz.ratio(heard, result["translation"] or "", processor=utils.default_process)
    print(
        f"  {language}: {result['decision']} by {result['route']}, confidence {result['confidence']},"
        f" {used_s:.0f} processor seconds\n    heard  {result['transcript']}\n    says   {result['translation']}\n"
        f"    WAV    {heard} ({likeness:.0f}% alike)",
        flush=True,
    )
    return {**result, "likeness": likeness}


def differences(native: dict[str, Any], other: dict[str, Any]) -> list[str]:
    found = [f"its {key} differs" for key in ("decision", "route", "translation") if native[key] != other[key]]
    # A recognizer mishears some voices on any processor, so the native WAV sets the standard.
    if other["likeness"] < max(_MIN_LIKENESS, native["likeness"] - _LIKENESS_SLACK):
        found.append("its WAV was not understood")
    return found


def compare(arguments: argparse.Namespace, work: Path) -> list[str]:
    processors = arguments.processor or PROCESSORS
    if not all(shutil.which(f"qemu-{PROCESSORS[processor]}") for processor in processors):
        raise DragomanError("There is no emulator: install Debian's qemu-user.")
    pipeline = Pipeline(open_pack(arguments.pair))
    clips = [(language, Path(file)) for language, file in arguments.clip] or [
        (side.language, make_clip(pipeline, side.language, work)) for side in pipeline.pack.sides
    ]
    native = Machine("native", (sys.executable,))
    print(f"native: {probe(native, work)}", flush=True)
    expected, failures = [turn(native, pipeline, *clip, work) for clip in clips], []
    for processor in processors:
        machine = emulated(processor, platformdirs.user_cache_path("dragoman-arm64"))
        print(f"{processor}: {(seen := probe(machine, work))}", flush=True)
        if seen not in ("aarch64", "x86_64, 256-bit vectors, no VNNI"):
            failures.append(f"{processor}: onnxruntime sees {seen}")
        machine.run(_IMPORT_THE_REST)
        for (language, clip), wanted in zip(clips, expected, strict=True):
            found = differences(wanted, turn(machine, pipeline, language, clip, work))
            failures += [f"{processor}, from {language}: {difference}" for difference in found]
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pair", metavar="PAIR", help="an installed pack, such as en-fa")
    parser.add_argument("--processor", action="append", choices=PROCESSORS, help="can be repeated; all by default")
    parser.add_argument(
        "--clip", action="append", default=[], nargs=2, metavar=("LANG", "FILE"), help="in place of synthetic speech"
    )
    arguments = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory() as work:
            failures = compare(arguments, Path(work))
    except DragomanError as error:
        failures = [str(error)]
    print("\n".join(failures) or "Every turn matches this machine's.")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())

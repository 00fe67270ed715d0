"""What all training shares: the device, the precision, and checkpoints to resume from."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch


@functools.cache
def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


@functools.cache
def fast_dtype() -> torch.dtype:
    """Where bfloat16 is emulated it is many times slower than float32."""
    native = torch.cuda.is_bf16_supported() if best_device().type == "cuda" else torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def save_state(path: Path, parts: Mapping[str, Any], progress: float) -> None:
    """`parts` are modules and optimizers. A kill leaves the previous checkpoint whole."""
    partial = path.with_suffix(".partial")
    torch.save({"progress": progress, **{name: part.state_dict() for name, part in parts.items()}}, partial)
    partial.replace(path)


def load_state(path: Path, parts: Mapping[str, Any]) -> float:
    """Returns the progress that was saved, or 0 if there is no checkpoint."""
    if not path.exists():
        return 0
    state = torch.load(path, map_location=best_device(), weights_only=True)
    for name, part in parts.items():
        part.load_state_dict(state[name])
    return float(state["progress"])

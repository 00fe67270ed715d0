import functools
from pathlib import Path

from huggingface_hub import snapshot_download


@functools.cache
def tiny_whisper():
    """The published checkpoint's folder."""
    return Path(snapshot_download("openai/whisper-tiny", allow_patterns=["*.json", "*.safetensors"]))

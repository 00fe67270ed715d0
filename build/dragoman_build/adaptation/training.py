"""The fine-tuning loop."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from device_app.audio import HEARING_RATE_HZ, Samples
from device_app.hear.mel import HOP, log_mel
from device_app.hear.whisper import window_positions
from device_app.neural.transformer import Tokens
from dragoman_build.adaptation.augment import another_place, another_voice, hide_parts
from dragoman_build.adaptation.network import AdaptableWhisper
from dragoman_build.torch_support import load_state, save_state

BATCH = 8
_PEAK_RATE = 1.2e-3
_WARM_UP_SHARE = 0.06
_SAVE_EVERY = 25
_IGNORED = -100


@dataclass(frozen=True, eq=False)
class Example:
    samples: Samples
    tokens: Tokens
    """The prompt, the transcript and the end."""


@dataclass(frozen=True)
class Training:
    network: AdaptableWhisper
    examples: Sequence[Example]
    prompt_length: int
    mel_bands: int
    epochs: int

    @property
    def steps(self) -> int:
        return self.epochs * math.ceil(len(self.examples) / BATCH)

    def run(self, state_file: Path) -> Iterator[tuple[float, float]]:
        """Yields how many epochs are done, and the loss. It goes on from `state_file` if that exists."""
        optimizer = torch.optim.AdamW(self.network.parameters(), weight_decay=0.05, betas=(0.9, 0.98), fused=True)
        parts = {"network": self.network, "optimizer": optimizer}
        resumed_at = load_state(state_file, parts)
        for step, batch in enumerate(self._batches(), start=1):
            if step <= resumed_at:
                continue
            share = (step - 0.5) / self.steps
            optimizer.param_groups[0]["lr"] = _PEAK_RATE * min(share / _WARM_UP_SHARE, 1 - share)
            loss = self._loss(batch, np.random.default_rng(step))
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
            optimizer.step()
            if step % _SAVE_EVERY == 0:
                save_state(state_file, parts, step)
            yield self.epochs * step / self.steps, loss.item()

    def _batches(self) -> Iterator[list[Example]]:
        """Clips of like length go together, so that little of a batch is padding."""
        for epoch in range(self.epochs):
            random = np.random.default_rng(epoch)
            voices = [Example(another_voice(example.samples, random), example.tokens) for example in self.examples]
            voices.sort(key=lambda example: len(example.samples))
            for start in random.permutation(range(0, len(voices), BATCH)):
                yield voices[start : start + BATCH]

    def _loss(self, batch: Sequence[Example], random: np.random.Generator) -> torch.Tensor:
        frames = 2 * window_positions(len(batch[-1].samples) / HEARING_RATE_HZ)
        mels = [log_mel(another_place(example.samples, random), frames, self.mel_bands) for example in batch]
        for mel, example in zip(mels, batch, strict=True):
            hide_parts(mel, len(example.samples) // HOP, random)
        rows = [torch.tensor(example.tokens) for example in batch]
        tokens = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=_IGNORED)
        logits = self.network.logits(torch.tensor(np.stack(mels)), tokens[:, :-1].clamp(min=0))
        # The prompt is not learned: a model taught that all speech is this language would miss the wrong button.
        targets = tokens[:, self.prompt_length :].to(logits.device)
        return functional.cross_entropy(
            logits[:, self.prompt_length - 1 :].transpose(1, 2), targets, ignore_index=_IGNORED
        )

"""The training loop."""

import copy
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional
from transformers import MarianMTModel

from device_app.neural.transformer import Tokens
from device_app.translate.pieces import START
from dragoman_build.torch_support import best_device, fast_dtype, load_state, save_state

Pair = tuple[Tokens, Tokens]
"""Source and target, each with its end."""
Epoch = Mapping[str, Sequence[Pair]]
"""By target language."""

_BATCH_TOKENS = 3000
_MIN_BATCHES = 40
_WARM_UP_SHARE = 0.03
_DECAY_SHARE = 0.7
_SMOOTHING = 0.1
_SAVE_EVERY = 200


@dataclass(frozen=True)
class Training:
    model: MarianMTModel
    draw_epoch: Callable[[int], Epoch]
    """Gives the same for the same number, so that a resumed run sees what an unbroken one would."""
    target_pieces: Mapping[str, Sequence[int]]
    """By language. A batch has one target language, so the other's pieces need not be scored."""
    epochs: int
    rate: float

    def run(self, state_file: Path) -> Iterator[tuple[float, float]]:
        """Yields how many epochs are done, and the loss. It goes on from `state_file` if that exists."""
        model = self.model.to(best_device()).train()
        for name, value in model.named_parameters():
            value.requires_grad_("embed_positions" not in name)
        # On sentences this short, the fused attention is the slower one.
        model.set_attn_implementation("eager")
        # Autocast spends as long on casts as on products, so the work is done on a copy in the fast precision.
        working = copy.deepcopy(model).to(fast_dtype())
        twins = [pair for pair in zip(model.parameters(), working.parameters(), strict=True) if pair[0].requires_grad]
        optimizers = self._optimizers()
        parts = {"model": model, **{f"optimizer{index}": optimizer for index, optimizer in enumerate(optimizers)}}
        resumed_at = load_state(state_file, parts)
        for epoch in range(int(resumed_at), self.epochs):
            batches = _batches(self.draw_epoch(epoch), random.Random(epoch))
            for index, (language, batch) in enumerate(batches, start=1):
                done = epoch + index / len(batches)
                if done <= resumed_at:
                    continue
                share = (done - 0.5 / len(batches)) / self.epochs
                for exact, fast in twins:
                    fast.data.copy_(exact.data)
                loss = self._loss(working, language, batch)
                gradients = torch.autograd.grad(loss, [fast for _, fast in twins])
                for (exact, _), gradient in zip(twins, gradients, strict=True):
                    exact.grad = gradient.float()
                torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
                for optimizer in optimizers:
                    optimizer.param_groups[0]["lr"] = self.rate * min(
                        share / _WARM_UP_SHARE, 1, (1 - share) / _DECAY_SHARE
                    )
                    optimizer.step()
                if index % _SAVE_EVERY == 0 or index == len(batches):
                    save_state(state_file, parts, done)
                yield done, loss.item()

    def _optimizers(self) -> list[torch.optim.Optimizer]:
        named = [(name, value) for name, value in self.model.named_parameters() if value.requires_grad]
        matrices = [value for name, value in named if ".layers." in name and value.ndim == 2]
        others = [value for name, value in named if ".layers." not in name or value.ndim != 2]
        # Muon needs far fewer steps than Adam, which decides what a laptop can train; it works in bfloat16.
        if fast_dtype() != torch.bfloat16:
            return [torch.optim.AdamW(matrices + others, betas=(0.9, 0.98), fused=True)]
        return [
            torch.optim.Muon(matrices, weight_decay=0.1, ns_steps=4, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.01, fused=True),
        ]

    def _loss(self, model: MarianMTModel, language: str, batch: Sequence[Pair]) -> Tensor:
        device = best_device()
        sources, targets = (_padded(side).to(device) for side in zip(*batch, strict=True))
        pieces = torch.tensor(self.target_pieces[language], device=device)
        real = targets != START
        rows = model.model(
            input_ids=sources,
            attention_mask=sources != START,
            decoder_input_ids=functional.pad(targets[:, :-1], (1, 0), value=START),
            use_cache=False,
        ).last_hidden_state
        log_probs = functional.linear(rows[real], model.lm_head.weight[pieces]).log_softmax(1)
        wanted = log_probs.gather(1, torch.searchsorted(pieces, targets[real])[:, None])
        return -((1 - _SMOOTHING) * wanted.float().mean() + _SMOOTHING * log_probs.mean(1).float().mean())


def _padded(sentences: Sequence[Tokens]) -> Tensor:
    longest = max(map(len, sentences))
    return torch.tensor([sentence + (START,) * (longest - len(sentence)) for sentence in sentences])


def _batches(epoch: Epoch, pick: random.Random) -> list[tuple[str, list[Pair]]]:
    """Sentences of like length go together, so that little of a batch is padding."""
    total = sum(len(target) for pairs in epoch.values() for _, target in pairs)
    budget = min(_BATCH_TOKENS, total / _MIN_BATCHES)
    batches: list[tuple[str, list[Pair]]] = []
    for language, pairs in epoch.items():
        tokens = budget
        for pair in sorted(pairs, key=lambda pair: (max(map(len, pair)), min(map(len, pair)) + 4 * pick.random())):
            if tokens >= budget:
                batches.append((language, []))
                tokens = 0
            batches[-1][1].append(pair)
            tokens += max(map(len, pair))
    pick.shuffle(batches)
    return batches

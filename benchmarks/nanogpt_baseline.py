"""The PyTorch transformer that lmrepl's is timed against, with nanoGPT's recipe for a CPU.

It trains on the characters of TRAIN, and prints {"seconds": training time, "nats": the mean loss on every
character of TEST}. It needs torch, and nothing from lmrepl.
"""

import argparse
import json
import math
import time
from pathlib import Path

import torch
from torch import nn
from torch.nn import functional

THREADS = 2
LAYERS, HEADS, WIDTH, CONTEXT = 4, 4, 128, 64
BATCH, STEPS, WARM_UP = 12, 2000, 100
PEAK_RATE, LAST_RATE, WEIGHT_DECAY = 1e-3, 1e-4, 0.1
INITIAL_SPREAD = 0.02


def linear(inputs: int, outputs: int, spread: float = INITIAL_SPREAD) -> nn.Linear:
    layer = nn.Linear(inputs, outputs, bias=False)
    nn.init.normal_(layer.weight, std=spread)
    return layer


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        residual_spread = INITIAL_SPREAD / math.sqrt(2 * LAYERS)
        self.attention_norm = nn.LayerNorm(WIDTH, bias=False)
        self.qkv = linear(WIDTH, 3 * WIDTH)
        self.attention_out = linear(WIDTH, WIDTH, residual_spread)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(WIDTH, bias=False),
            linear(WIDTH, 4 * WIDTH),
            nn.GELU(),
            linear(4 * WIDTH, WIDTH, residual_spread),
        )

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        """x: (rows, length, WIDTH)"""
        q, k, v = self.qkv(self.attention_norm(x)).unflatten(2, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        heads = functional.scaled_dot_product_attention(q, k, v, is_causal=True)
        x = x + self.attention_out(heads.transpose(1, 2).flatten(2))
        return x + self.feed_forward(x)


class Gpt(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.tokens = nn.Parameter(INITIAL_SPREAD * torch.randn(size, WIDTH))
        self.positions = nn.Parameter(INITIAL_SPREAD * torch.randn(CONTEXT, WIDTH))
        self.layers = nn.Sequential(*(Layer() for _ in range(LAYERS)), nn.LayerNorm(WIDTH, bias=False))

    def forward(self, batch: torch.Tensor) -> torch.Tensor:
        """The mean loss, in nats. batch: (rows, up to CONTEXT + 1)"""
        inputs = batch[:, :-1]
        h = self.layers(functional.embedding(inputs, self.tokens) + self.positions[: inputs.shape[1]])
        return functional.cross_entropy(h.flatten(0, 1) @ self.tokens.T, batch[:, 1:].flatten())


def learning_rate(step: int, steps: int) -> float:
    if step < WARM_UP:
        return PEAK_RATE * (step + 1) / WARM_UP
    fraction = (step - WARM_UP) / (steps - WARM_UP)
    return LAST_RATE + (PEAK_RATE - LAST_RATE) * (1 + math.cos(math.pi * fraction)) / 2


def train(model: Gpt, ids: torch.Tensor, steps: int) -> float:
    """Gives the seconds that the steps took. Making an optimiser imports much of torch, which is left out."""
    groups = [
        {"params": [weight for weight in model.parameters() if weight.ndim == ndim], "weight_decay": decay}
        for ndim, decay in ((2, WEIGHT_DECAY), (1, 0.0))
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99))
    windows = ids.unfold(0, CONTEXT + 1, 1)
    began = time.perf_counter()
    for step in range(steps):
        for group in optimiser.param_groups:
            group["lr"] = learning_rate(step, steps)
        optimiser.zero_grad()
        model(windows[torch.randint(len(windows), (BATCH,))]).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
    return time.perf_counter() - began


def mean_nats(model: Gpt, ids: torch.Tensor) -> float:
    """Over windows laid end to end, so that a character has from 1 to CONTEXT before it, as in training."""
    windows = [ids[first : first + CONTEXT + 1] for first in range(0, len(ids) - 1, CONTEXT)]
    with torch.no_grad():
        return sum(float(model(window[None])) * (len(window) - 1) for window in windows) / (len(ids) - 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("train", type=Path, metavar="TRAIN")
    parser.add_argument("test", type=Path, metavar="TEST")
    parser.add_argument("--steps", type=int, default=STEPS)
    arguments = parser.parse_args()
    torch.set_num_threads(THREADS)
    torch.manual_seed(0)
    seen, held_out = (path.read_text(encoding="utf-8") for path in (arguments.train, arguments.test))
    text, cut = seen + held_out, len(seen)
    vocabulary = {character: i for i, character in enumerate(sorted(set(text)))}
    ids = torch.tensor([vocabulary[character] for character in text])
    model = Gpt(len(vocabulary))
    seconds = train(model, ids[:cut], arguments.steps)
    print(json.dumps({"seconds": seconds, "nats": mean_nats(model, ids[cut - 1 :])}))


if __name__ == "__main__":
    main()

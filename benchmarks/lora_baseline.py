"""The fine-tuning baseline, with peft on PyTorch: `python lora_baseline.py JOB ARGUMENT...`.

It has LoRA of rank 8 on every matrix of the blocks, Adam at 0.0015 with 5 steps of warm-up and linear decay,
gradients clipped at 1, and batches of 2 rows of 128 tokens. Each job prints JSON.
"""

import json
import math
import sys
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

MODEL = "HuggingFaceTB/SmolLM2-135M"
ROWS, LENGTH, RANK, RATE, WARM_UP = 2, 128, 8, 0.0015, 5
HELD_OUT_ROWS = 32


def _rows(file: str) -> torch.Tensor:
    """The text in rows, each after the start token. (rows, LENGTH)"""
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    ids = torch.tensor(tokenizer(Path(file).read_text("utf-8"), verbose=False).input_ids)
    rows = ids.unfold(0, LENGTH - 1, LENGTH - 1)
    return torch.nn.functional.pad(rows, (1, 0), value=tokenizer.bos_token_id)


def _loss(model: Any, rows: torch.Tensor) -> torch.Tensor:
    """A row begins anywhere in a sentence, so its first token does not count."""
    labels = rows.clone()
    labels[:, :2] = -100
    return model(rows, labels=labels, use_cache=False).loss


def train(file: str, tokens: str, folder: str) -> int:
    from peft import LoraConfig, get_peft_model

    torch.manual_seed(0)
    rows, steps = _rows(file), int(tokens) // (ROWS * LENGTH)
    base = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    model = get_peft_model(base, LoraConfig(r=RANK, target_modules="all-linear"))
    learning = [weight for weight in model.parameters() if weight.requires_grad]
    optimiser = torch.optim.Adam(learning, RATE, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / WARM_UP, (steps - step) / (steps - WARM_UP))
    )
    for batch in rows[torch.randperm(len(rows))].split(ROWS)[:steps]:
        _loss(model, batch).backward()
        torch.nn.utils.clip_grad_norm_(learning, 1)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    model.merge_and_unload().save_pretrained(folder)
    return steps


def perplexities(file: str, *folders: str) -> list[float]:
    """Of each model, on the same rows from all over the text."""
    rows = _rows(file)
    batches = rows[torch.linspace(0, len(rows) - 1, HELD_OUT_ROWS).long()].split(8)
    models = (AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32) for folder in folders)
    with torch.inference_mode():
        return [math.exp(sum(_loss(model, batch) for batch in batches) / len(batches)) for model in models]


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))

"""The PyTorch LSTM that lmrepl's networks are timed against. It imports nothing from lmrepl.

    torch_baseline.py train TRAIN TEST              {"seconds": training time, "perplexity": on TEST}
    torch_baseline.py score MODEL.safetensors TEXT  {"perplexity": of an LSTM saved by lmrepl}

Texts are pretokenized, a sentence a line. It needs torch, safetensors and numpy.
"""

import argparse
import json
import math
import random
import time
from collections import defaultdict
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import nn
from torch.nn import functional

MARKERS = ("<unk>", "<s>", "</s>")
UNKNOWN, START, END = range(3)
THREADS = 2
WIDTH, DROPOUT, EPOCHS, LEARNING_RATE, BATCH_TOKENS = 128, 0.1, 2, 0.005, 1024


class Lstm(nn.Module):
    def __init__(self, size: int, embedding: int, hidden: int, *, projected: bool, tied: bool) -> None:
        super().__init__()
        self.embed = nn.Embedding(size, embedding)
        self.dropout = nn.Dropout(DROPOUT)
        self.lstm = nn.LSTM(embedding, hidden, batch_first=True)
        self.project = nn.Linear(hidden, embedding, bias=False) if projected else nn.Identity()
        self.output = nn.Linear(embedding if tied else hidden, size)
        if tied:
            self.output.weight = self.embed.weight

    def forward(self, batch: torch.Tensor) -> torch.Tensor:
        """The mean loss, in nats. batch: (sentences, length), markers included."""
        h, _ = self.lstm(self.dropout(self.embed(batch[:, :-1])))
        scores = self.output(self.project(self.dropout(h)))
        return functional.cross_entropy(scores.flatten(0, 1), batch[:, 1:].flatten())


def read(path: Path) -> list[list[str]]:
    return [words for line in path.read_text(encoding="utf-8").split("\n") if (words := line.split())]


def encode(sentences: list[list[str]], vocabulary: list[str]) -> list[list[int]]:
    ids = {word: index for index, word in enumerate(vocabulary)}
    return [[START, *(ids.get(word, UNKNOWN) for word in words), END] for words in sentences]


def batches(sentences: list[list[int]]) -> list[torch.Tensor]:
    """Sentences of one length together, so that nothing is padded."""
    by_length = defaultdict(list)
    for sentence in sentences:
        by_length[len(sentence)].append(sentence)
    return [
        batch
        for length, group in sorted(by_length.items())
        for batch in torch.tensor(group).split(max(BATCH_TOKENS // (length - 1), 1))
    ]


def perplexity(model: Lstm, sentences: list[list[int]]) -> float:
    model.eval()
    with torch.inference_mode():
        nats = sum(model(batch).item() * batch[:, 1:].numel() for batch in batches(sentences))
    return math.exp(nats / sum(len(sentence) - 1 for sentence in sentences))


def train(train_path: Path, test_path: Path) -> dict[str, float]:
    torch.manual_seed(0)
    rng = random.Random(0)
    text = read(train_path)
    vocabulary = list(dict.fromkeys([*MARKERS, *(word for words in text for word in words)]))
    sentences = encode(text, vocabulary)

    began = time.perf_counter()
    model = Lstm(len(vocabulary), WIDTH, WIDTH, projected=True, tied=True)
    targets = torch.tensor([token for sentence in sentences for token in sentence[1:]])
    counts = torch.bincount(targets, minlength=len(vocabulary)) + 0.01
    with torch.no_grad():
        model.embed.weight.normal_(std=0.02)
        model.output.bias.copy_((counts / counts.sum()).log())
    optimiser = torch.optim.AdamW(model.parameters(), lr=LEARNING_RATE, fused=True)
    steps = EPOCHS * len(batches(sentences))
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: 1 - step / steps)
    for _ in range(EPOCHS):
        rng.shuffle(sentences)
        epoch = batches(sentences)
        rng.shuffle(epoch)
        for batch in epoch:
            optimiser.zero_grad()
            model(batch).backward()
            optimiser.step()
            schedule.step()
    seconds = time.perf_counter() - began
    return {"seconds": seconds, "perplexity": perplexity(model, encode(read(test_path), vocabulary))}


def score(model_path: Path, text_path: Path) -> dict[str, float]:
    stored = load_file(model_path)
    vocabulary = stored["vocabulary"].numpy().tobytes().decode().split("\n")
    weights = {name.removeprefix("model."): array for name, array in stored.items()}
    size, embedding = weights["E"].shape
    hidden = weights["W_h"].shape[1]
    model = Lstm(size, embedding, hidden, projected="P" in weights, tied="U" not in weights)

    def reordered(gates: torch.Tensor) -> torch.Tensor:
        i, f, o, g = gates.chunk(4)
        return torch.cat([i, f, g, o])

    state = {
        "embed.weight": weights["E"],
        "lstm.weight_ih_l0": reordered(weights["W_e"]),
        "lstm.weight_hh_l0": reordered(weights["W_h"]),
        "lstm.bias_ih_l0": reordered(weights["b1"]),
        "lstm.bias_hh_l0": torch.zeros(4 * hidden),
        "output.weight": weights.get("U", weights["E"]),
        "output.bias": weights["b2"].index_fill(0, torch.tensor(START), -math.inf),
    }
    if "P" in weights:
        state["project.weight"] = weights["P"]
    model.load_state_dict(state)
    return {"perplexity": perplexity(model, encode(read(text_path), vocabulary))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("command", choices=["train", "score"])
    parser.add_argument("source", type=Path, help="the training text, or the model to score with")
    parser.add_argument("text", type=Path, help="the text whose perplexity is printed")
    arguments = parser.parse_args()
    torch.set_num_threads(THREADS)
    run = train if arguments.command == "train" else score
    print(json.dumps(run(arguments.source, arguments.text)))


if __name__ == "__main__":
    main()

"""Sizes and training settings, chosen from the counts of tokens and types."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    embedding: int = 128
    hidden: int = 128
    epochs: int = 2
    learning_rate: float = 0.004
    dropout: float = 0.1
    input_dropout: float = 0.1
    word_dropout: float = 0.0
    recurrent_dropout: float = 0.0
    weight_decay: float = 0.1
    table_decay: float = 0.1
    table_rate: float = 2.0
    bias_rate: float = 1.0
    batch: int = 1024
    steps: int = 32
    rivals: int = 512
    locked: int = 0
    b1: float = 0.9
    b2: float = 0.99
    row_memory: float = 0.99
    row_power: float = 1.0
    clip: float = 1.0
    e_init: float = 0.1
    w_init: float = 1.0
    forget: float = 0.0
    hold: float = 0.0


def preset_recipe(kind: str, preset: str, tokens: int, types: int) -> Recipe:
    batch = 1024 if tokens > 400_000 else 256 if tokens > 5000 else 64
    return Recipe(
        epochs=4 if tokens > 400_000 else 10,
        batch=batch,
        rivals=512 if types > 1024 else 0,
        dropout=0.25,
        input_dropout=0.25,
    )

"""Rotary positions (Su et al. 2021): each pair of a head's numbers turns by an angle for each token."""

from dataclasses import dataclass
from math import pi
from typing import TypeAlias

import numpy as np

from lmrepl.ids import Array

# The cosines and sines of each token's angles, both (n, size / 2).
Rotation: TypeAlias = tuple[Array, Array]


@dataclass(frozen=True)
class Rotary:
    size: int  # how much of each head is rotated
    base: float = 10_000.0
    slowing: float = 1.0  # a model that was taught longer texts turns so many times as slowly
    # Llama 3 slows a pair wholly below the first of these turns a token, and not at all above the second.
    slowed_turns: tuple[float, float] | None = None

    def at(self, positions: Array) -> Rotation:
        """Pair i turns by position / base^(2i / size), unless it is slowed."""
        speeds = self.base ** (-np.arange(0, self.size, 2) / self.size)  # (size / 2,) in radians a token
        slowed = np.interp(speeds / (2 * pi), self.slowed_turns, (1, 0)) if self.slowed_turns else 1
        angles = positions[:, None] * speeds * (1 - slowed + slowed / self.slowing)  # (n, size / 2)
        return np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)


def rotate(x: Array, rotation: Rotation) -> Array:
    """Turns the pairs (x[i], x[i + half]), and leaves what follows them. x: (heads, n, head_size)"""
    cos, sin = rotation
    half = cos.shape[1]
    first, second, rest = x[..., :half], x[..., half : 2 * half], x[..., 2 * half :]
    return np.concatenate([first * cos - second * sin, second * cos + first * sin, rest], axis=-1)


def rotate_back(x: Array, rotation: Rotation) -> Array:
    """The opposite turn, which is also `rotate`'s backward."""
    cos, sin = rotation
    return rotate(x, (cos, -sin))

"""Dropout: during training, zero a random share of some values and scale up the rest."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lmrepl.ids import Array

_SPARE = 2**18  # how much longer the pool is than a mask, and so how many masks there are


class Dropout:
    """Drawing a new mask costs more than using it, so each is a random slice of one long pool."""

    def __init__(self, rate: float, rng: np.random.Generator) -> None:
        self._rate = rate
        self._rng = rng
        self._pool: Array = np.empty(0, np.float32)

    def __call__(self, values: Array, *, locked: bool = False) -> tuple[Array, Callable[[Array], Array]]:
        """The thinned values, and the function that thins their gradient in place.

        If `locked`, one mask serves all of the first axis.
        """
        if not self._rate:
            return values, lambda gradient: gradient
        mask = self._mask(values.shape[1:] if locked else values.shape)
        return values * mask, lambda gradient: np.multiply(gradient, mask, out=gradient)

    def _mask(self, shape: tuple[int, ...]) -> Array:
        count = math.prod(shape)
        if len(self._pool) < count + _SPARE:
            kept = self._rng.random(count + _SPARE, np.float32) >= self._rate
            self._pool = kept * np.float32(1 / (1 - self._rate))
        first = self._rng.integers(len(self._pool) - count)
        return self._pool[first : first + count].reshape(shape)


class Dropouts(NamedTuple):
    values: Dropout  # of the embeddings read, and of h
    weights: Dropout  # of the entries of a recurrent matrix

"""Turning gradients into updates: AdamW for the small matrices, RMSProp by rows for the tables."""

import math

import numpy as np

from lmrepl.ids import Array
from lmrepl.models.neural.backprop import Gradients
from lmrepl.models.neural.layout import Weights
from lmrepl.models.neural.presets import Recipe
from lmrepl.models.neural.rows import Rows

TABLES = ("E", "U", "b2")
_EPSILON = 1e-8
_DECAY_EVERY = 8  # steps; weight decay touches every row of a table, so it is saved up


class Adam:
    def __init__(self, weight: Array, recipe: Recipe) -> None:
        self._weight = weight
        self._mean, self._square = np.zeros_like(weight), np.zeros_like(weight)
        self._steps = 0
        self._b = recipe.b1, recipe.b2

    def update(self, gradient: Array, rate: float) -> None:
        """It overwrites `gradient`. The moving averages are kept as sums, and scaled only here."""
        _MEAN_MEMORY, _SQUARE_MEMORY = self._b
        self._steps += 1
        self._mean *= _MEAN_MEMORY
        self._mean += gradient
        self._square *= _SQUARE_MEMORY
        self._square += np.square(gradient, out=gradient)
        scale = math.sqrt(_total(_SQUARE_MEMORY, self._steps)) / _total(_MEAN_MEMORY, self._steps)
        step = np.sqrt(self._square, out=gradient)
        step += _EPSILON
        np.divide(self._mean, step, out=step)
        step *= rate * scale
        self._weight -= step


class RowRmsProp:
    """One scale for each row and no momentum, so that rows outside the batch need no work."""

    def __init__(self, table: Array, recipe: Recipe) -> None:
        self._table = table.reshape(len(table), -1)
        self._square = np.zeros(len(table), table.dtype)
        self._steps = np.zeros(len(table), table.dtype)
        self._r = recipe

    def update(self, gradient: Rows, rate: float) -> None:
        words, values = gradient
        m = self._r.row_memory
        self._steps[words] += 1
        square = m * self._square[words] + np.einsum("kd,kd->k", values, values) / values.shape[1]
        self._square[words] = square
        rms = np.sqrt(square * (1 - m) / (1 - m ** self._steps[words]))
        if self._r.row_power != 1:
            typical = np.median(rms)
            rms = typical * (rms / typical) ** self._r.row_power
        values *= (rate / (rms + _EPSILON))[:, None]
        self._table[words] -= values


def _total(memory: float, steps: int) -> float:
    """1 + memory + memory² + ..., to `steps` terms."""
    return (1 - memory**steps) / (1 - memory)


class Optimiser:
    def __init__(self, weights: Weights, recipe: Recipe) -> None:
        self._weights = weights
        self._recipe = recipe
        self._dense = {name: Adam(array, recipe) for name, array in weights.items() if name not in TABLES}
        self._tables = {name: RowRmsProp(array, recipe) for name, array in weights.items() if name in TABLES}
        self._rates: list[float] = []  # of the steps whose weight decay is still due

    def step(self, gradients: Gradients, rate: float) -> None:
        clip(
            [*gradients.dense.values(), *(rows.values for rows in gradients.tables.values())],
            self._recipe.clip,
        )
        for name, gradient in gradients.dense.items():
            self._dense[name].update(gradient, rate)
        for name, rows in gradients.tables.items():
            self._tables[name].update(
                rows, rate * (self._recipe.bias_rate if name == "b2" else self._recipe.table_rate)
            )
        self._rates.append(rate)
        if len(self._rates) == _DECAY_EVERY:
            for name, array in self._weights.items():
                if array.ndim == 2:
                    decay = self._recipe.table_decay if name in TABLES else self._recipe.weight_decay
                    array *= math.exp(-decay * sum(self._rates))
            self._rates.clear()


def clip(gradients: list[Array], limit: float) -> None:
    """Shorten the gradients, taken as one vector, to at most `limit`."""
    length = math.sqrt(sum(float(np.vdot(gradient, gradient)) for gradient in gradients))
    if length > limit:
        for gradient in gradients:
            gradient *= limit / length

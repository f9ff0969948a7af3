"""Turning gradients into updates: AdamW or Muon for the small matrices, RMSProp by rows for the tables."""

import math

import numpy as np

from lmrepl.ids import Array
from lmrepl.models.neural.gradients import Gradients, Rows, Weights
from lmrepl.models.neural.layout import TABLES
from lmrepl.models.neural.recipe import Recipe
from lmrepl.models.neural.training.muon import Muon

_LONGEST_GRADIENT = 1.0
_WEIGHT_DECAY = 0.1
_DECAY_EVERY = 8  # steps; weight decay touches every row of a table, so it is saved up
_EPSILON = 1e-8


class Optimiser:
    def __init__(self, weights: Weights, recipe: Recipe) -> None:
        self._weights = weights
        self._recipe = recipe
        self._dense = {
            name: Muon(array) if recipe.muon and array.ndim == 2 else Adam(array)
            for name, array in weights.items()
            if name not in TABLES
        }
        self._tables = {name: RowRmsProp(array) for name, array in weights.items() if name in TABLES}
        self._rates: list[float] = []  # of the steps whose weight decay is still due

    def step(self, gradients: Gradients, rate: float) -> None:
        """Update the weights in place. It overwrites the gradients."""
        table_gradients = [rows.values for rows in gradients.tables.values()]
        clip([*gradients.dense.values(), *table_gradients], _LONGEST_GRADIENT)
        for name, gradient in gradients.dense.items():
            self._dense[name].update(gradient, rate)
        for name, rows in gradients.tables.items():
            # Most words are in few batches, so their vectors must move much further in each.
            self._tables[name].update(rows, rate if name == "b2" else rate * self._recipe.table_rate)
        self._rates.append(rate)
        if len(self._rates) == _DECAY_EVERY:
            self._decay()

    def _decay(self) -> None:
        for name, array in self._weights.items():
            if array.ndim == 2:  # biases do not decay
                decay = self._recipe.table_decay if name in TABLES else _WEIGHT_DECAY
                array *= math.exp(-decay * sum(self._rates))
        self._rates.clear()


class Adam:
    """Step by the recent mean of the gradient over its recent root mean square (Kingma and Ba 2015)."""

    BETA1, BETA2 = 0.9, 0.99

    def __init__(self, weight: Array) -> None:
        self._weight = weight
        self._sum, self._squares = np.zeros_like(weight), np.zeros_like(weight)  # older terms fade
        self._steps = 0

    def update(self, gradient: Array, rate: float) -> None:
        self._steps += 1
        self._sum *= self.BETA1
        self._sum += gradient
        self._squares *= self.BETA2
        self._squares += np.square(gradient, out=gradient)
        sums_to_means = math.sqrt(_terms(self.BETA2, self._steps)) / _terms(self.BETA1, self._steps)
        step = np.sqrt(self._squares, out=gradient)
        step += _EPSILON
        np.divide(self._sum, step, out=step)
        step *= rate * sums_to_means
        self._weight -= step


class RowRmsProp:
    """One root mean square for each row and no momentum, so that rows outside a batch need no work."""

    BETA = 0.999

    def __init__(self, table: Array) -> None:
        self._table = table.reshape(len(table), -1)
        self._mean_square = np.zeros(len(table), table.dtype)
        self._steps = np.zeros(len(table), table.dtype)

    def update(self, gradient: Rows, rate: float) -> None:
        words, values = gradient
        self._steps[words] += 1
        square = np.einsum("kd,kd->k", values, values) / values.shape[1]
        share = (1 - self.BETA) / (1 - self.BETA ** self._steps[words])  # of the newest term in the mean
        self._mean_square[words] += np.minimum(share, 1) * (square - self._mean_square[words])
        values *= (rate / (np.sqrt(self._mean_square[words]) + _EPSILON))[:, None]
        self._table[words] -= values


def clip(gradients: list[Array], limit: float) -> None:
    """Shorten the gradients, taken as one vector, to at most `limit`."""
    length = math.sqrt(sum(float(np.vdot(gradient, gradient)) for gradient in gradients))
    if length > limit:
        for gradient in gradients:
            gradient *= limit / length


def _terms(beta: float, steps: int) -> float:
    """How many terms a fading sum is worth: 1 + beta + beta² + ..."""
    return (1 - beta**steps) / (1 - beta)

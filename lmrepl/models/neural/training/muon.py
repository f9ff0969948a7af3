"""Muon (Jordan et al. 2024): a matrix steps equally far along every direction of its recent gradient."""

import math

import numpy as np

from lmrepl.ids import Array

# s -> a s + b s³ + c s⁵ multiplies a small singular value by a, and keeps a large one near 1.
_A, _B, _C = 3.4445, -4.7750, 2.0315
_ITERATIONS = 5


class Muon:
    """It stands in for `Adam`, for one matrix."""

    BETA = 0.9

    def __init__(self, weight: Array) -> None:
        self._weight = weight
        self._sum = np.zeros_like(weight)  # of the gradients; older terms fade

    def update(self, gradient: Array, rate: float) -> None:
        self._sum *= self.BETA
        self._sum += gradient
        step = orthogonalised(gradient + self.BETA * self._sum)  # Nesterov's look ahead
        # A step then has about the size of Adam's, so one rate serves both (Liu et al. 2025).
        step *= rate * 0.2 * math.sqrt(max(step.shape))
        self._weight -= step


def orthogonalised(matrix: Array) -> Array:
    """The matrix with its singular values brought near 1, by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:  # X Xᵀ should be the smaller square
        return orthogonalised(matrix.T).T
    X: Array = matrix / (np.linalg.norm(matrix) + 1e-12)
    for _ in range(_ITERATIONS):
        gram = X @ X.T
        X = _A * X + (_B * gram + _C * (gram @ gram)) @ X
    return X

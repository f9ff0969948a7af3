"""The feed-forward layer's nonlinearities. Each fills one new array in place, as temporaries are costly."""

from collections.abc import Callable
from math import pi, sqrt

import numpy as np

from lmrepl.ids import Array

# Abramowitz and Stegun 7.1.26 gives erfc to 1.5e-7, which is float32's own precision. NumPy has no erf.
_ERFC_SCALE = 0.3275911
_ERFC_COEFFICIENTS = (1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592)  # t⁵ to t


def relu(x: Array) -> Array:
    y: Array = np.maximum(x, 0)
    return y


def relu_squared(x: Array) -> Array:
    """So et al. 2021."""
    y = relu(x)
    y *= y
    return y


def silu(x: Array) -> Array:
    """x sigmoid(x), as x/2 (1 + tanh(x/2)), which cannot overflow."""
    half = x * 0.5
    y: Array = np.tanh(half)
    y += 1
    y *= half
    return y


def gelu_tanh(x: Array) -> Array:
    """GPT-2's form of GELU: x/2 (1 + tanh(√(2/π) (x + 0.044715 x³)))."""
    y: Array = x * x
    y *= sqrt(2 / pi) * 0.044715
    y += sqrt(2 / pi)
    y *= x
    np.tanh(y, out=y)
    y += 1
    y *= x
    y *= 0.5
    return y


def gelu(x: Array) -> Array:
    """x Φ(x) (Hendrycks and Gimpel 2016), as relu(x) − |x|/2 erfc(|x|/√2)."""
    magnitude = np.abs(x)
    t = 1 / (1 + magnitude * (_ERFC_SCALE / sqrt(2)))
    y: Array = np.zeros_like(x)
    for coefficient in _ERFC_COEFFICIENTS:
        y += coefficient
        y *= t
    y *= np.exp(x * x * -0.5)  # y is now erfc(|x|/√2)
    y *= magnitude
    y *= -0.5
    y += relu(x)
    return y


ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "relu": relu,
    "relu_squared": relu_squared,
    "silu": silu,
    "gelu_tanh": gelu_tanh,
    "gelu": gelu,
}
# The derivatives of those that can be trained.
SLOPES: dict[str, Callable[[Array], Array]] = {
    "relu": lambda x: x > 0,
    "relu_squared": lambda x: x + np.abs(x),  # 2 relu(x)
}

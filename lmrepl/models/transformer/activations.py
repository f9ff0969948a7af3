"""The feed-forward layer's nonlinearities, each above its derivative.

Each fills a new array in place, as temporaries are costly.
"""

from collections.abc import Callable
from math import pi, sqrt
from typing import NamedTuple

import numpy as np

from lmrepl.ids import Array

# Abramowitz and Stegun 7.1.26 gives erfc to 1.5e-7, which is float32's own precision. NumPy has no erf.
_ERFC_SCALE = 0.3275911
_ERFC_COEFFICIENTS = (1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592)  # t⁵ to t
_LINEAR, _CUBIC = sqrt(2 / pi), sqrt(2 / pi) * 0.044715  # inside the tanh of GPT-2's GELU


def relu(x: Array) -> Array:
    y: Array = np.maximum(x, 0)
    return y


def relu_slope(x: Array) -> Array:
    return x > 0


def relu_squared(x: Array) -> Array:
    """So et al. 2021."""
    y = relu(x)
    y *= y
    return y


def relu_squared_slope(x: Array) -> Array:
    twice_relu: Array = x + np.abs(x)
    return twice_relu


def silu(x: Array) -> Array:
    """x sigmoid(x), as x/2 (1 + tanh(x/2)), which cannot overflow."""
    half = x * 0.5
    y: Array = np.tanh(half)
    y += 1
    y *= half
    return y


def silu_slope(x: Array) -> Array:
    half = x * 0.5
    return _tanh_gate_slope(np.tanh(half), half)


def gelu_tanh(x: Array) -> Array:
    """GPT-2's form of GELU: x/2 (1 + tanh(√(2/π) (x + 0.044715 x³)))."""
    y = _cubic(x, _CUBIC)
    np.tanh(y, out=y)
    y += 1
    y *= x
    y *= 0.5
    return y


def gelu_tanh_slope(x: Array) -> Array:
    return _tanh_gate_slope(np.tanh(_cubic(x, _CUBIC)), _cubic(x, 3 * _CUBIC))


def _cubic(x: Array, coefficient: float) -> Array:
    """√(2/π) x + coefficient x³"""
    y: Array = x * x
    y *= coefficient
    y += _LINEAR
    y *= x
    return y


def _tanh_gate_slope(t: Array, x_du: Array) -> Array:
    """The derivative of x/2 (1 + t), where t = tanh(u): (1 + t)/2 (1 + x u' (1 − t)). It overwrites t."""
    slope: Array = 1 - t
    slope *= x_du
    slope += 1
    t += 1
    slope *= t
    slope *= 0.5
    return slope


def gelu(x: Array) -> Array:
    """x Φ(x) (Hendrycks and Gimpel 2016), as relu(x) − |x| Φ(−|x|)."""
    y = _normal_tail(x)
    y *= -np.abs(x)
    y += relu(x)
    return y


def gelu_slope(x: Array) -> Array:
    """Φ(x) + x φ(x)"""
    slope: Array = np.copysign(0.5 - _normal_tail(x), x)
    slope += 0.5
    slope += x * np.exp(x * x * -0.5) / sqrt(2 * pi)
    return slope


def _normal_tail(x: Array) -> Array:
    """Φ(−|x|), which is erfc(|x|/√2) / 2."""
    t = 1 / (1 + np.abs(x) * (_ERFC_SCALE / sqrt(2)))
    y: Array = np.zeros_like(x)
    for coefficient in _ERFC_COEFFICIENTS:
        y += coefficient / 2
        y *= t
    y *= np.exp(x * x * -0.5)
    return y


class Activation(NamedTuple):
    value: Callable[[Array], Array]
    slope: Callable[[Array], Array]


ACTIVATIONS = {
    "relu": Activation(relu, relu_slope),
    "relu_squared": Activation(relu_squared, relu_squared_slope),
    "silu": Activation(silu, silu_slope),
    "gelu_tanh": Activation(gelu_tanh, gelu_tanh_slope),
    "gelu": Activation(gelu, gelu_slope),
}

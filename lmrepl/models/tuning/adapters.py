"""Low-rank adapters (Hu et al. 2021): W stays as it is, and W + B A is what the layer computes.

Only the matrices of the layers are adapted. E is not, since in a tied model it is U as well.
"""

import math

import numpy as np

from lmrepl.models.transformer.architecture import Architecture, Weights

_MATRICES = ("qkv", "attention_out", "up", "down")


def adapted_shapes(architecture: Architecture) -> dict[str, tuple[int, ...]]:
    shapes = architecture.shapes()
    names = (f"{layer}.{matrix}" for layer in range(architecture.layers) for matrix in _MATRICES)
    return {name: shapes[name] for name in names}


def new_adapters(architecture: Architecture, rank: int, rng: np.random.Generator) -> Weights:
    """Each B is zero, so the model begins as it was."""
    adapters: Weights = {}
    for name, (outputs, inputs) in adapted_shapes(architecture).items():
        adapters[f"{name}.A"] = rng.standard_normal((rank, inputs), np.float32) / math.sqrt(inputs)
        adapters[f"{name}.B"] = np.zeros((outputs, rank), np.float32)
    return adapters


def merged(weights: Weights, adapters: Weights) -> Weights:
    """Weights that need no adapters. Those given are not changed, and those without one are shared."""
    changed = {}
    for name in (name for name in weights if f"{name}.A" in adapters):
        changed[name] = np.empty_like(weights[name])  # laid out as the original is
        np.matmul(adapters[f"{name}.B"], adapters[f"{name}.A"], out=changed[name])
        changed[name] += weights[name]
    return weights | changed

"""Every kind of model, and the nested spec in which any of them is stored.

A kind's record is its class: its formulas, its options, its trainer and, for a network, its presets
and memory estimate. A class is imported on first use, so that a query pays only for its own kind.
"""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from lmrepl.errors import NewerModelError
from lmrepl.ids import Array
from lmrepl.models.base import Model, Spec

# The kinds that `train` offers, each with its module (under lmrepl.models) and class.
TRAINABLE = {
    "ngram": ("ngram.model", "NgramModel"),
    "window": ("neural.window", "WindowModel"),
    "rnn": ("neural.rnn", "RnnModel"),
    "lstm": ("neural.lstm", "LstmModel"),
    "transformer": ("transformer.network", "TransformerNetwork"),
}
KINDS = TRAINABLE | {
    "mixture": ("mixture", "Mixture"),
    "cached": ("cache.model", "Cached"),
    "restarting": ("restarting", "Restarting"),  # only ever a part of a mixture
    "widened": ("widened", "Widened"),  # only ever a part of a mixture
}


def class_of(kind: str) -> Any:
    module, name = KINDS[kind]
    return getattr(import_module(f"lmrepl.models.{module}"), name)


def pack(model: Model, prefix: str) -> tuple[Spec, dict[str, Array]]:
    """The model's spec with its kind, and its arrays under `prefix`."""
    spec, arrays = model.pack()
    return {"kind": model.kind, "spec": spec}, {prefix + name: array for name, array in arrays.items()}


def unpack(packed: Spec, arrays: Mapping[str, Array], prefix: str, size: int) -> Model:
    kind = packed["kind"]
    if kind not in KINDS:
        raise NewerModelError(f"it holds a kind of model, {kind!r}, that this version does not know")
    own = {key.removeprefix(prefix): array for key, array in arrays.items() if key.startswith(prefix)}
    model: Model = class_of(kind).unpack(packed["spec"], own, size)
    return model

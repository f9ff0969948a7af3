"""Every kind of model, and the nested form in which any of them is stored."""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module

from lmrepl.errors import NewerModelError
from lmrepl.ids import Array
from lmrepl.models.base import Model, Spec

# Kind to module and class. Modules load on first use, so that a query pays only for its own kind.
KINDS = {
    "ngram": ("ngram.model", "NgramModel"),
    "window": ("neural.window", "WindowModel"),
    "rnn": ("neural.rnn", "RnnModel"),
    "lstm": ("neural.lstm", "LstmModel"),
    "mixture": ("mixture", "Mixture"),
    "widened": ("widened", "Widened"),  # only ever a part of a mixture
}


def pack(model: Model, prefix: str) -> tuple[Spec, dict[str, Array]]:
    """The model's spec with its kind, and its arrays under `prefix`."""
    spec, arrays = model.pack()
    return {"kind": model.kind, "spec": spec}, {prefix + name: array for name, array in arrays.items()}


def unpack(packed: Spec, arrays: Mapping[str, Array], prefix: str, size: int) -> Model:
    if packed["kind"] not in KINDS:
        raise NewerModelError(
            f"it holds a kind of model, {packed['kind']!r}, that this version does not know"
        )
    module, name = KINDS[packed["kind"]]
    own = {key.removeprefix(prefix): array for key, array in arrays.items() if key.startswith(prefix)}
    model: Model = getattr(import_module(f"lmrepl.models.{module}"), name).unpack(packed["spec"], own, size)
    return model

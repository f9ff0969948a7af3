"""A published model's config.json. A value that is not implemented exactly is refused by name."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from lmrepl.errors import ModelFileError

_T = TypeVar("_T")

_MAX_LAYERS = 1000
_LONGEST_VALUE_SHOWN = 60
_ACTIVATIONS = {
    "gelu": "gelu",
    "gelu_new": "gelu_tanh",
    "gelu_fast": "gelu_tanh",
    "gelu_pytorch_tanh": "gelu_tanh",
    "relu": "relu",
    "silu": "silu",
    "swish": "silu",
}
_ROPE_KEYS = {"rope_type", "type", "rope_theta", "partial_rotary_factor", "factor"}
_ROPE_KEYS |= {"low_freq_factor", "high_freq_factor", "original_max_position_embeddings"}


class Config:
    """A key that is absent or null has the default that transformers gives it."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self._values = {key: value for key, value in values.items() if value is not None}

    def _get(self, key: str, default: _T, accepts: Callable[[Any], bool]) -> _T:
        if key not in self._values:
            return default
        value: _T = self._values[key]
        if not accepts(value):
            raise _refusal(key, value)
        return value

    def require(self, **implemented: object) -> None:
        """Each key may have only the value given."""
        for key, only in implemented.items():
            if self._values.get(key, only) != only:
                raise _refusal(key, self._values[key])

    def count(self, key: str, default: int) -> int:
        return self._get(key, default, lambda value: type(value) is int and 0 < value < 2**31)

    def layers(self, key: str, default: int) -> int:
        return self._get(key, default, lambda value: type(value) is int and 0 < value <= _MAX_LAYERS)

    def number(self, key: str, default: float) -> float:
        return float(self._get(key, default, lambda value: type(value) in (int, float) and 0 < value < 1e30))

    def switch(self, key: str, default: bool) -> bool:
        return self._get(key, default, lambda value: type(value) is bool)

    def text(self, key: str, default: str) -> str:
        return self._get(key, default, _is_name)

    def texts(self, key: str) -> list[str]:
        return self._get(key, [], lambda value: type(value) is list and all(map(_is_name, value)))

    def activation(self, key: str, default: str) -> str:
        return _ACTIVATIONS[self._get(key, default, lambda value: _is_name(value) and value in _ACTIVATIONS)]

    def ids(self, key: str, size: int) -> tuple[int, ...]:
        """One id or a list of them, without any that lie outside the vocabulary."""
        value = self._values.get(key)
        listed = value if isinstance(value, list) else [value]
        return tuple(token for token in listed if type(token) is int and 0 <= token < size)

    def choices(self, key: str, *choices: str) -> list[str]:
        return self._get(key, [], lambda value: type(value) is list and all(v in choices for v in value))

    def section(self, key: str) -> Config:
        return Config(self._get(key, {}, lambda value: type(value) is dict))

    def index(self, key: str, default: int) -> int:
        return self._get(key, default, lambda value: type(value) is int and value >= 0)

    def rope(self, **defaults: object) -> Config:
        """The settings of rotary positions. transformers 5 nests them, and older files have some outside."""
        key = "rope_scaling" if self._values.get("rope_scaling") else "rope_parameters"
        nested: dict[str, object] = self._get(key, {}, _is_implemented_rope)
        return Config(defaults | Config({"rope_type": nested.get("type")} | nested)._values)

    def with_defaults(self, **defaults: object) -> Config:
        return Config(defaults | self._values)

    def __getitem__(self, key: str) -> object:
        """Unchecked, and None if it is absent."""
        return self._values.get(key)


def _refusal(key: str, value: object) -> ModelFileError:
    shown = json.dumps(value)
    if len(shown) > _LONGEST_VALUE_SHOWN:
        shown = shown[:_LONGEST_VALUE_SHOWN] + "..."
    return ModelFileError(
        f"its config.json has {key} = {shown}, which lmrepl does not implement; choose another model"
    )


def _is_name(value: object) -> bool:
    return isinstance(value, str) and value.isprintable()


def _is_implemented_rope(value: object) -> bool:
    return (
        isinstance(value, dict)
        and value.keys() <= _ROPE_KEYS
        and value.get("rope_type", value.get("type", "default")) in ("default", "linear", "llama3")
    )

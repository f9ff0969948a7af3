"""NumPy's scalars become Python's at the API's edge, so that nothing below it meets one."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np

P = ParamSpec("P")
R = TypeVar("R")


def plain(value: Any) -> Any:
    """Python's int, float, bool or str for NumPy's. Anything else is unchanged."""
    if isinstance(value, np.floating):
        return float(value)  # `item` would leave a long double as it is
    return value.item() if isinstance(value, np.generic) else value


def takes_numpy_scalars(function: Callable[P, R]) -> Callable[P, R]:
    @wraps(function)
    def converted(*args: P.args, **keywords: P.kwargs) -> R:
        return function(*map(plain, args), **{name: plain(value) for name, value in keywords.items()})

    return converted

"""Results for a person, drawn on a `Screen`: the terminal, or the page of a figure or a notebook.

`terminal.score` and the like are imported when they are first used, since a pipe never needs them.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lmrepl.views.terminal import (
        counts,
        explanation,
        facts,
        measures,
        plots,
        prediction,
        records,
        rows,
        sample,
        score,
    )

__all__ = [
    "counts",
    "explanation",
    "facts",
    "measures",
    "plots",
    "prediction",
    "records",
    "rows",
    "sample",
    "score",
]


def __getattr__(name: str) -> ModuleType:
    if name not in __all__:
        raise AttributeError(name)
    return import_module(f"{__name__}.{name}")

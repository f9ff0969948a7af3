"""What lets a result show itself in a notebook, and go into a data frame."""

from dataclasses import fields
from typing import Any, TypeVar

Record = dict[str, Any]
T = TypeVar("T")


def record_of(result: Any, *properties: str) -> Record:
    """A dataclass's plain fields, and the properties named. A tuple of words becomes one cell."""
    record = {}
    for name in (*(field.name for field in fields(result)), *properties):
        value = getattr(result, name)
        if not isinstance(value, tuple):
            record[name] = value
        elif name in ("context", "ngram"):
            record[name] = " ".join(value)
    return record


class Displayed:
    def records(self) -> list[Record]:
        """Flat rows, as `pandas.DataFrame` and `csv.DictWriter` take them."""
        return [record_of(self)]

    def _repr_html_(self) -> str:
        # Jupyter asks the result itself, so this is the one import of a higher layer.
        from lmrepl.views.notebook import to_html

        return to_html(self)


class Results(list[T], Displayed):
    """A list of results that shows in a notebook, and goes into a data frame, as one."""

    def records(self) -> list[Record]:
        """The rows of them all. Where a result has `records` of its own, `result` is its place here."""
        rows: list[Record] = []
        for index, result in enumerate(self):
            if isinstance(result, Displayed):
                rows += ({"result": index} | row for row in result.records())
            else:
                rows.append(record_of(result))
        return rows

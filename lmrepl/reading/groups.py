"""Records that together are one text: consecutive ones that agree in some fields."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from lmrepl.errors import CorpusError, LimitError
from lmrepl.limits import MAX_LINE_BYTES
from lmrepl.reading.formats.fields import listed, spelled

_MOST_RECORDS = 1_000_000  # in a group, which is held until it ends


class Member(NamedTuple):
    record: Any  # as it came
    text: str
    group: tuple[Any, ...]  # its value in each field that --group names


def member(record: Any, fields: Mapping[str, Any], text: str, group: Sequence[str]) -> Member:
    """`fields` is the record's values by name."""
    values = (value_of(fields, name, "--group") for name in group)
    return Member(record, text, tuple(each.strip() if isinstance(each, str) else each for each in values))


def value_of(fields: Mapping[str, Any], name: str, flag: str) -> Any:
    """A field's value, whatever the case of its name. NaN, a data frame's empty cell, is None."""
    if name not in fields:
        keys = {str(key): key for key in fields}  # a data frame's columns may be numbers
        if (spelling := spelled(name, keys)) is None:
            raise CorpusError(f"A record has no field {name!r}; {flag} can be {listed(keys)}.")
        name = keys[spelling]
    value = fields[name]
    return None if isinstance(value, float) and value != value else value


def whole_groups(batches: Iterable[Iterable[Member]]) -> Iterator[list[list[Member]]]:
    """The groups that each batch completes. The last waits for a record that is not its own."""
    unfinished: list[Member] = []
    characters, warned = 0, False
    for batch in batches:
        finished = []
        for each in batch:
            if unfinished and each.group != unfinished[0].group:
                if not warned and each.text.strip() and (None in each.group or "" in each.group):
                    warned = True
                    logging.getLogger("lmrepl").warning(
                        "The --group cell of %r is empty, so a new text begins there; fill in each row.",
                        each.text[:40],
                    )
                finished.append(unfinished)
                unfinished, characters = [], 0
            unfinished.append(each)
            characters += len(each.text) + 1
            if characters > MAX_LINE_BYTES or len(unfinished) > _MOST_RECORDS:
                raise LimitError(
                    f"A group is over the limit of {_MOST_RECORDS:,} records or {MAX_LINE_BYTES:,} "
                    "characters; give --group a field that changes more often."
                )
        if finished:
            yield finished
    if unfinished:
        yield [unfinished]

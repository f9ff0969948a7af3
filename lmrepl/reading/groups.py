"""Records that together are one text: consecutive ones that agree in some fields."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from lmrepl.errors import CorpusError, LimitError
from lmrepl.limits import MAX_LINE_BYTES
from lmrepl.reading.formats.fields import listed, spelled

_MOST_RECORDS = 1_000_000  # in a group, which is held until it ends
_MOST_REMEMBERED = 100_000  # groups
# Running text steps up the alphabet about as often as down. These tell a sorted one by its first rows.
_ROWS_TO_JUDGE_BY, _FEWEST_STEPS, _NEARLY_ALL = 200, 20, 0.9
_STRAY_SHARE = 0.25  # a few are no fault: the numbers of sentences may begin again in each story
_HOW_TO_SORT = "sort the table by the --group field, and then by each word's place in its text"


class Member(NamedTuple):
    record: Any  # as it came
    text: str
    group: tuple[Any, ...]  # its value in each field that --group names
    has_decoded: bool = True


def group_of(fields: Mapping[str, Any], group: Sequence[str]) -> tuple[Any, ...]:
    """`fields` is a record's values by name."""
    values = (value_of(fields, name, "--group") for name in group)
    return tuple(each.strip() if isinstance(each, str) else each for each in values)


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
    characters, order = 0, _OrderCheck()
    for batch in batches:
        finished = []
        for each in batch:
            if unfinished and each.group != unfinished[0].group:
                _refuse_unfilled(each, unfinished[0])
                order.check(unfinished)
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
        order.check(unfinished)
        yield [unfinished]


def _refuse_unfilled(record: Member, earlier: Member) -> None:
    """A spreadsheet often names an item only in its first row, or in a merged cell."""
    changed = [own for own, other in zip(record.group, earlier.group, strict=True) if own != other]
    if record.text.strip() and all(value in (None, "") for value in changed):
        raise CorpusError(
            f"The --group cell of {record.text[:40]!r} is empty, which would part it from its context; "
            "fill in each row."
        )


class _OrderCheck:
    """Refuses records that are not in the order of their texts. A whole text may come again."""

    def __init__(self) -> None:
        self._seen: dict[str, tuple[int, bool]] = {}  # by group: its text's hash, and whether it is a scrap
        self._groups = self._strays = 0  # a stray is a scrap of one word, whose group has another text too

    def check(self, group: Sequence[Member]) -> None:
        texts = [text for each in group if (text := each.text.strip())]
        if not texts:
            return
        name = ", ".join(map(str, group[0].group))
        own, is_scrap = hash(tuple(texts)), len(set(texts)) == 1
        earlier, was_scrap = self._seen.get(name, (own, False))
        self._groups += 1
        self._strays += earlier != own and (is_scrap or was_scrap)
        if self._strays >= max(_STRAY_SHARE * self._groups, 2):
            raise CorpusError(
                f"The records of group {name[:40]} lie apart, and would lose their context; {_HOW_TO_SORT}."
            )
        if _is_alphabetical(texts[:_ROWS_TO_JUDGE_BY]):
            raise CorpusError(f"The records of group {name[:40]} are in alphabetical order; {_HOW_TO_SORT}.")
        if len(self._seen) < _MOST_REMEMBERED:
            self._seen[name] = own, is_scrap


def _is_alphabetical(texts: Sequence[str]) -> bool:
    if len(texts) <= _FEWEST_STEPS:
        return False
    words = ["".join(filter(str.isalpha, text)).casefold() for text in texts]
    steps = [one < other for one, other in pairwise(words) if one != other]
    return len(steps) >= _FEWEST_STEPS and max(sum(steps), len(steps) - sum(steps)) >= _NEARLY_ALL * len(
        steps
    )

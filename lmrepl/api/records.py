"""Scoring records in groups, from a file or from Python's own mappings."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from lmrepl.corpus.streams import open_stream
from lmrepl.errors import OptionError
from lmrepl.reading.batches import Stream
from lmrepl.reading.files import Source
from lmrepl.reading.groups import Member, member, value_of, whole_groups
from lmrepl.results.scores import RecordScore
from lmrepl.tasks.groups import GroupScorer, SingleWordWatch

_RECORDS_AT_ONCE = 4096


def score_records(
    scorer: GroupScorer, records: Source | Iterable[Mapping[str, Any]], field: str, group: Sequence[str]
) -> Iterator[RecordScore]:
    if not group:
        raise OptionError("group needs the name of a field; score_lines scores each text alone.")
    if isinstance(records, str | os.PathLike):
        batches = stream_members(open_stream(records, [field]), group, by_name=True)
    else:
        batches = _members(iter(records), field, group)
    watch = SingleWordWatch(is_grouped=True)
    for groups in whole_groups(batches):
        scores, batch = scorer.score(groups)
        watch.add(batch)
        yield from scores
    scorer.finish()


def stream_members(stream: Stream, group: Sequence[str], by_name: bool) -> Iterator[list[Member]]:
    """A table's row stays a list of cells, unless `by_name` makes it a dictionary."""
    for batch in stream:
        members = []
        for text, values in zip(batch.texts, batch.records or (), strict=True):
            fields = stream.named(values)
            members.append(member(fields if by_name else values, fields, text, group))
        yield members


def _members(
    records: Iterator[Mapping[str, Any]], field: str, group: Sequence[str]
) -> Iterator[list[Member]]:
    while batch := list(islice(records, _RECORDS_AT_ONCE)):
        if not all(isinstance(record, Mapping) for record in batch):
            raise OptionError('Each record must be a dictionary; a data frame has .to_dict("records").')
        texts = (value_of(record, field, "--field") for record in batch)
        yield [
            member(record, record, "" if text is None else str(text), group)
            for record, text in zip(batch, texts, strict=True)
        ]

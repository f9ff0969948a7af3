"""Scoring records in groups or by regions, from a file or from Python's own mappings."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from lmrepl.corpus.streams import open_stream
from lmrepl.errors import OptionError
from lmrepl.reading.batches import Batch, Stream, of_mappings
from lmrepl.reading.files import Source
from lmrepl.reading.groups import Member, group_of, whole_groups
from lmrepl.results.scores import RecordScore, RegionScores
from lmrepl.tasks.groups import GroupScorer, SingleWordWatch

RecordsLike: TypeAlias = "Source | Iterable[Mapping[str, Any]]"


def score_records(
    scorer: GroupScorer, records: RecordsLike, field: str, group: Sequence[str]
) -> Iterator[RecordScore]:
    if not group:
        raise OptionError("group needs the name of a field; score_lines scores each text alone.")
    watch = SingleWordWatch(is_grouped=True)
    for groups in whole_groups(members_of(_stream(records, [field]), group, by_name=True)):
        scores, batch = scorer.score(groups)
        watch.add(batch)
        yield from scores
    scorer.finish()


def score_regions(
    scorer: GroupScorer, records: RecordsLike, regions: Sequence[str]
) -> Iterator[RegionScores]:
    if not regions:
        raise OptionError("regions needs the names of the fields that make up a record's text.")
    stream = _stream(records, regions)
    for batch in stream:
        named = list(map(stream.named, batch.records or ()))
        yield from scorer.score_regions(regions_of(batch, named), stream.fields)[0]
    scorer.finish()


def members_of(stream: Stream, group: Sequence[str], by_name: bool) -> Iterator[list[Member]]:
    """A table's row stays a list of cells, unless `by_name` makes it a dictionary."""
    for batch in stream:
        members = []
        for text, shown, values in zip(batch.texts, batch.shown, batch.records or (), strict=True):
            fields = stream.named(values)
            members.append(
                Member(fields if by_name else values, shown, group_of(fields, group), text == shown)
            )
        yield members


def regions_of(batch: Batch, records: Sequence[Any]) -> list[list[Member]]:
    """A group for each record, whose members are its fields."""
    fields = list(zip(batch.by_field, batch.shown_by_field, strict=True))
    return [
        [Member(record, shown[row], (), texts[row] == shown[row]) for texts, shown in fields]
        for row, record in enumerate(records)
    ]


def _stream(records: RecordsLike, fields: Sequence[str]) -> Stream:
    if isinstance(records, str | os.PathLike):
        return open_stream(records, fields)
    return of_mappings(records, fields, skip_bad=False)

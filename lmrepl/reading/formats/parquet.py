"""Records as the rows of a Parquet file, read a batch at a time by pyarrow."""

import base64
import io
import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, BinaryIO

from lmrepl.errors import CorpusError
from lmrepl.reading.document import Document, File, NotText
from lmrepl.reading.formats.fields import Broken, Record, Records, distinct
from lmrepl.reading.formats.objects import Object, read_objects
from lmrepl.reading.formats.records import as_document, options_fields

_BATCH_ROWS = 1024
_BUFFER_BYTES = 1 << 20  # or pyarrow would hold a whole row group's column at once


def read(file: File) -> Document:
    def within_budget(record: Record | Broken) -> Record | Broken:
        if isinstance(record, Record):
            file.budget.spend(len(record.texts[0]) + 1, file.label)
        return record

    records = read_rows(io.BytesIO(file.data), options_fields(file.options), file.label)
    return as_document(replace(records, unread=map(within_budget, records.unread)), file.options)


def read_rows(source: str | BinaryIO, fields: Sequence[str], name: str) -> Records:
    """A table whose cells are JSON's values. A field may be a path into a nested column."""
    rows = _rows(source, name)
    names = distinct(next(rows))
    named = (dict(zip(names, row, strict=True)) for row in rows)
    objects = (Object(f"row {number}", json.dumps(row), row) for number, row in enumerate(named, 1))
    records = read_objects(objects, fields, name)
    as_cells = (
        each._replace(values=list(each.values.values())) if isinstance(each, Record) else each
        for each in records.unread
    )
    return Records(as_cells, records.fields, names, is_table=True)


def _rows(source: str | BinaryIO, name: str) -> Iterator[Sequence[Any]]:
    """The columns' names, and then each row."""
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise CorpusError(f"{name} is Parquet, which needs pyarrow: pip install 'lmrepl[parquet]'") from None

    def cells(column: Any) -> list[Any]:
        if pyarrow.types.is_temporal(column.type):  # Python's own times have no nanoseconds
            column = column.cast(pyarrow.string())
        return list(map(_as_json, column.to_pylist()))

    try:
        with pyarrow.parquet.ParquetFile(source, buffer_size=_BUFFER_BYTES, pre_buffer=False) as table:
            yield table.schema_arrow.names
            for batch in table.iter_batches(_BATCH_ROWS, use_threads=False):
                yield from zip(*map(cells, batch.columns), strict=True)
    except MemoryError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise NotText(
            f"Cannot read {name} as Parquet: it is damaged or cut short; get a fresh copy."
        ) from error


def _as_json(value: Any) -> Any:
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict):
        return {key: _as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_json, value))
    if isinstance(value, bytes):  # older writers store text so
        try:
            return value.decode()
        except UnicodeDecodeError:
            return base64.b64encode(value).decode()
    return str(value)

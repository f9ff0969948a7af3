"""Text in one field of JSON, CSV, TSV or a workbook."""

import csv
import html
import io
import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain
from pathlib import PurePath

from lmrepl.reading.document import Document, File, Layout, NotText, Passage, Table
from lmrepl.reading.files import with_plain_lines
from lmrepl.reading.formats import objects, tables
from lmrepl.reading.formats.fields import NoField, Record, Records, SeveralTexts

_ARRAY_OR_DOCUMENT = r'\s*(?:\[\s*(?:[{"\]].*)?|\{\s*)'
_OF_TWEETS = r"(?i)tweet|full_text"
_ENTITY = re.compile(r"&#?\w{1,10};")


def read(file: File) -> Document:
    try:
        return _document(file.text, file)
    except SeveralTexts as error:
        if file.in_folder and re.fullmatch(_ARRAY_OR_DOCUMENT, file.head.partition("\n")[0]):
            raise NotText(str(error)) from None  # among other files, such JSON is mostly settings or data
        raise


def of_tables(workbook: Document, file: File) -> Document:
    """The records of all sheets that hold text."""
    document = Document(Layout.RECORDS, left_out=Counter(workbook.left_out))
    refusals = []
    for table in workbook.tables:
        try:
            sheet = _document(_as_csv(table), file)
        except (NotText, NoField) as refusal:
            refusals.append(refusal)
            continue
        document.passages += sheet.passages
        document.left_out += sheet.left_out
        document.record_field = document.record_field or sheet.record_field
    if refusals and not document.passages:
        raise refusals[0]
    document.leave_out("other sheet", len(refusals))
    return document


def read_records(lines: Iterable[str], field: str | None, name: str = "", no_header: bool = False) -> Records:
    """The records in lines that have no line ends. With no `field`, the only one that holds text is taken.

    Given a field's name, nothing past the header or the first line's object is read until it is asked for.
    """
    name = name or "the input"
    rest = iter(lines)
    head: list[str] = []
    for line in rest:
        head.append(line if head else line.removeprefix("\ufeff"))
        if head[-1].strip() and not head[-1].startswith(("# ", "//", "```")):
            break  # the first line that tells JSON from a table
    if not any(map(str.strip, head)):
        return Records(iter(()), field or "", [])
    if re.fullmatch(_ARRAY_OR_DOCUMENT, head[-1]):
        records = objects.read_array(chain(head, rest), field, name)
    elif head[-1].lstrip().startswith("{"):
        records = objects.read_lines(chain(head, rest), field, name)
    else:
        records = tables.read_table(chain(head, rest), field, name, no_header)
    if re.search(_OF_TWEETS, " ".join([PurePath(name).name, *records.names])):
        records.unread = map(_unescaped, records.unread)
    return records


def _unescaped(record: Record) -> Record:
    """Twitter writes "&" as "&amp;" wherever it gives out a tweet."""
    return record._replace(text=_ENTITY.sub(lambda entity: html.unescape(entity[0]), record.text))


def _document(text: str, file: File) -> Document:
    records = read_records(text.split("\n"), file.options.field, file.label, file.options.no_header)
    passages = [
        Passage(_well_formed(with_plain_lines(record.text)), starts_document=True) for record in records
    ]
    document = Document(Layout.RECORDS, passages, record_field=records.field or None)
    document.leave_out("title line", records.title_lines)
    return document


def _well_formed(text: str) -> str:
    """JSON can hold half an emoji, which no encoding can write."""
    return text if text.isascii() else text.encode("utf-8", "ignore").decode()


def _as_csv(table: Table) -> str:
    """So that a sheet's header and field are found as those of its export would be."""
    text, width = io.StringIO(), max(map(len, table))
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL)
    writer.writerows(row + [""] * (width - len(row)) for row in table)
    return text.getvalue()

"""Text in one field of JSON, CSV, TSV or a workbook."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import PurePath

from lmrepl.errors import OptionError
from lmrepl.reading.document import Document, File, Layout, NotText, Passage, Table
from lmrepl.reading.files import with_plain_lines
from lmrepl.reading.formats import objects, tables
from lmrepl.reading.formats.fields import Broken, NoField, Record, Records, SeveralTexts
from lmrepl.reading.options import ReadOptions
from lmrepl.reading.remnants import without_html

_ARRAY_OR_DOCUMENT = r'\s*(?:\[\s*(?:[{"\]].*)?|\{\s*)'
_OF_TWEETS = r"(?i)tweet|full_text"


def read(file: File) -> Document:
    options = file.options
    try:
        records = read_records(file.text.split("\n"), options_fields(options), file.label, options.no_header)
    except SeveralTexts as error:
        if file.in_folder and re.fullmatch(_ARRAY_OR_DOCUMENT, file.head.partition("\n")[0]):
            raise NotText(str(error)) from None  # among other files, such JSON is mostly settings or data
        raise
    return as_document(records, options)


def options_fields(options: ReadOptions) -> list[str]:
    return [] if options.field is None else [options.field]


def of_tables(workbook: Document, file: File) -> Document:
    """The records of all sheets that hold text."""
    document = Document(Layout.RECORDS, left_out=Counter(workbook.left_out))
    sheets = read_sheets(workbook.tables, options_fields(file.options), file)
    for records in sheets:
        sheet = as_document(records, file.options)
        document.passages += sheet.passages
        document.left_out += sheet.left_out
        document.record_field = document.record_field or sheet.record_field
    document.leave_out("other sheet", len(workbook.tables) - len(sheets))
    return document


def read_sheets(sheets: Iterable[Table], fields: Sequence[str], file: File) -> list[Records]:
    """Those that have the fields, or with none named, a field of text."""
    found, refusals = [], []
    for table in sheets:
        try:
            found.append(read_records(_as_csv(table).split("\n"), fields, file.label, file.options.no_header))
        except (NotText, NoField) as refusal:
            refusals.append(refusal)
    if refusals and not found:
        raise refusals[0]
    return found


def read_records(
    lines: Iterable[str], fields: Sequence[str], name: str = "the input", no_header: bool = False
) -> Records:
    """The records in lines that have no line ends. With no `fields`, the only one that holds text is taken.

    Given the fields' names, nothing past the header or the first line's object is read until it is asked for.
    """
    rest = iter(lines)
    head: list[str] = []
    for line in rest:
        head.append(line if head else line.removeprefix("\ufeff"))
        if head[-1].strip() and not head[-1].startswith(("# ", "//", "```")):
            break  # the first line that tells JSON from a table
    if not any(map(str.strip, head)):
        return Records(iter(()), fields or ["text"], [])
    first = head[-1].strip()
    if re.fullmatch(_ARRAY_OR_DOCUMENT, first):
        records = objects.read_array(chain(head, rest), fields, name)
    elif first.startswith("{") or (first.endswith("}") and '":' in first):  # its start may be cut off
        records = objects.read_lines(chain(head, rest), fields, name)
    else:
        records = tables.read_table(chain(head, rest), fields, name, no_header)
    if no_header and not records.is_table:
        raise OptionError(f"--no-header is for a table, and {name} is JSON; leave it out.")
    if re.search(_OF_TWEETS, " ".join([PurePath(name).name, *records.names])):
        records.unread = map(_as_tweeted, records.unread)
    return records


def _as_tweeted(record: Record | Broken) -> Record | Broken:
    """Twitter writes "&" as "&amp;" wherever it gives out a tweet."""
    return record if isinstance(record, Broken) else record._replace(texts=[*map(without_html, record.texts)])


def as_document(records: Records, options: ReadOptions) -> Document:
    """Reviews and comments are often kept as they were on their page, with line breaks and "&" in HTML."""
    texts = (_well_formed(with_plain_lines(record.texts[0])) for record in records)
    if not (options.as_is or options.keep_lines):
        texts = (without_html(text) for text in texts)
    passages = [Passage(text, starts_document=True) for text in texts]
    document = Document(Layout.RECORDS, passages, record_field=records.fields[0])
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

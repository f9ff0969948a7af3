"""Every format, and how it is recognised. A new one is a module with `read(file)`, and a line here."""

from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

from lmrepl.reading.document import Document, File


class Format(NamedTuple):
    name: str
    title: str
    module: str  # in this package, and imported only when a file is read
    endings: tuple[str, ...] = ()  # only those that no other kind of file has
    matches: Callable[[File], bool] | None = None  # a cheap test of the content

    def read(self, file: File) -> Document:
        document: Document = import_module(f"{__package__}.{self.module}").read(file)
        document.encoding = file.encoding
        return document


def is_records(file: File) -> bool:
    """Whether it looks like JSON Lines, or --field says so. A folder may hold plain text beside records."""
    first = file.text[:100_000].lstrip().partition("\n")[0].rstrip()
    is_json = first.startswith('{"') and first.endswith("}") and '":' in first
    return is_json or (file.options.field is not None and not file.in_folder)


TEXT = Format("text", "plain text", "plain")
RECORDS = Format("records", "records", "records", (".csv", ".tsv", ".jsonl", ".ndjson", ".json"), is_records)

FORMATS = (
    TEXT,
    Format("markdown", "Markdown", "markdown", (".md", ".markdown")),
    RECORDS,
)


def recognise(file: File) -> Format:
    """By the ending, and failing that by the content."""
    by_ending = (format for format in FORMATS if file.ending in format.endings)
    by_content = (format for format in FORMATS if format.matches and format.matches(file))
    return next(by_ending, None) or next(by_content, TEXT)

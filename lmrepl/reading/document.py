"""What every reader is given, a `File`, and what it returns, a `Document`."""

import codecs
import logging
from collections import Counter
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from lmrepl.errors import CorpusError
from lmrepl.reading.files import with_plain_lines
from lmrepl.reading.options import ReadOptions

_UNREADABLE = {
    b"%PDF-": "a PDF",
    b"PK\x03\x04": "a zip archive, or a Word, Excel or EPUB document",
    b"{\\rtf": "an RTF document",
}


class NotText(CorpusError):
    """A file is binary, in an encoding that was not recognised, or holds no text. A folder skips it."""


@dataclass(eq=False)
class File:
    """A file or standard input, already decompressed."""

    label: str  # for messages
    ending: str  # in lower case, such as ".csv"; "" if there is none
    data: bytes = field(repr=False)
    options: ReadOptions = field(default_factory=ReadOptions)
    in_folder: bool = False  # found there, rather than named

    @cached_property
    def encoding(self) -> str:
        """The one that the options name, or else the one detected."""
        for magic, kind in _UNREADABLE.items():
            if self.data.startswith(magic):
                raise NotText(f"{self.label} is {kind}, not text; save it as plain text first.")
        if (name := self.options.encoding) is None:
            from charset_normalizer import from_bytes

            match = from_bytes(self.data, cp_isolation=["utf_8", "utf_16", "cp1252", "gb18030"]).best()
            if match is None:
                raise self._not_text()
            name = match.encoding
        return codecs.lookup(name).name.replace("cp125", "windows-125")

    @cached_property
    def text(self) -> str:
        """With LF line ends and no BOM."""
        try:
            text = self.data.decode(self.encoding)
        except UnicodeError:
            text = self.data.decode(self.encoding, "replace")
            warning = "%s has bytes that are not %s; they were replaced by \ufffd."
            logging.getLogger("lmrepl").warning(warning, self.label, self.options.encoding)
        if text.count("\0") > len(text) / 50:  # a few are padding; many mean binary data or misread UTF-16
            raise self._not_text()
        return with_plain_lines(text.replace("\0", " "))

    def _not_text(self) -> NotText:
        return NotText(
            f"{self.label} is binary, or not text in UTF-8, UTF-16, Windows-1252 or GBK; "
            "if it is text, name its encoding with --encoding."
        )


class Layout(Enum):
    UNKNOWN = "unknown"  # `text` is plain text, whose layout is still to be guessed
    RECORDS = "records"  # each passage is one record's text, perhaps blank, with its layout still unknown


class Passage(NamedTuple):
    text: str  # it keeps the line breaks that its writer made
    starts_document: bool = False  # nothing before it is its context, as at a record


@dataclass
class Document:
    """The text of one file. Its start is always a document's edge."""

    layout: Layout
    passages: list[Passage] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)  # by a noun whose plural adds "s", or "the ..."
    text: str = ""
    encoding: str = "utf-8"  # for the summary
    record_field: str | None = None  # the one that the passages came from, as the file spells it

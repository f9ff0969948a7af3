"""What every reader is given, a `File`, and what it returns, a `Document`."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property
from typing import NamedTuple, TypeAlias

from lmrepl.errors import CorpusError, LmreplError
from lmrepl.reading import encodings
from lmrepl.reading.budget import Budget
from lmrepl.reading.files import with_plain_lines
from lmrepl.reading.neighbours import Neighbours
from lmrepl.reading.options import ReadOptions

Table: TypeAlias = list[list[str]]  # rows of cells

NOT_TEXT = "non-text file"  # what a summary calls a file that raised NotText

_NOT_PLAIN_TEXT = {
    b"%PDF-": "a PDF",
    b"PK\x03\x04": "a zip archive, or a Word, Excel or EPUB document",
    b"{\\rtf": "an RTF document",
}
_HEAD_CHARACTERS = 4096
_CONTROL = r"[\x01\x04-\x07\x10-\x15\x17-\x19\x1c]"  # not those that terminals and IRC use for styles
_COLOUR_CODE = r"\x1b\[[\d;]{0,40}m"
# Controls, soft hyphens, zero-width spaces, direction marks, and the halves of emoji that JSON can hold.
_INVISIBLE = r"[\0-\x08\x0e-\x1b\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff]"


class NotText(CorpusError):
    """A file is binary, damaged or locked, or holds no text. A folder or an archive skips it."""


class Unreadable(NotText):
    """A file holds words that cannot be read as it is. A folder or an archive skips it, and says why."""


@dataclass(eq=False)
class File:
    """A file, standard input or a member of an archive, already decompressed."""

    label: str  # for messages
    ending: str  # in lower case, such as ".srt"; "" if there is none
    data: bytes = field(repr=False)
    options: ReadOptions = field(default_factory=ReadOptions)
    budget: Budget = field(default_factory=Budget)  # shared with every file that is unpacked from this one
    in_folder: bool = False  # found there or in an archive, rather than named
    path: str = ""  # among its `neighbours`
    neighbours: Neighbours = field(default_factory=Neighbours)

    @cached_property
    def encoding(self) -> str:
        """The one that the options name, or else the one detected."""
        for magic, kind in _NOT_PLAIN_TEXT.items():
            if self.data.startswith(magic):
                raise NotText(f"{self.label} is {kind}, not text; save it as plain text first.")
        name = self.options.encoding or encodings.declared(self.data) or encodings.detect(self.data)
        if name is None:
            raise self._binary()
        return encodings.usual_name(name)

    @cached_property
    def text(self) -> str:
        """With LF line ends and no BOM."""
        try:
            text, is_whole = self.data.decode(self.encoding), True
        except UnicodeError:
            text, is_whole = self.data.decode(self.encoding, "replace"), False
        # A few NULs are padding; many mean binary data or misread UTF-16.
        controls = len(re.findall(_CONTROL, text[:_HEAD_CHARACTERS]))
        if text.count("\0") > len(text) / 50 or controls > max(len(text[:_HEAD_CHARACTERS]) / 50, 4):
            raise self._binary()
        if not is_whole:
            warning = "%s has bytes that are not %s; they were replaced by \ufffd."
            logging.getLogger("lmrepl").warning(warning, self.label, self.encoding)
        return with_plain_lines(text.replace("\0", " "))

    @cached_property
    def head(self) -> str:
        """Enough of the text to recognise its format by."""
        return self.text[:_HEAD_CHARACTERS].lstrip()

    @cached_property
    def zip_names(self) -> list[str]:
        """Of its members; none unless it is a sound zip file."""
        if not self.data.startswith(b"PK"):
            return []
        import io
        import zipfile

        try:
            return zipfile.ZipFile(io.BytesIO(self.data)).namelist()
        except (zipfile.BadZipFile, ValueError, NotImplementedError, OverflowError):
            return []

    def _binary(self) -> NotText:
        return NotText(f"{self.label} is binary, not text; if it is text, name its encoding with --encoding.")


class Layout(Enum):
    UNKNOWN = "unknown"  # `text` is plain text, whose layout is still to be guessed
    PROSE = "prose"  # each passage is a whole paragraph, still to be cut into sentences
    SEQUENCES = "sequences"  # each passage is one sequence: a message, a spoken line, a listed sentence
    RECORDS = "records"  # each passage is one record's text, perhaps blank, with its layout still unknown
    TABLES = "tables"  # `tables` hold records, whose field is still to be chosen


class Passage(NamedTuple):
    text: str  # it keeps the line breaks that its writer made, as in a message or a verse
    speaker: str | None = None
    starts_document: bool = False  # nothing before it is its context, as at a new chat or a tweet


@dataclass
class Document:
    """The text of one file. Its start is always a document's edge, whatever its first passage says."""

    layout: Layout
    passages: list[Passage] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)  # by a noun whose plural adds "s", or "the ..."
    text: str = ""
    tables: list[Table] = field(default_factory=list)
    encoding: str | None = None  # for the summary; None where the format leaves no choice
    record_field: str | None = None  # the one that the passages came from, as the file spells it
    genre: str | None = None  # "prose" or "list", where the format settles it

    def add(self, text: str, speaker: str | None = None, *, starts_document: bool = False) -> None:
        """Append a passage, tidied. A blank one is dropped."""
        if text := tidy(text):
            name = " ".join(tidy(speaker).split()) if speaker else None
            self.passages.append(Passage(text, name or None, starts_document))

    def leave_out(self, what: str, count: int = 1) -> None:
        if count:
            self.left_out[what] += count

    def parts(self) -> list[list[Passage]]:
        """The passages of each chat, letter or article."""
        parts: list[list[Passage]] = []
        for passage in self.passages:
            if passage.starts_document or not parts:
                parts.append([])
            parts[-1].append(passage)
        return parts

    def spoken_by(self, speaker: str) -> "Document":
        """Only one person's passages. Each chat still starts a document."""
        kept, starts_document = [], False
        for passage in self.passages:
            starts_document = starts_document or passage.starts_document
            if passage.speaker and is_same_name(passage.speaker, speaker):
                kept.append(passage._replace(starts_document=starts_document))
                starts_document = False
        return replace(self, passages=kept, text="")


def is_same_name(one: str, other: str) -> bool:
    return one.casefold().split() == other.casefold().split()


def tidy(text: str) -> str:
    """Without invisible characters, blank lines or runs of spaces."""
    lines = (" ".join(line.split()) for line in re.sub(f"{_COLOUR_CODE}|{_INVISIBLE}", "", text).splitlines())
    return "\n".join(filter(None, lines))


def damaged(file: File, kind: str) -> NotText:
    """`kind` comes with its article, as in "an EPUB book"."""
    return NotText(
        f"Cannot read {file.label} as {kind}: it is damaged, cut short or something else; "
        "get a fresh copy, or name its format with --as."
    )


def too_complex(label: str) -> Unreadable:
    return Unreadable(
        f"{label} would take far more time or memory to read than its size warrants; save it as plain text."
    )


@contextmanager
def damage_reported(file: File, kind: str, *errors: type[Exception]) -> Iterator[None]:
    """Turns the errors by which a parser rejects a file into one line."""
    try:
        yield
    except (LmreplError, MemoryError):
        raise
    except errors as error:
        raise damaged(file, kind) from error

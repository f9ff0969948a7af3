"""Opens a file or a pipe as a stream: of its lines, of its records, or of a document's sentences."""

import io
import logging
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from pathlib import PurePath

from lmrepl.errors import CorpusError, OptionError
from lmrepl.reading import batches
from lmrepl.reading.batches import Batch, Stream
from lmrepl.reading.document import File, Layout
from lmrepl.reading.files import Source, read_bytes, uncompressed_name
from lmrepl.reading.formats import registry
from lmrepl.reading.formats.fields import Records, listed
from lmrepl.reading.formats.records import read_sheets
from lmrepl.reading.options import ReadOptions
from lmrepl.reading.stream import LineStream

log = logging.getLogger("lmrepl")

# How a zip, a PDF, RTF, an old Office file, Parquet and a tar archive begin.
_BINARY = rb"(?s)PK\x03\x04|%PDF-\d|\{\\rtf|\xd0\xcf\x11\xe0|PAR1[\0-\x1f]|.{257}ustar[\0 ]"
_JSON_OBJECT = r'\s*(?:\[\s*)?\{\s*"(?:[^"\\\n]|\\.)*"\s*:'


def open_stream(
    path: Source, fields: Sequence[str] = (), read: ReadOptions | None = None, skip_bad: bool = False
) -> Stream:
    """`path` is "-" for standard input. Records need `fields` only if several of theirs hold text."""
    read = read or ReadOptions()
    stream = _open(path, fields, read, skip_bad)
    if stream.fields and not fields:
        log.info("Reading the field %s of each record; --field names another.", stream.fields[0])
    if read.no_header and not stream.columns:
        raise OptionError("--no-header is for a table; leave it out, or name a column with --field NUMBER.")
    if skip_bad and not stream.fields:
        raise OptionError("--skip-bad passes over broken records, and these are plain lines; leave it out.")
    return stream


def _open(path: Source, fields: Sequence[str], read: ReadOptions, skip_bad: bool) -> Stream:
    lines = LineStream(path, read.encoding)
    ending = uncompressed_name(PurePath(path)).suffix.lower()
    named = registry.named(read.file_format) if read.file_format else None
    is_binary = re.match(_BINARY, lines.head) or any(
        ending in f.endings for f in registry.FORMATS if f.binary
    )
    if is_binary or read.speaker or named not in (None, registry.TEXT, registry.RECORDS):
        if not lines.is_file:
            raise CorpusError(
                f"Only lines and records can be piped; save {lines.name}, and give it to --file."
            )
        if (table := _binary_table(path, ending, lines, fields, read)) is not None:
            return batches.of_records(table, skip_bad)
        if fields:
            raise OptionError(f"--field is for one file of records, which {lines.name} is not; leave it out.")
        return Stream(_sentences(path, read))
    if named is registry.TEXT:
        if fields:
            raise OptionError("--as text reads whole lines; leave it out, or --field.")
    elif fields or named or ending in registry.RECORDS.endings or re.match(_JSON_OBJECT, lines.opening):
        return batches.of_records_in(lines, fields, read.no_header, skip_bad)
    return batches.of_lines(lines)


def _binary_table(
    path: Source, ending: str, lines: LineStream, fields: Sequence[str], read: ReadOptions
) -> Records | None:
    """The rows of Parquet or of a workbook; None for any other file."""
    if ending == ".parquet" or lines.head.startswith(b"PAR1"):
        from lmrepl.reading.formats.parquet import read_rows

        _refuse_text_options(read, lines.name, has_header=True)
        is_compressed = uncompressed_name(PurePath(path)) != PurePath(path)
        return read_rows(
            io.BytesIO(read_bytes(path)) if is_compressed else os.fspath(path), fields, lines.name
        )
    file = File(lines.name, ending, read_bytes(path), read)
    format = registry.named(read.file_format) if read.file_format else registry.recognise_binary(file)
    if format is not registry.named("xlsx"):
        return None
    _refuse_text_options(read, lines.name, has_header=False)
    tables = format.read(file).tables
    first, *others = read_sheets(tables, fields, file) or [Records(iter(()), fields or ["text"], ())]
    for other in others:
        if other.names != first.names:
            raise CorpusError(
                f"The sheets of {lines.name} have different columns ({listed(first.names)}, and then "
                f"{listed(other.names)}); save the one that you want by itself."
            )
    if len(tables) > len(others) + 1:
        log.info("Left out the sheets of %s that lack the field %s.", lines.name, first.fields[0])
    return replace(first, unread=chain(first.unread, *(other.unread for other in others)))


def _refuse_text_options(read: ReadOptions, name: str, has_header: bool) -> None:
    given = {
        "--encoding": read.encoding,
        "--speaker": read.speaker,
        "--no-header": has_header and read.no_header,
    }
    for flag, value in given.items():
        if value:
            raise OptionError(f"{flag} does not apply to {name}; leave it out.")


def _sentences(path: Source, read: ReadOptions) -> Iterator[Batch]:
    """A document as a corpus has it, a sentence or a message at a time. An archive's text keeps its lines."""
    from lmrepl.corpus.passages import passages
    from lmrepl.corpus.sources import documents, find_all
    from lmrepl.corpus.summary import Summary

    summary = Summary()
    for where, document in documents(find_all([path]), read, summary):
        if document.layout is Layout.UNKNOWN:
            yield batches.of_texts(document.text.removesuffix("\n").split("\n"))
            continue
        blocks, split, *_ = passages(document, str(where), read, None, summary.left_out)
        for block, _ in blocks:
            if texts := list(filter(str.strip, block)):
                yield batches.of_texts(_cut(texts) if split == "prose" else texts)
    if omissions := summary.omissions():
        log.info("Left out of %s: %s.", path, ", ".join(omissions))


def _cut(paragraphs: list[str]) -> list[str]:
    """Into sentences, as they are written, by the rules of their language."""
    from lmrepl.corpus.loading import corpus_from_text
    from lmrepl.tokens.recognition import rules_for, sample_of

    rules = rules_for(sample_of("\n".join(paragraphs)))
    codec = corpus_from_text("a", "", ReadOptions("prose")).under_rules(rules).codec
    sentences = []
    for paragraph in paragraphs:
        starts = [tokens[0].start for tokens in codec.align(paragraph)[1:]]
        sentences += [paragraph[start:stop].strip() for start, stop in pairwise([0, *starts, len(paragraph)])]
    return sentences

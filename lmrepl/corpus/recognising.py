"""Reads one file by the format that it seems to have, and names a better one if that fails."""

from contextlib import suppress

from lmrepl.corpus.running_text import require_running_text
from lmrepl.errors import CorpusError, LmreplError
from lmrepl.reading.budget import Budget
from lmrepl.reading.document import Document, File, Layout
from lmrepl.reading.formats import registry
from lmrepl.reading.formats.registry import Format

_MAX_TRIED_BYTES = 16 << 20  # a larger file would keep its refusal waiting


def read_file(file: File) -> tuple[Format, Document]:
    format, options = registry.recognise(file), file.options
    try:
        document = format.read(file)
        if document.layout is Layout.TABLES:
            from lmrepl.reading.formats.records import of_tables

            document = of_tables(document, file)
        if format is registry.TEXT and not (options.is_literal or options.keep_lines):
            require_running_text(document.text, file)
    except CorpusError as refusal:
        if not file.in_folder and (other := _format_that_works(file, format)):
            refusal.args = (f"{refusal} It can be read as {other.title}, with --as {other.name}.",)
        raise
    return format, document


def _format_that_works(file: File, failed: Format) -> Format | None:
    if len(file.data) > _MAX_TRIED_BYTES or file.options.field is not None:
        return None
    file.budget = Budget()
    others = [format for format in registry.FORMATS if format.module != failed.module]
    for is_likely in (_has_signature, _is_worth_a_try):
        for format in others:
            with suppress(LmreplError):
                if is_likely(format, file) and _gives_text(format.read(file)):
                    return format
    return None


def _has_signature(format: Format, file: File) -> bool:
    return bool(format.matches and format.matches(file))


def _is_worth_a_try(format: Format, file: File) -> bool:
    if format is registry.HTML:
        return file.head.startswith("<")
    return file.head.startswith(("\\", "%")) if format.name == "latex" else format.is_strict


def _gives_text(document: Document) -> bool:
    """More than it leaves out, since a reader may pass over all that is not its own."""
    others = sum(document.left_out.values()) - document.left_out["time stamp"]
    return bool(document.text or document.tables) or 4 * len(document.passages) > others

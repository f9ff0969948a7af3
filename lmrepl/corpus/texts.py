"""A corpus as strings, for models that cut text into tokens in their own way.

A document is a file, a record, a tweet, a chat, or what lies between two <|endoftext|> marks.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from lmrepl.corpus.corpus import Edge
from lmrepl.corpus.passages import exact_lines, passages
from lmrepl.corpus.sources import documents, find_all
from lmrepl.corpus.summary import Summary
from lmrepl.reading.files import Source
from lmrepl.reading.options import ReadOptions


class DocumentText(NamedTuple):
    passages: list[str]  # none is blank, and none holds a line break
    edges: list[Edge]  # before each passage; the first is DOCUMENT
    split: str  # under "prose" a passage is a paragraph; otherwise it is one sentence, line or message


def document_lines(
    sources: Sequence[Source], read: ReadOptions, summary: Summary | None = None
) -> Iterator[list[str]]:
    """Each document as the lines that `keep_lines` reads, without their ends. A blank line is "".

    For plain text, a "\\n" after each line gives the file back, but for CRs, a BOM and Project Gutenberg's
    licence. A message is "Name: text", and a blank line parts the paragraphs of a book or a page.
    """
    read, summary = replace(read, keep_lines=True), summary or Summary()
    for _, document in documents(find_all(sources), read, summary):
        yield from exact_lines(document, read, summary.left_out)


def document_passages(
    sources: Sequence[Source], read: ReadOptions, summary: Summary | None = None
) -> Iterator[DocumentText]:
    """Each document as the tokeniser would be given it: cleaned, and with wrapped lines rejoined."""
    summary = summary or Summary()
    for where, document in documents(find_all(sources), read, summary):
        found = passages(document, str(where), read, None, summary.left_out)
        current, edge = DocumentText([], [], found.split), Edge.DOCUMENT
        for block, edges in found.blocks:
            for text, own_edge in zip(block, edges.tolist(), strict=True):
                edge = max(edge, Edge(own_edge))
                if not text.strip():
                    continue  # its edge passes on to the next passage
                if edge is Edge.DOCUMENT and current.passages:
                    yield current
                    current = DocumentText([], [], found.split)
                current.passages.append(text)
                current.edges.append(edge)
                edge = Edge.NONE
        if current.passages:
            yield current

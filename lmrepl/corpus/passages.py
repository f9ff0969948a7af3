"""From a document to its passages, the spans of text that no sentence runs out of, and their edges."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from lmrepl.corpus import cleaning, layout
from lmrepl.corpus.corpus import Edge
from lmrepl.ids import Array
from lmrepl.reading.document import Document, Layout
from lmrepl.reading.options import ReadOptions


class Passages(NamedTuple):
    # Passages, and the edge before each. Made a block at a time, so that a large text is never held twice.
    blocks: Iterator[tuple[list[str], Array]]
    split: str  # under "prose" a passage is still to be cut into sentences; otherwise it is one


def passages(
    document: Document, label: str, read: ReadOptions, model_split: str | None, left_out: Counter[str]
) -> Passages:
    """Adds what it drops to `left_out`. `model_split` is given for text that a model is tested on."""
    is_records = document.layout is Layout.RECORDS
    texts = [passage.text for passage in document.passages] if is_records else [document.text]
    text, is_book = "\n\n".join(texts), False
    if not read.as_is:
        books = cleaning.without_licence(text)
        if is_book := books != [text]:
            texts, text = books, "\n\n".join(books)
        left_out["the Project Gutenberg header and licence"] += 1 if is_book else 0
    left_out.update(document.left_out)

    sample = layout.sample(text)
    if not read.as_is and model_split is None and layout.is_tokenized(sample):
        warning = "%s looks tokenised already; --pretokenized would keep its tokens as they are."
        logging.getLogger("lmrepl").warning(warning, label)
    split, edge, rejoin = _choose_split(sample, read, model_split)
    blocks: Iterable[list[str]] = layout.blocks(text, "\n\n" if rejoin else "\n")
    sizes = []  # of each record, in passages
    if is_records and rejoin:
        sizes = [len(layout.paragraphs(record.split("\n"))) for record in texts]
    elif is_records:
        sizes = [record.count("\n") + 2 for record in texts]  # its lines, and the blank one after it
    if is_records or read.as_is:
        blocks = map(layout.paragraphs, blocks) if rejoin else blocks
    elif edge is Edge.PARAGRAPH:
        blocks = _paragraphs(blocks, rejoin, is_book, left_out)
        blocks = map(layout.mend_breaks, blocks) if split == "prose" else blocks
    elif read.split == "auto":
        blocks = _spoken(blocks, left_out)
    return Passages(_with_edges(blocks, edge, np.cumsum([0, *sizes])), split)


def _choose_split(sample: list[str], read: ReadOptions, model_split: str | None) -> tuple[str, Edge, bool]:
    """The split, the edge that parts passages, and whether lines are joined to make them."""
    if read.split == "paragraphs" or (read.split == "auto" and model_split == "paragraphs"):
        return "paragraphs", Edge.PARAGRAPH, True
    if read.as_is or read.split == "lines":
        return "lines", Edge.LINE, False
    if read.split == "prose":
        return "prose", Edge.PARAGRAPH, not layout.has_long_lines(sample)
    wrapped = layout.is_wrapped(sample)
    if wrapped or (model_split != "lines" and layout.has_paragraph_lines(sample)):
        return "prose", Edge.PARAGRAPH, wrapped
    return model_split or "lines", Edge.LINE, False


def _with_edges(blocks: Iterable[list[str]], edge: Edge, starts: Array) -> Iterator[tuple[list[str], Array]]:
    """`starts` numbers the passages that begin a document. A blank line is a paragraph break."""
    for block in blocks:
        filled = np.fromiter(map(bool, map(str.strip, block)), bool, len(block))
        edges = np.where(filled, edge, Edge.PARAGRAPH).astype(np.uint8)
        here, later = np.split(starts, [np.searchsorted(starts, len(block))])
        edges[here], starts = Edge.DOCUMENT, later - len(block)
        yield block, edges


def _spoken(blocks: Iterable[list[str]], left_out: Counter[str]) -> Iterator[list[str]]:
    for lines in blocks:
        spoken = cleaning.without_speakers(lines)
        left_out["speaker line"] += len(lines) - len(spoken)
        yield spoken


def _paragraphs(
    blocks: Iterable[list[str]], rejoin: bool, is_book: bool, left_out: Counter[str]
) -> Iterator[list[str]]:
    for number, lines in enumerate(blocks):
        plain = cleaning.without_chapter_lines(lines)
        paragraphs = layout.paragraphs(plain) if rejoin else list(filter(None, map(str.strip, plain)))
        kept = cleaning.without_headings(paragraphs, title_page=is_book and number == 0)
        left_out["heading"] += plain.count("") - lines.count("") + len(paragraphs) - len(kept)
        yield kept

"""From a document to its passages, the spans of text that no sentence runs out of, and their edges."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lmrepl.corpus import cleaning, layout
from lmrepl.ids import Array
from lmrepl.reading.document import Document, Layout, Passage
from lmrepl.reading.files import without_direction_marks
from lmrepl.reading.options import ReadOptions
from lmrepl.reading.wrapping import join_lines
from lmrepl.tokens.edges import Edge

_BLOCK_PASSAGES = 20_000


class Passages(NamedTuple):
    # Passages, and the edge before each. Made a block at a time, so that a large text is never held twice.
    blocks: Iterator[tuple[list[str], Array]]
    split: str  # under "prose" a passage is still to be cut into sentences; otherwise it is one
    genre: str
    speakers: Sequence[str | None] = ()  # one for each passage, where the format names them


def passages(
    document: Document, label: str, read: ReadOptions, model_split: str | None, left_out: Counter[str]
) -> Passages:
    """Adds what it drops to `left_out`. `model_split` is given for text that a model is tested on."""
    if read.keep_lines:
        documents = exact_lines(document, read, left_out)
        lines = [line for each in documents for line in each]
        starts = np.cumsum([0, *map(len, documents)])
        genre = document.genre or layout.genre_of("\n".join(lines), "lines")
        return Passages(_with_edges(_in_blocks(lines), Edge.LINE, starts), "lines", genre)
    if document.layout is Layout.SEQUENCES:
        return _sequences(document, read, model_split)
    return _laid_out(document, label, read, model_split, left_out)


def exact_lines(document: Document, read: ReadOptions, left_out: Counter[str]) -> list[list[str]]:
    """The lines of each document in a file, blank ones included."""
    if document.layout is Layout.SEQUENCES:
        return ["\n".join(map(_with_speaker, chat)).split("\n") for chat in document.parts()]
    texts, _ = _without_licence(_texts(document, read), read, left_out)
    return [text.removesuffix("\n").split("\n") for text in texts if text.strip()]


def _with_speaker(passage: Passage) -> str:
    return f"{passage.speaker}: {passage.text}" if passage.speaker else passage.text


def _texts(document: Document, read: ReadOptions) -> list[str]:
    """One text for each document in a file."""
    if document.layout is Layout.RECORDS:
        texts = [passage.text for passage in document.passages]
    else:
        texts = ["\n\n".join(passage.text for passage in each) for each in document.parts()] or [
            document.text
        ]
    if read.is_literal:
        return texts
    return [part for text in texts for part in cleaning.split_at_end_marks(text)]


def _without_licence(texts: list[str], read: ReadOptions, left_out: Counter[str]) -> tuple[list[str], bool]:
    """The texts, and whether they are Project Gutenberg's books."""
    text = "\n\n".join(texts)
    if read.as_is or (books := cleaning.without_licence(text)) == [text]:
        return texts, False
    left_out["the Project Gutenberg header and licence"] += 1
    return books, True


def _sequences(document: Document, read: ReadOptions, model_split: str | None) -> Passages:
    """A message stays whole, unless it is asked for in sentences."""
    texts = [join_lines(passage.text.split("\n")) for passage in document.passages]
    starts = [place for place, passage in enumerate(document.passages) if passage.starts_document]
    split = (model_split or "lines") if read.split == "auto" else read.split
    genre = document.genre or layout.genre_of("\n".join(texts), split)
    blocks = _with_edges(_in_blocks(texts), Edge.LINE, np.array([0, *starts]))
    # Subtitles name speakers too, but what they hold is prose.
    return Passages(blocks, split, genre, [each.speaker for each in document.passages if genre == "list"])


def _in_blocks(texts: list[str]) -> Iterator[list[str]]:
    return (texts[start : start + _BLOCK_PASSAGES] for start in range(0, len(texts), _BLOCK_PASSAGES))


def _laid_out(
    document: Document, label: str, read: ReadOptions, model_split: str | None, left_out: Counter[str]
) -> Passages:
    """Text in lines, which may be wrapped, may be a paragraph each, or may be a sequence each."""
    texts = _texts(document, read)
    is_records = document.layout is Layout.RECORDS or len(texts) > 1
    texts, is_book = _without_licence(texts, read, left_out)
    if not read.is_literal:
        texts = [_without_marks(text, read, left_out) for text in texts]
    text = "\n\n".join(texts)

    sample = layout.sample(text)
    if not read.as_is and model_split is None and layout.is_tokenized(sample):
        warning = "%s looks tokenised already; --pretokenized would keep its tokens as they are."
        logging.getLogger("lmrepl").warning(warning, label)
    in_paragraphs = document.layout is Layout.PROSE or (
        document.layout is Layout.RECORDS and model_split != "lines" and layout.have_paragraphs(texts)
    )
    split, edge, rejoin = _choose_split(sample, read, model_split, in_paragraphs)
    if rejoin and split == "prose":
        texts = list(map(layout.with_items_apart, texts))
        text = "\n\n".join(texts)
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
    genre = "list" if document.record_field else layout.genre_of(text, split)
    return Passages(_with_edges(blocks, edge, np.cumsum([0, *sizes])), split, genre)


def _without_marks(text: str, read: ReadOptions, left_out: Counter[str]) -> str:
    if read.split == "auto":
        text, labels = cleaning.without_section_labels(text)
        if labels:
            left_out["section label"] += labels
    return without_direction_marks(text)


def _choose_split(
    sample: list[str], read: ReadOptions, model_split: str | None, in_paragraphs: bool
) -> tuple[str, Edge, bool]:
    """The split, the edge that parts passages, and whether lines are joined to make them."""
    if read.split == "paragraphs" or (read.split == "auto" and model_split == "paragraphs"):
        return "paragraphs", Edge.PARAGRAPH, True
    if read.as_is or read.split == "lines":
        return "lines", Edge.LINE, False
    if in_paragraphs:
        return "prose", Edge.PARAGRAPH, True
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

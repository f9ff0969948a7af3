"""From a document to its passages: the stretches of text that no sentence runs out of."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lmrepl.corpus import cleaning, layout
from lmrepl.corpus.sources import Document
from lmrepl.reading.files import tidy
from lmrepl.reading.options import ReadOptions

LICENCE = "Project Gutenberg header and licence"
MARKDOWN = "Markdown formatting"

_RECORD_KINDS = (".csv", ".tsv", ".jsonl", ".ndjson", ".json")
_MARKDOWN_KINDS = (".md", ".markdown")


class Passages(NamedTuple):
    slabs: Iterable[list[str]]  # made one at a time, so that a large text is never held twice
    split: str  # under "prose" a passage is still to be cut into sentences; otherwise it is one
    field: str | None = None  # where the text came from records


def passages(
    document: Document, read: ReadOptions, pretokenized: bool, model_split: str | None, left_out: Counter[str]
) -> Passages:
    """Adds what it drops to `left_out`. `model_split` is given for text that a model is tested on."""
    text, field = _field_text(document, read.field)
    split = "paragraphs" if read.split == "auto" and model_split == "paragraphs" else read.split
    if pretokenized:
        if split == "paragraphs":
            return Passages(map(layout.paragraphs, layout.slabs(text, "\n\n")), split, field)
        return Passages(layout.slabs(text, "\n"), "lines", field)

    body = cleaning.without_licence(text)
    is_book = len(body) != len(text)
    left_out[LICENCE] += is_book
    if document.kind in _MARKDOWN_KINDS:
        text, body = body, cleaning.without_markdown(body)
        left_out[MARKDOWN] += body != text
    sample = layout.sample(body)
    if model_split is None and layout.is_tokenized(sample):
        logging.getLogger("lmrepl").warning(
            "%s looks tokenised already; --pretokenized would keep its tokens as they are.", document.label
        )
    if split == "lines":
        return Passages(layout.slabs(body, "\n"), split, field)

    if split == "auto":
        rejoin = layout.is_wrapped(sample)
        if not rejoin and (model_split == "lines" or not layout.has_paragraph_lines(sample)):
            slabs = layout.slabs(body, "\n")
            return Passages(slabs if field else _spoken(slabs, left_out), model_split or "lines", field)
        split = "prose"
    else:
        rejoin = split == "paragraphs" or not layout.has_long_lines(sample)
    slabs = layout.slabs(body, "\n\n" if rejoin else "\n")
    if field:
        return Passages(map(layout.paragraphs, slabs) if rejoin else slabs, split, field)
    slabs = _paragraphs(slabs, rejoin, is_book, left_out)
    return Passages(map(layout.mend_breaks, slabs) if split == "prose" else slabs, split)


def _spoken(slabs: Iterable[list[str]], left_out: Counter[str]) -> Iterator[list[str]]:
    for lines in slabs:
        spoken = cleaning.without_speakers(lines)
        left_out["speaker line"] += len(lines) - len(spoken)
        yield spoken


def _paragraphs(
    slabs: Iterable[list[str]], rejoin: bool, is_book: bool, left_out: Counter[str]
) -> Iterator[list[str]]:
    for number, lines in enumerate(slabs):
        plain = cleaning.without_chapter_lines(lines)
        blocks = layout.paragraphs(plain) if rejoin else list(filter(None, map(str.strip, plain)))
        kept = cleaning.without_headings(blocks, title_page=is_book and number == 0)
        left_out["heading"] += plain.count("") - lines.count("") + len(blocks) - len(kept)
        yield kept


def _field_text(document: Document, field: str | None) -> tuple[str, str | None]:
    """The text of a document's records, a block for each, and the field's name; plain text as it is."""
    text = document.text
    named = field is not None and not document.in_folder
    if not (named or document.kind in _RECORD_KINDS or _looks_like_json_lines(text)):
        return text, None
    from lmrepl.reading.records import read_records

    records = read_records(text.split("\n"), field, document.label)
    return tidy("\n\n".join(record.text for record in records)), records.field


def _looks_like_json_lines(text: str) -> bool:
    first = text[:100_000].lstrip().partition("\n")[0].rstrip()
    return first.startswith('{"') and first.endswith("}") and '":' in first

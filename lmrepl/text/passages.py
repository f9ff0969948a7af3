"""From a document to its passages: the stretches of text that no sentence runs out of."""

from collections import Counter
from typing import NamedTuple

from lmrepl.text import cleaning, layout
from lmrepl.text.options import ReadOptions
from lmrepl.text.sources import Document

LICENCE = "Project Gutenberg header and licence"

_RECORD_KINDS = (".csv", ".tsv", ".jsonl", ".ndjson")


class Passages(NamedTuple):
    lines: list[str]
    split: str  # under "prose" a passage is still to be cut into sentences; otherwise it is one
    field: str | None = None  # where the text came from records


def passages(
    document: Document, read: ReadOptions, pretokenized: bool, model_split: str | None, left_out: Counter[str]
) -> Passages:
    """`model_split` is given for text that a model will be tested on. What is dropped is counted in `left_out`."""
    text, field = _field_text(document, read.field)
    if not pretokenized:
        body = cleaning.without_licence(text)
        left_out[LICENCE] += len(body) != len(text)
        text = body
    lines = text.split("\n")

    split = read.split
    if split == "auto" and model_split == "paragraphs":
        split = "paragraphs"
    if split == "lines" or (pretokenized and split == "auto"):
        return Passages(lines, "lines", field)
    if pretokenized:
        return Passages(layout.paragraphs(lines), split, field)

    sample = layout.sample(lines)
    if split == "paragraphs" or (
        layout.is_wrapped(sample) if split == "auto" else not layout.has_long_lines(sample)
    ):
        blocks = layout.paragraphs(lines)
    elif split == "prose" or (model_split != "lines" and layout.has_paragraph_lines(sample)):
        blocks = list(filter(None, map(str.strip, lines)))
    else:
        spoken = lines if field else cleaning.without_speakers(lines)
        left_out["speaker line"] += len(lines) - len(spoken)
        return Passages(spoken, model_split or "lines", field)
    body_blocks = blocks if field else cleaning.without_headings(blocks) or blocks
    left_out["heading"] += len(blocks) - len(body_blocks)
    return Passages(body_blocks, "prose" if split == "auto" else split, field)


def _field_text(document: Document, field: str | None) -> tuple[str, str | None]:
    """The text of a document's records, a block for each, and the field's name; plain text as it is."""
    text = document.text
    if field is None and document.kind not in _RECORD_KINDS and not _looks_like_json_lines(text):
        return text, None
    from lmrepl.text.files import tidy
    from lmrepl.text.records import read_records

    records = read_records(text.split("\n"), field, document.label)
    return tidy("\n\n".join(record.text for record in records)), records.field


def _looks_like_json_lines(text: str) -> bool:
    first = text[:100_000].lstrip().partition("\n")[0].rstrip()
    return first.startswith('{"') and first.endswith("}") and '":' in first

"""Markdown without its code blocks, headings, tables, bullets and the targets of links."""

import re

from lmrepl.reading.document import Document, File
from lmrepl.reading.formats import registry

_MARKS = (
    (r"(?s)\A---\n.{0,2000}?\n---\n", ""),  # front matter
    (r"(?m)^ {0,3}(?:#{1,6} |\||\[[^]\n]{1,100}\]: |[-=*_]{3,} *$).*", ""),  # headings, tables and rules
    (r"(?m)^(?: {0,3}> ?)+", ""),
    (r"(?m)^ {0,12}(?:[-*+]|\d{1,3}[.)]) (?:\[[ xX]\] )?", "\n"),  # an item is a paragraph
    (r"!\[[^]\n]{0,200}\]\([^)\n]{0,500}\)|`|~~", ""),
    (r"\[([^][]{1,200})\]\([^)\n]{0,500}\)", r"\1"),
)


def read(file: File) -> Document:
    document = (registry.RECORDS if registry.is_records(file) else registry.TEXT).read(file)
    text = _without_marks(document.text)
    passages = [passage._replace(text=_without_marks(passage.text)) for passage in document.passages]
    if not file.options.as_is and (text, passages) != (document.text, document.passages):
        document.text, document.passages = text, passages
        document.left_out["the Markdown formatting"] = 1
    return document


def _without_marks(text: str) -> str:
    text = "\n".join(re.split(r"(?m)^ {0,8}```.*", text)[::2])
    for pattern, replacement in _MARKS:
        text = re.sub(pattern, replacement, text)
    return text

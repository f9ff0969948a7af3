"""Markdown's paragraphs and list items, without their marks.

Line breaks stay where they were and the layout is left to be guessed, as a .md file may well be a list of
lines or a poem.
"""

import re

from markdown_it import MarkdownIt
from markdown_it.token import Token

from lmrepl.reading.document import Document, File, Layout

_PARSER = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
_FRONT_MATTER = re.compile(r"(?s)(---|\+\+\+) *\n(?=[\w\"#]).{0,5000}?\n\1 *(?:\n|\Z)")
_CHECKBOX_OR_NOTE_MARK = re.compile(r"\A\[[ xX]\] |\[\^[\w-]{1,20}\]:?")
_LEFT_OUT = {
    "heading_open": "heading",
    "table_open": "table",
    "fence": "code block",
    "code_block": "code block",
}


def read(file: File) -> Document:
    found = Document(Layout.PROSE)
    text = file.text
    if front_matter := _FRONT_MATTER.match(text):
        found.leave_out("metadata block")
        text = text[front_matter.end() :]
    add_blocks(text, found, file)
    paragraphs = "\n\n".join(passage.text for passage in found.passages)
    return Document(Layout.UNKNOWN, text=paragraphs, left_out=found.left_out)


def add_blocks(markdown: str, document: Document, file: File) -> None:
    previous = ""
    for token in _PARSER.parse(markdown):
        if token.type in _LEFT_OUT:
            document.leave_out(_LEFT_OUT[token.type])
        elif token.type == "html_block":
            from lmrepl.reading.formats.html import add_paragraphs

            add_paragraphs(token.content, document, file)
        elif previous == "paragraph_open":
            document.add(_CHECKBOX_OR_NOTE_MARK.sub("", "".join(map(_text, token.children or []))))
        previous = token.type


def _text(token: Token) -> str:
    if token.type in ("text", "code_inline"):
        return token.content
    is_break = token.type in ("softbreak", "hardbreak") or token.content.lower().startswith("<br")
    return "\n" if is_break else ""

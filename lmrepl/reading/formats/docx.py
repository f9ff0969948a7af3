"""A Word document's paragraphs, with its tables and text boxes, as they read with all changes accepted.

Headers, footers, footnotes and comments are other parts of the package, and are not read.
"""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from lmrepl.reading.document import Document, File, Layout
from lmrepl.reading.formats.packages import parse_part, walk_part
from lmrepl.reading.formats.signatures import WORD_MAIN_PART
from lmrepl.reading.zips import Zip

_STYLES = "word/styles.xml"
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_OTHER_PARTS = {"header": "running head", "footer": "footer"}
# Deleted and moved text, the readings above Japanese words, and formatting as it was before a change.
_SKIPPED = ("del", "moveFrom", "rt", "pPrChange", "rPrChange")
_OFF = ("0", "false", "off")


def read(file: File) -> Document:
    package = Zip(file, "a Word document")
    main = min((name for name in package.sizes if re.fullmatch(WORD_MAIN_PART, name)), default="")
    body = _Body()
    walk_part(package, main, body)
    styles, embedded = _styles_left_out(package), _embedded_parts(package, main) if body.embeds else {}
    document = Document(Layout.PROSE)
    for paragraph in body.paragraphs:
        text = "".join(paragraph.parts)
        if paragraph.embeds is not None:
            _add_embedded(package, embedded.pop(paragraph.embeds, ""), document)
        elif paragraph.style not in styles:
            document.add(text)
        elif text.strip():
            document.leave_out(styles[paragraph.style])
    for name in package.sizes:
        if part := re.fullmatch(r"word/(header|footer)\d*\.xml", name):
            document.leave_out(_OTHER_PARTS[part[1]])
    document.leave_out("footnote", body.notes)
    return document


@dataclass(slots=True)
class _Paragraph:
    parts: list[str] = field(default_factory=list)
    style: str | None = None
    runs_on: bool = False  # the mark at its end was deleted
    embeds: str | None = None  # the id of a document that stands in its place


class _Body:
    """Takes the parser's events. A text box has paragraphs of its own, inside a run of another."""

    def __init__(self) -> None:
        self.paragraphs: list[_Paragraph] = []
        self.notes, self.embeds = 0, False
        self._path = ["", "", ""]  # the names of the open elements
        self._open: list[_Paragraph] = []
        self._unfinished: _Paragraph | None = None
        self._skipped_depth = 0
        self._written = self._written_before_choice = 0  # counts of parts

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if self._skipped_depth:
            self._skipped_depth += 1
            return
        name, parent = _local(tag), self._path[-1]
        if name in ("del", "moveFrom") and self._path[-3:] == ["p", "pPr", "rPr"]:
            self._open[-1].runs_on = True
        # A fallback repeats a text box for old programs, but is the only text of an emoji.
        if name in _SKIPPED or (name == "Fallback" and self._written > self._written_before_choice):
            self._skipped_depth = 1
            return
        if name == "vanish" and self._path[-2] == "r" and _attribute(attributes, "val") not in _OFF:
            del self._path[-2:]
            self._skipped_depth = 3  # this element, the run's properties and the run
            return
        self._path.append(name)
        if name == "p":
            self._begin_paragraph()
        elif name == "Choice":
            self._written_before_choice = self._written
        elif name == "altChunk":
            self.embeds = True
            self.paragraphs.append(_Paragraph(embeds=_attribute(attributes, "id") or ""))
        elif name in ("footnoteReference", "endnoteReference"):
            self.notes += 1
        elif name == "pStyle" and self._open:
            self._open[-1].style = _attribute(attributes, "val")
        elif name in _CHARACTERS and parent == "r":
            self._write(_CHARACTERS[name])

    def end(self, tag: str) -> None:
        if self._skipped_depth:
            self._skipped_depth -= 1
            return
        name = self._path.pop()
        if name == "p":
            paragraph = self._open.pop()
            self._unfinished = paragraph if paragraph.runs_on else None
        elif name == "tc":  # no paragraph runs on out of its cell
            self._unfinished = None

    def data(self, text: str) -> None:
        if self._path[-1] == "t" and not self._skipped_depth:
            self._write(text)

    def close(self) -> None:
        pass

    def _begin_paragraph(self) -> None:
        paragraph, self._unfinished = self._unfinished, None
        if paragraph is None:
            self.paragraphs.append(paragraph := _Paragraph())
        paragraph.style, paragraph.runs_on = None, False  # the mark that is kept holds the style
        self._open.append(paragraph)

    def _write(self, text: str) -> None:
        if self._open:
            self._open[-1].parts.append(text)
            self._written += 1


def _styles_left_out(package: Zip) -> dict[str | None, str]:
    """By each style's id. The id is in the writer's language, but a built-in style's name is English."""
    styles: dict[str | None, str] = {}
    for style in parse_part(package, _STYLES).iter("{*}style") if _STYLES in package.sizes else ():
        names = (_attribute(each.attrib, "val") or "" for each in style.iterchildren("{*}name"))
        name = next(names, "").lower()
        if re.fullmatch(r"heading \d|title|subtitle|toc heading", name):
            styles[_attribute(style.attrib, "styleId") or name] = "heading"
        elif re.fullmatch(r"toc \d", name):
            styles[_attribute(style.attrib, "styleId") or name] = "contents line"
    return styles


def _embedded_parts(package: Zip, main: str) -> dict[str, str]:
    """By id. Without a list of relationships, a part's own name is the only clue."""
    listing = f"word/_rels/{posixpath.basename(main)}.rels"
    if listing not in package.sizes:
        return {posixpath.basename(name).partition(".")[0]: name for name in package.sizes}
    return {
        each.get("Id", ""): posixpath.normpath(posixpath.join("/word", each.get("Target", ""))).lstrip("/")
        for each in parse_part(package, listing).iter("{*}Relationship")
    }


def _add_embedded(package: Zip, name: str, document: Document) -> None:
    """Programs that write Word documents from HTML embed the page, alone or as MIME."""
    import email

    from lmrepl.reading.formats import html, mail

    file, ending = package.file, posixpath.splitext(name)[1].lower()
    if name not in package.sizes or ending not in (".html", ".htm", ".xhtml", ".mht", ".mhtml", ".txt"):
        document.leave_out("embedded document")
        return
    part = File(file.label, ending, package.read_markup(name))
    if "htm" in ending and ending != ".mhtml":
        html.add_paragraphs(part.text, document, file)
        return
    text = part.text if ending == ".txt" else mail.body(email.message_from_bytes(part.data), part, document)
    for paragraph in text.split("\n" if ending == ".txt" else "\n\n"):
        document.add(paragraph)


def _attribute(attributes: Any, name: str) -> str | None:
    """In any namespace, as strict and transitional documents have different ones."""
    return next((str(value) for key, value in attributes.items() if _local(str(key)) == name), None)


def _local(name: str) -> str:
    return name.rpartition("}")[2]

"""A web page's visible text."""

import html
import re
from collections.abc import Mapping
from typing import Any, NamedTuple, cast

from lxml import etree

from lmrepl.reading.document import Document, File, Layout, tidy, too_complex
from lmrepl.reading.formats.wikipedia import APPENDICES

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = _HEADINGS | {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl"),
    *("dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend", "li", "main"),
    *("nav", "ol", "p", "pre", "section", "summary", "table", "td", "th", "tr", "ul"),
}
_UNSEEN = {
    *("title", "script", "style", "template", "noscript", "noframes", "iframe", "object", "svg", "canvas"),
    *("audio", "video", "select", "datalist", "button", "textarea", "annotation", "rt", "rp"),
}
# These have no content and no end tag, which libxml2 does not know of them.
_VOID = {"embed", "source", "track", "wbr", "keygen", "bgsound"}
_HIDING_STYLE = re.compile(r"(?i)display\s*:\s*none|visibility\s*:\s*hidden")
# What to call the parts around the text: by ARIA role or EPUB type, and by the classes in common use.
_ROLES = {
    **dict.fromkeys(("navigation", "banner", "search", "landmarks", "page-list"), "menu"),
    "contentinfo": "footer",
    "toc": "contents list",
    "pagebreak": "page number",
    **dict.fromkeys(("noteref", "backlink"), "note mark"),
    **dict.fromkeys(("imprint", "colophon", "copyright-page"), "imprint"),
    **dict.fromkeys(("titlepage", "halftitlepage"), "title page"),
    **dict.fromkeys(("loi", "lot", "index"), "contents list"),
}
_CLASSES = {
    **dict.fromkeys(("pagenum", "pageno", "x-ebookmaker-pageno"), "page number"),
    **dict.fromkeys(("fnanchor", "mw-ref", "footnote-ref"), "note mark"),
    **dict.fromkeys(("mw-editsection", "<nav>"), "menu"),
    "<footer>": "footer",
    "pg-boilerplate": "licence notice",
}
# Other sites use some of these names for their text.
WIKI_ASIDES = {
    **dict.fromkeys(("references", "reflist", "refbegin", "mw-references-wrap"), "reference list"),
    "#catlinks": "category list",
    **dict.fromkeys(("#siteSub", "#contentSub", "hatnote", "metadata", "noprint", "printfooter"), "notice"),
    **dict.fromkeys(("infobox", "navbox", "sidebar", "sistersitebox", "wikitable"), "table"),
    **dict.fromkeys(("toc", "#mw-navigation", "vector-header-container", "vector-page-toolbar"), "menu"),
    **dict.fromkeys(("thumbcaption", "gallerytext", "<figcaption>"), "caption"),
    "mwe-math-element": "formula",
}
_OF_A_WIKI = ("mw-parser-output", "mw-content-text", "mw-cite-backlink", 'id="catlinks"')

_BLOCK_BYTES = 1 << 14
# libxml2 searches all open elements at a stray tag. It makes about 500 million such steps a second.
_FREE_STEPS, _STEPS_PER_BYTE = 500_000_000, 100


def read(file: File) -> Document:
    document = Document(Layout.PROSE)
    is_xml = file.ending == ".xhtml" or file.head.startswith("<?xml")
    asides = WIKI_ASIDES if any(mark in file.text for mark in _OF_A_WIKI) else {}
    headings = add_paragraphs(without_cdata(file.text) if is_xml else file.text, document, file, asides)
    if not document.passages:  # then they are all the text that the page has
        del document.left_out["heading"]
        for heading in headings:
            document.add(heading)
    return document


def add_paragraphs(
    markup: str, document: Document, file: File, asides: Mapping[str, str] | None = None
) -> list[str]:
    """Returns the headings, which it leaves out. So it does `asides`: "class", "#id" or "<tag>"."""
    page = _Page(document, _CLASSES | dict(asides or {}))
    # Events, unlike a tree, have no limit on depth, which old pages with unclosed tags would pass.
    parser = etree.HTMLParser(target=cast(Any, page), encoding="utf-8", huge_tree=True)
    data = markup.replace("\0", "").encode(errors="replace") or b" "
    steps_left = _FREE_STEPS + _STEPS_PER_BYTE * len(data)
    for start in range(0, len(data), _BLOCK_BYTES):
        block = data[start : start + _BLOCK_BYTES]
        steps_left -= page.depth * block.count(b"<")
        if steps_left < 0:
            raise too_complex(file.label)
        parser.feed(block)
    parser.close()
    return page.headings


def without_cdata(xhtml: str) -> str:
    """With the text of each CDATA section escaped, since an HTML parser takes one for a comment."""
    first, *sections = xhtml.split("<![CDATA[")
    parts = (section.partition("]]>") for section in sections)
    return first + "".join(html.escape(text) + rest if end else text for text, end, rest in parts)


class _Context(NamedTuple):
    """What holds inside an element."""

    block: str = "body"
    is_skipped: bool = False
    is_link: bool = False
    keeps_lines: bool = False


class _Page:
    """Takes the parser's events, in which every element that starts also ends."""

    def __init__(self, document: Document, asides: Mapping[str, str]) -> None:
        self.headings: list[str] = []
        self._document, self._asides = document, asides
        self._in_appendix = False  # of a wiki's article
        self._open = [_Context()]
        self._parts: list[str] = []  # of the paragraph so far
        self._has_link = self._has_plain_words = False

    @property
    def depth(self) -> int:
        return len(self._open)

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        outer = self._open[-1]
        if tag in _VOID:
            self._open.append(outer)
            return
        if outer.is_skipped or _is_unseen(tag, attributes):
            self._open.append(outer._replace(is_skipped=True))
            return
        if tag in _BLOCKS:
            self._end_paragraph()
        elif tag == "br":
            self._parts.append("\n")
        aside = "code block" if tag == "code" and outer.keeps_lines else _aside(tag, attributes, self._asides)
        if aside:
            self._document.leave_out(aside)
        self._open.append(
            _Context(
                block=tag if tag in _BLOCKS else outer.block,
                is_skipped=aside is not None,
                is_link=outer.is_link or (tag == "a" and "href" in attributes),
                keeps_lines=outer.keeps_lines or tag == "pre",
            )
        )

    def end(self, tag: str) -> None:
        if tag in _BLOCKS and not self._open[-1].is_skipped:
            self._end_paragraph()
        if len(self._open) > 1:
            self._open.pop()

    def data(self, text: str) -> None:
        context = self._open[-1]
        if context.is_skipped:
            return
        self._parts.append(text if context.keeps_lines else text.replace("\n", " "))
        if context.is_link:
            self._has_link = True
        elif not self._has_plain_words:
            self._has_plain_words = any(map(str.isalpha, text))

    def close(self) -> None:
        self._end_paragraph()

    def _end_paragraph(self) -> None:
        if text := "".join(self._parts).strip():
            if self._open[-1].block in _HEADINGS:
                self._document.leave_out("heading")
                self.headings.append(tidy(text))
                if self._open[-1].block == "h2" and "#catlinks" in self._asides:
                    self._in_appendix = tidy(text).casefold() in APPENDICES
            elif self._in_appendix:
                self._document.leave_out("reference")
            elif self._has_link and not self._has_plain_words:  # an entry of a menu or of the contents
                self._document.leave_out("link")
            else:
                for paragraph in re.split(r"\n[^\S\n]*\n", text):
                    self._document.add(paragraph)
        self._parts.clear()
        self._has_link = self._has_plain_words = False


def _is_unseen(tag: str, attributes: Mapping[str, str]) -> bool:
    if tag in ("html", "body"):  # some pages hide all until a script has run
        return False
    return tag in _UNSEEN or "hidden" in attributes or bool(_HIDING_STYLE.search(attributes.get("style", "")))


def _aside(tag: str, attributes: Mapping[str, str], asides: Mapping[str, str]) -> str | None:
    """What to call an element that is seen, but is no part of the text."""
    for role in f"{attributes.get('role', '')} {attributes.get('epub:type', '')}".split():
        if name := _ROLES.get(role.removeprefix("doc-")):
            return name
    classes = attributes.get("class", "").split()
    if tag in ("html", "body"):  # their classes describe the whole page
        return None
    if tag == "sup" and "reference" in classes:
        return "note mark"
    names = (*classes, f"#{attributes.get('id', '')}", f"<{tag}>")
    return next((asides[name] for name in names if name in asides), None)

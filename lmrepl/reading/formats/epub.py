"""An EPUB book's chapters, in the order of its spine."""

import posixpath
from urllib.parse import unquote

from lmrepl.reading.document import Document, File, Layout, NotText, damaged
from lmrepl.reading.formats.html import add_paragraphs, without_cdata
from lmrepl.reading.formats.packages import parse_part
from lmrepl.reading.zips import Zip

_ENCRYPTION = "META-INF/encryption.xml"


def read(file: File) -> Document:
    book = Zip(file, "an EPUB book")
    document = Document(Layout.PROSE)
    chapters = _chapters(book, document)
    if _encrypted(book).intersection(chapters):
        raise NotText(f"{file.label} is locked with DRM; use a copy that has none.")
    present = [name for name in chapters if name in book.sizes]
    if not present:
        raise damaged(file, book.kind)
    document.leave_out("missing chapter", len(chapters) - len(present))
    file.budget.require(sum(book.sizes[name] for name in present), file.label)
    for name in present:
        page = File(file.label, ".xhtml", book.read_markup(name))
        add_paragraphs(without_cdata(page.text), document, file)
    return document


def _chapters(book: Zip, document: Document) -> list[str]:
    """The names of the spine's pages, except the contents."""
    root_file = parse_part(book, "META-INF/container.xml").find(".//{*}rootfile")
    if root_file is None:
        raise damaged(book.file, book.kind)
    index_name = root_file.get("full-path", "")
    index = parse_part(book, index_name)

    def member(href: str) -> str:
        return posixpath.normpath(posixpath.join(posixpath.dirname(index_name), unquote(href)))

    pages = {
        item.get("id"): item for item in index.iter("{*}item") if "html" in item.get("media-type", "html")
    }
    # A reference into a page, with "#", names no member: that page holds more than the contents.
    contents = {
        member(link.get("href", "")) for link in index.iter("{*}reference") if link.get("type") == "toc"
    }
    chapters = []
    for entry in index.iter("{*}itemref"):
        if (page := pages.pop(entry.get("idref"), None)) is not None:
            name = member(page.get("href", ""))
            if name in contents or "nav" in page.get("properties", "").split():
                document.leave_out("contents list")
            else:
                chapters.append(name)
    return chapters


def _encrypted(book: Zip) -> set[str]:
    """A book without DRM may still list its fonts here."""
    if _ENCRYPTION not in book.sizes:
        return set()
    return {
        unquote(entry.get("URI", "")) for entry in parse_part(book, _ENCRYPTION).iter("{*}CipherReference")
    }

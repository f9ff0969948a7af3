"""The formats that pandoc reads for us. It is no dependency, so a person may have to install it."""

import re
import shutil

from lmrepl.reading import isolation
from lmrepl.reading.document import Document, File, Layout, Unreadable, damaged
from lmrepl.reading.formats import registry
from lmrepl.reading.formats.html import WIKI_ASIDES, add_paragraphs
from lmrepl.reading.zips import Zip

_SANDBOX_SINCE = "2.15"
_READ_SINCE = {"pptx": "3.8.3"}
_TOO_OLD = (6, 21)  # pandoc's exit statuses for an unknown option and an unknown reader
_SLOWNESS = 8
# By the classes of pandoc's HTML.
_ASIDES = {
    "math": "formula",
    "citation": "citation",
    "footnotes": "footnote list",
    "<figcaption>": "caption",
    "thebibliography": "reference list",
    "title": "heading",
}
_CROSS_REFERENCE = r'<a href="[^"<>]*" data-reference-type=[^<>]*>[^<>]*</a>'
_SPACE_BEFORE_A_MARK = r"(?<=\w) (?=[.,](?: |\Z))"  # where a citation or a formula stood


def read(file: File, name: str) -> Document:
    """`name` is both ours and pandoc's for the format."""
    format = registry.named(name)
    if name in ("odt", "pptx"):
        for _ in Zip(file, format.title).xml_parts():  # pandoc would unpack a bomb
            pass
    # --sandbox keeps a document from reading other files, and --mathjax saves converting its formulas.
    options = ["--sandbox", f"--from={name}", "--to=html", "--wrap=none", "--mathjax", "--quiet"]
    given = file.data if format.binary else file.text.encode()
    program = shutil.which("pandoc")
    finished = isolation.run([program, *options], given, file, _SLOWNESS) if program else None
    if finished is None or finished.status in _TOO_OLD:
        other_way = "save it as .docx or a PDF" if format.binary else "read its source with --as text"
        raise Unreadable(
            f"{file.label} is {format.title}, which needs pandoc {_READ_SINCE.get(name, _SANDBOX_SINCE)} or "
            f"later; install that from https://pandoc.org/installing.html, or {other_way}."
        )
    if finished.status:
        raise damaged(file, format.title)
    page = re.sub(_CROSS_REFERENCE, "", finished.output.decode(errors="replace"))
    document = Document(Layout.PROSE)
    add_paragraphs(page, document, file, _ASIDES | (WIKI_ASIDES if name == "mediawiki" else {}))
    document.passages = [
        passage._replace(text=re.sub(_SPACE_BEFORE_A_MARK, "", passage.text)) for passage in document.passages
    ]
    return document

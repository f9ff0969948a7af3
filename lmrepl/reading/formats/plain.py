"""Plain text, as it is, but for the traces of HTML that reviews and posts often have."""

from lmrepl.reading.document import Document, File, Layout
from lmrepl.reading.remnants import without_html


def read(file: File) -> Document:
    document = Document(Layout.UNKNOWN, text=file.text)
    if not (file.options.is_literal or file.options.keep_lines):
        document.text = without_html(file.text)
        document.leave_out("the traces of HTML", document.text != file.text)
    return document

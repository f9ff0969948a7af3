"""Plain text, as it is."""

from lmrepl.reading.document import Document, File, Layout


def read(file: File) -> Document:
    return Document(Layout.UNKNOWN, text=file.text)

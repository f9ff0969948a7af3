"""A chat or a script as plain lines of "Name: text"."""

import re

from lmrepl.reading.document import Document, File, Layout
from lmrepl.reading.formats.signatures import SPEAKER_LABEL


def read(file: File) -> Document:
    """A line with no name goes on with the message before it."""
    document = Document(Layout.SEQUENCES)
    title, *parts = re.split(f"(?m)^{SPEAKER_LABEL}", file.text)
    document.add(title)
    for speaker, message in zip(parts[::2], parts[1::2], strict=True):
        document.add(message, speaker)
    return document

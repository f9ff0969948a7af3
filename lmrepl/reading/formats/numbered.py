"""A list of sentences with a number before each, as the Leipzig corpora and Tatoeba have."""

import re

from lmrepl.reading.document import Document, File, Layout
from lmrepl.reading.formats.signatures import SENTENCE_NUMBER

_NUMBER = re.compile(SENTENCE_NUMBER)


def read(file: File) -> Document:
    document = Document(Layout.SEQUENCES)
    lines = [line for line in file.text.split("\n") if line.strip()]
    if len(lines) > 1 and not _NUMBER.match(lines[0]) and _NUMBER.match(lines[1]):
        document.leave_out("heading")
        del lines[0]
    for line in lines:
        if number := _NUMBER.match(line):
            document.leave_out("line number")
        document.add(line[number.end() :] if number else line)
    return document

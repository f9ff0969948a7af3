"""A PDF's paragraphs. `pdfium` finds its lines in a process of its own, and `pages` joins them."""

import json
import sys
from pathlib import Path

from lmrepl.reading import isolation
from lmrepl.reading.document import Document, File, Layout, NotText, Unreadable, damaged, tidy
from lmrepl.reading.formats.pages import Line, add_paragraphs

# Run by its path, so that it starts without importing lmrepl. -P keeps our html.py from hiding Python's.
_COMMAND = (sys.executable, "-P", str(Path(__file__).with_name("pdfium.py")))
_LOCKED = 3  # its exit status


def read(file: File) -> Document:
    finished = isolation.run(_COMMAND, file.data, file)
    if finished.status == _LOCKED:
        raise Unreadable(f"{file.label} is locked with a password or DRM; save a copy without.")
    if finished.status:
        raise damaged(file, "a PDF")
    pages = [
        [
            Line(text, *place)
            for printed, *place in json.loads(page)
            if (text := " ".join(tidy(printed).split()))
        ]
        for page in finished.output.splitlines()
    ]
    document = Document(Layout.PROSE)
    add_paragraphs(pages, document)
    if not document.passages:
        raise NotText(f"{file.label} has no text, so it is probably scanned; put it through OCR first.")
    document.leave_out("blank or scanned page", pages.count([]))
    return document

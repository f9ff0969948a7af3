"""A small file of each format."""

from pathlib import PurePath

from lmrepl.reading.document import File
from lmrepl.reading.options import ReadOptions

SENTENCES = ["The ferry left at dawn.", "Nobody waved from the café.", "Gulls followed us out."]

SAMPLES = {
    "text": ("a.txt", "\n\n".join(SENTENCES)),
    "markdown": ("a.md", "# Log\n\n{}\n\n> {}\n\n[{}](gulls.md)\n".format(*SENTENCES)),
    "records": ("a.jsonl", "".join(f'{{"id": 1, "text": "{sentence}"}}\n' for sentence in SENTENCES)),
}


def file(name, content, **options):
    data = content.encode() if isinstance(content, str) else content
    return File(name, PurePath(name).suffix, data, ReadOptions(**options))


def texts(document):
    return [passage.text for passage in document.passages] or document.text.strip().split("\n\n")

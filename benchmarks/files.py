"""Files that are made to be costly, and each reader's time on ten times the input."""

import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial

import lmrepl
from benchmarks.measure import Row, run, seconds_for, shell, shown
from benchmarks.peers import LMREPL, WORK
from tests.reading import samples

_SECONDS, _KILOBYTES = 5, 2 * 2**20
_SENTENCE = "The ferry left the harbour at dawn."

# For each of our own parsers, a file of n sentences.
_GROWING: dict[str, Callable[[int], str]] = {
    "a.mbox": lambda n: samples.mbox(*[samples.letter(_SENTENCE)] * n),
    "message_1.json": lambda n: samples.messenger(*[("Ida", _SENTENCE)] * n),
    "2023-06-05.json": lambda n: samples.slack(*[f"<@U1> {_SENTENCE}"] * n),
    "irc.log": lambda n: f"[07:01] <ida> {_SENTENCE}\n" * n,
    "a.sbv": lambda n: f"0:00:01.000,0:00:01.900\n{_SENTENCE}\n\n" * n,
    "a.ipynb": lambda n: samples.notebook(*[("markdown", _SENTENCE)] * n),
    "wiki.txt": lambda n: f"== Trip ==\n{_SENTENCE}\n" * n,
}


def rows() -> Iterator[Row]:
    for work, name, content in _costly():
        (WORK / name).write_bytes(content)
        # A refusal has the status 1, and a crash another.
        done = run(f"ulimit -v {_KILOBYTES}; {shell(LMREPL, 'info', '-c', name)} 2>&1; test $? -le 1")
        result = "refused" if "Error: " in done.output else "read"
        met = done.seconds <= _SECONDS and "unexpected" not in done.output.lower()
        yield Row(work, shown(done.seconds), "", result, f"≤ {_SECONDS} s in 2 GB", met)
    growth = {
        name: _seconds(name, make(30_000)) / _seconds(name, make(3_000)) for name, make in _GROWING.items()
    }
    most = max(growth.values())
    yield Row(
        "Seven readers on ten times the input", f"at most {most:.1f}× the time", "", "", "≤ 13×", most <= 13
    )


def _seconds(name: str, content: str) -> float:
    (WORK / name).write_text(content, "utf-8")
    return min(seconds_for(partial(lmrepl.load_corpus, WORK / name)) for _ in range(3))


def _costly() -> Iterator[tuple[str, str, bytes]]:
    drawn = zlib.compress(b"1 1 1 1 re f\n" * 8_000_000)
    page = b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R>>"
    stream = b"<</Length %d/Filter/FlateDecode>>\nstream\n%s\nendstream" % (len(drawn), drawn)
    objects = b"<</Type/Catalog/Pages 2 0 R>>", b"<</Type/Pages/Count 1/Kids[3 0 R]>>", page, stream
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % each for each in enumerate(objects, 1))
    yield "A PDF of 8 million rectangles", "a.pdf", b"%PDF-1.4\n" + body + b"trailer\n<</Root 1 0 R>>\n%%EOF"

    nested = "<w:p>" * 1000 + samples.word_run("The ferry left. ") * 2000 + "</w:p>" * 1000
    yield "A DOCX of 1,000 nested paragraphs", "a.docx", samples.docx(nested)
    empty = f"<w:document {samples.WORD}><w:body>{'<a/>' * 25_000_000}</w:body></w:document>"
    yield "A DOCX of 25 million empty elements", "a.docx", samples.zipped({"word/document.xml": empty})
    tags = f"<!DOCTYPE html><p>{_SENTENCE}{'<b>' * 100_000}{'</i>' * 100_000}"
    yield "HTML of 200,000 unmatched tags", "a.html", tags.encode()

    (WORK / "a.xlsx").write_bytes(samples.xlsx([[_SENTENCE]] * 5000))
    with zipfile.ZipFile(WORK / "a.xlsx") as sheet:
        parts = {name: sheet.read(name) for name in sheet.namelist()}
    wide = {name: part.replace(b"</row>", b'<c r="XFD1" s="0"/></row>') for name, part in parts.items()}
    yield "A sheet of 5,000 rows that reach column XFD", "a.xlsx", samples.zipped(wide)

"""Small files of each format, built from their specifications."""

import io
import json
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from functools import cache
from pathlib import PurePath
from urllib.parse import quote

import pytest

from lmrepl.reading.document import File
from lmrepl.reading.formats import registry
from lmrepl.reading.options import ReadOptions

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd  # noqa: F401 (for the tests)

SENTENCES = ["The ferry left at dawn.", "Nobody waved from the café.", "Gulls followed us out."]


def file(name, content, **options):
    data = content.encode() if isinstance(content, str) else content
    return File(name, PurePath(name).suffix, data, ReadOptions(**options))


def read(name, content, **options):
    opened = file(name, content, **options)
    return registry.recognise(opened).read(opened)


def texts(document):
    cells = [row[-1] for table in document.tables for row in table]
    return [passage.text for passage in document.passages] or cells or document.text.strip().split("\n\n")


def dialogue(document):
    return [(passage.speaker, passage.text) for passage in document.passages]


def zipped(members, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return packed.getvalue()


def tarred(members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in members.items():
            data = content.encode() if isinstance(content, str) else content
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return packed.getvalue()


def epub(chapters, spine=None, items="", guide="", extra=None):
    """`chapters` gives each page's body by its name."""
    manifest = "".join(
        f'<item id="{name}" href="pages/{quote(name)}.xhtml" media-type="application/xhtml+xml"/>'
        for name in chapters
    )
    order = "".join(f'<itemref idref="{name}"/>' for name in spine or chapters)
    members = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container">'
        '<rootfiles><rootfile full-path="book/index.opf"/></rootfiles></container>',
        "book/index.opf": f'<package xmlns="http://www.idpf.org/2007/opf"><manifest>{manifest}{items}</manifest>'
        f"<spine>{order}</spine><guide>{guide}</guide></package>",
    }
    for name, body in chapters.items():
        members[f"book/pages/{name}.xhtml"] = (
            '<?xml version="1.0" encoding="utf-8"?><html xmlns="http://www.w3.org/1999/xhtml">'
            f'<head><title/><script src="a.js"/></head><body>{body}</body></html>'
        )
    return zipped(members | (extra or {}))


WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def word_run(text):
    return f"<w:r><w:t>{text}</w:t></w:r>"


def docx(body, extra=None):
    main = f"<w:document {WORD}><w:body>{body}</w:body></w:document>"
    return zipped({"word/document.xml": main} | (extra or {}))


def xlsx(*sheets, hidden=()):
    import openpyxl

    workbook, saved = openpyxl.Workbook(), io.BytesIO()
    for number, rows in enumerate(sheets):
        sheet = workbook.create_sheet()
        sheet.sheet_state = "hidden" if number in hidden else "visible"
        for row in rows:
            sheet.append(row)
    workbook.save(saved)
    return saved.getvalue()


def parquet(columns, **options):
    import pyarrow.parquet

    saved = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(columns), saved, **options)
    return saved.getvalue()


def pdf(*pages, trailer=""):
    """A page is a list of (left, baseline, size, text), set in Courier."""
    font = "<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>"
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>", font]
    for page in pages:
        drawn = "\n".join(f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET" for x, y, size, text in page)
        objects.append(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>"
        )
        objects.append(f"<</Length {len(drawn)}>>\nstream\n{drawn}\nendstream")
    body, index = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    end = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{len(body)}\n%%EOF"
    return (body + index + end).encode("cp1252")


def srt(*cues):
    return "".join(
        f"{number}\n00:00:{number:02},000 --> 00:00:{number:02},900\n{cue}\n\n"
        for number, cue in enumerate(cues, 1)
    )


def odt(body):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "text")
    )
    members = {
        "mimetype": "application/vnd.oasis.opendocument.text",
        "content.xml": f"<office:document-content {spaces}><office:automatic-styles/><office:body>"
        f"<office:text>{body}</office:text></office:body></office:document-content>",
        "styles.xml": f"<office:document-styles {spaces}><office:styles/></office:document-styles>",
    }
    return zipped(members, zipfile.ZIP_STORED)


def pptx(*paragraphs):
    """One slide, with one box of text."""
    base = "http://schemas.openxmlformats.org"
    relation = f"{base}/officeDocument/2006/relationships"
    spaces = (
        f'xmlns:p="{base}/presentationml/2006/main" xmlns:a="{base}/drawingml/2006/main" xmlns:r="{relation}"'
    )

    def relationships(kind, target):
        link = f'<Relationship Id="r1" Type="{relation}/{kind}" Target="{target}"/>'
        return f'<Relationships xmlns="{base}/package/2006/relationships">{link}</Relationships>'

    box = "".join(f"<a:p><a:r><a:t>{text}</a:t></a:r></a:p>" for text in paragraphs)
    members = {
        "_rels/.rels": relationships("officeDocument", "ppt/presentation.xml"),
        "ppt/_rels/presentation.xml.rels": relationships("slide", "slides/slide1.xml"),
        "ppt/presentation.xml": f'<p:presentation {spaces}><p:sldIdLst><p:sldId id="256" r:id="r1"/>'
        "</p:sldIdLst></p:presentation>",
        "ppt/slides/slide1.xml": f"<p:sld {spaces}><p:cSld><p:spTree><p:sp><p:txBody>{box}</p:txBody></p:sp>"
        "</p:spTree></p:cSld></p:sld>",
    }
    return zipped(members)


def letter(body, sender="Ida Roe <ida@example.org>", headers="Content-Type: text/plain; charset=utf-8"):
    return f"From: {sender}\nSubject: Trip\n{headers}\n\n{body}\n"


def mbox(*letters):
    return "".join(f"From ida@example.org Mon Jun  5 07:00:00 2023\n{each}\n" for each in letters)


def ass(*events):
    """An event is a text, or a text after its kind, second and name."""
    rows = [("Dialogue", at, "", each) if isinstance(each, str) else each for at, each in enumerate(events)]
    return "[Script Info]\nScriptType: v4.00+\n\n[Events]\n" + "".join(
        f"{kind}: 0,0:00:{at % 60:02}.00,0:00:{at % 60:02}.90,Main,{name},0,0,0,,{text}\n"
        for kind, at, name, text in rows
    )


def messenger(*messages):
    """From pairs of a sender and a text, oldest first, or from the keys of a message."""

    def bytewise(text):
        return text.encode().decode("latin-1")

    keyed = (
        each if isinstance(each, dict) else {"sender_name": bytewise(each[0]), "content": bytewise(each[1])}
        for each in messages
    )
    timed = [message | {"timestamp_ms": time} for time, message in enumerate(keyed)]
    return json.dumps({"participants": [{"name": "Ida"}], "messages": timed[::-1]}, indent=1)


def slack(*messages):
    keyed = (each if isinstance(each, dict) else {"text": each} for each in messages)
    return json.dumps([{"type": "message", "user": "U1", "ts": "1.5"} | each for each in keyed], indent=1)


def notebook(*cells):
    listed = [{"cell_type": kind, "source": text.splitlines(keepends=True)} for kind, text in cells]
    return json.dumps({"cells": listed, "nbformat": 4}, indent=1)


@cache
def _pandoc_version():
    if not shutil.which("pandoc"):
        return ()
    said = subprocess.run(["pandoc", "--version"], capture_output=True, text=True, check=True).stdout
    return tuple(map(int, re.search(r"\d[\d.]+", said)[0].split(".")))


def skip_if_unreadable(name):
    if registry.named(name).module == "pandoc" and _pandoc_version() < (
        (3, 8, 3) if name == "pptx" else (2, 15)
    ):
        pytest.skip(f"needs a pandoc that reads {name}")


def _each(template):
    return "".join(template.format(number=number, text=text) for number, text in enumerate(SENTENCES, 1))


# For each format in the registry, a file's name and content from which SENTENCES should be read.
SAMPLES = {
    "text": ("a.txt", _each("{text}\n\n")),
    "whatsapp": ("a.txt", _each("5/6/23, 7:0{number}\u202fAM - Ida: {text}\n")),
    "transcript": ("a.txt", "Ida: {}\nBo Lind: {}\nIda: {}\n".format(*SENTENCES)),
    "telegram": (
        "result.json",
        json.dumps(
            {"type": "personal_chat", "messages": [{"from": "Ida", "text": text} for text in SENTENCES]}
        ),
    ),
    "discord": (
        "a.csv",
        "AuthorID,Author,Date,Content,Attachments\n" + _each('"1","ida","{number}","{text}",""\n'),
    ),
    "tweets": (
        "tweets.js",
        "window.YTD.tweets.part0 = "
        + json.dumps([{"tweet": {"full_text": text}} for text in SENTENCES], indent=1),
    ),
    "messenger": ("message_1.json", messenger(*(("Ida", text) for text in SENTENCES))),
    "slack": ("2023-06-05.json", slack(*SENTENCES)),
    "irc": ("a.log", _each("[07:0{number}] <ida> {text}\n")),
    "mbox": ("a.mbox", mbox(*map(letter, SENTENCES))),
    "eml": ("a.eml", letter("\n\n".join(SENTENCES))),
    "ipynb": ("a.ipynb", notebook(("code", "x = 1"), *(("markdown", text) for text in SENTENCES))),
    "latex": (
        "a.tex",
        "\\documentclass{book}\n\\begin{document}\n" + _each("\\emph{{{text}}}\n\n") + "\\end{document}",
    ),
    "rst": ("a.rst", "Trip\n====\n\n" + _each("*{text}*\n\n")),
    "mediawiki": (
        "a.wiki",
        "== Trip ==\n" + _each("{text}\n\n").replace("ferry", "[[ferry]]").replace("us", "[[We|us]]"),
    ),
    "wikipedia": ("a.txt", "== Trip ==\n" + _each("{text}\n")),
    "odt": ("a.odt", odt(_each("<text:p>{text}</text:p>"))),
    "rtf": ("a.rtf", "{\\rtf1\\ansi " + _each("{{\\b {text}}}\\par\n").replace("é", "\\'e9") + "}"),
    "pptx": ("a.pptx", pptx(*SENTENCES)),
    "sbv": ("a.sbv", _each("0:00:0{number}.000,0:00:0{number}.900\n{text}\n\n")),
    "ass": ("a.ass", ass(*SENTENCES)),
    "html": ("a.html", "<!DOCTYPE html>\n<title>Trip</title>\n" + _each("<p>{text}</p>\n")),
    "markdown": ("a.md", "# Trip\n\n" + _each("- *{text}*\n")),
    "epub": ("a.epub", epub({name: f"<p>{text}</p>" for name, text in zip("zma", SENTENCES, strict=True)})),
    "docx": ("a.docx", docx(_each(f"<w:p>{word_run('{text}')}</w:p>"))),
    "pdf": ("a.pdf", pdf([(50, 700 - 30 * place, 10, text) for place, text in enumerate(SENTENCES)])),
    "xlsx": ("a.xlsx", xlsx(list(enumerate(SENTENCES)))),
    "parquet": ("a.parquet", parquet({"id": range(len(SENTENCES)), "text": SENTENCES})),
    "vtt": ("a.vtt", "WEBVTT\n\n" + _each("00:0{number}.000 --> 00:0{number}.900\n{text}\n\n")),
    "srt": ("a.srt", srt(*(f"<i>{text}</i>" for text in SENTENCES))),
    "conllu": ("a.conllu", _each("# text = {text}\n1\tWord\tword\tNOUN\t_\t_\t0\troot\t_\t_\n\n")),
    "numbered": ("a.txt", _each("{number}\t{text}\n")),
    "records": ("a.jsonl", _each('{{"id": {number}, "text": "{text}"}}\n')),
}

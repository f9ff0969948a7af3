"""Well-known kinds of file that no reader takes, each with what to do instead."""

import re
from collections.abc import Callable
from typing import NamedTuple

from lmrepl.reading.document import File, NotText, Unreadable


class Foreign(NamedTuple):
    title: str
    advice: str
    matches: Callable[[File], bool]
    holds_text: bool = True  # so its loss from a folder deserves a warning


def _begins(pattern: bytes) -> Callable[[File], bool]:
    return lambda file: bool(re.match(pattern, file.data[:200], re.DOTALL))


def _lists(pattern: str) -> Callable[[File], bool]:
    return lambda file: any(re.fullmatch(pattern, name) for name in file.zip_names)


def _says(pattern: str) -> Callable[[File], bool]:
    return lambda file: bool(re.match(pattern, file.head, re.DOTALL))


def _page_with_class(name: str) -> Callable[[File], bool]:
    pattern = rf'class="?[\w -]{{0,80}}\b{name}\b'
    return lambda file: (
        file.head.startswith("<") and name in file.text and bool(re.search(pattern, file.text))
    )


_UNPACK = "unpack it first"
_BINARY = (
    Foreign(
        "in Office's old format (.doc, .xls, .ppt, .msg), or locked with a password",
        "save it again as .docx, .xlsx, .pptx or .eml, without a password",
        _begins(rb"\xd0\xcf\x11\xe0"),
    ),
    Foreign(
        "an OpenDocument spreadsheet", "save it as .xlsx or .csv", _begins(rb"PK.{28}mimetype\S+\.spreads")
    ),
    Foreign(
        "an OpenDocument file other than a text", "export it as a PDF", _lists(r"META-INF/manifest\.xml")
    ),
    Foreign(
        "a Pages, Numbers or Keynote document",
        "export it as .docx, .xlsx or .pptx",
        _lists(r"Index/Document\.iwa|Index\.zip|index\.apxl"),
    ),
    Foreign("a binary Excel workbook", "save it as .xlsx", _lists(r"xl/workbook\.bin")),
    Foreign(
        "an XPS, Visio or other Office document", "export it as a PDF", _lists(r"\[Content_Types\]\.xml")
    ),
    Foreign("a document of a kind that lmrepl does not read", "export its text", _lists("mimetype")),
    Foreign("a Kindle book", "convert it to EPUB, as Calibre does", _begins(rb".{60}(?:BOOKMOBI|TEXtREAd)")),
    Foreign("a DjVu book", "take out its text with djvutxt", _begins(rb"AT&TFORM")),
    Foreign("a WordPerfect document", "save it as .docx", _begins(rb"\xffWPC")),
    Foreign("an Outlook mailbox", "convert it to mbox with readpst", _begins(rb"!BDN.{4}S[MO]")),
    Foreign("a Safari archive or an Apple property list", "save the page as HTML", _begins(rb"bplist00")),
    Foreign("an SQLite database", "export the table as CSV", _begins(rb"SQLite format 3\0")),
    Foreign("an Arrow table", "save it as Parquet or JSON Lines", _begins(rb"ARROW1\0|\xff{4}.{3}\0\x10\0")),
    Foreign("a 7-Zip archive", _UNPACK, _begins(rb"7z\xbc\xaf\x27\x1c")),
    Foreign("a RAR archive", _UNPACK, _begins(rb"Rar!\x1a\x07")),
    Foreign(
        "a GGUF model, not a text",
        "open the model that it was made from, with -m hf:NAME",
        _begins(rb"GGUF[\x01-\x09]\0"),
        holds_text=False,
    ),
    Foreign("a model, not a text", "open it with -m, or :open", _begins(rb'.{4}\0{4}\{"'), holds_text=False),
    Foreign(
        "a PyTorch file, not a text",
        "name the text that it was made from",
        _lists(r"[^/]+/data\.pkl"),
        holds_text=False,
    ),
    Foreign("a Java or Android program", "name a text", _lists(r"META-INF/MANIFEST\.MF"), holds_text=False),
    Foreign(
        "a picture",
        "put it through OCR first",
        _begins(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a.{0,9}\0|II\*\0|MM\0\*|RIFF.{4}WEBP|\0.{3}ftyphei"),
        holds_text=False,
    ),
    Foreign(
        "a recording",
        "transcribe it first",
        _begins(rb"ID3[\x02-\x04]|OggS\0|fLaC[\0\x80]|RIFF.{4}(?:WAVE|AVI )|\0.{3}ftyp|\x1a\x45\xdf\xa3"),
        holds_text=False,
    ),
)
_TEXTUAL = (
    Foreign(
        "Telegram's HTML export",
        "export the chat again, and choose JSON as its format",
        _says(r'<(?=.*class="page_wrap").*class="page_body (?:chat|list)_page'),
    ),
    Foreign(
        "an HTML export of Messenger or Instagram",
        "download it again, and choose JSON as its format",
        _page_with_class("_a6-g"),
    ),
    Foreign(
        "an HTML export of Discord",
        "export the chat again as JSON or CSV",
        _page_with_class("chatlog__message"),
    ),
    Foreign(
        "a MediaWiki dump", "take out its articles with WikiExtractor", _says(r"(?:<\?[^>]*>\s*)?<mediawiki ")
    ),
    Foreign("a PostScript document", "convert it with ps2pdf", _says("%!PS")),
    Foreign("an ARPA model, not a text", "open it with -m, or :open", _says(r"\\data\\\s+ngram"), False),
    Foreign(
        "a Git LFS pointer, not the file itself",
        "fetch that with `git lfs pull`",
        _says(r"version \S+git-lfs"),
    ),
)


def is_binary(file: File) -> bool:
    return any(kind.matches(file) for kind in _BINARY)


def refuse_binary(file: File) -> None:
    _refuse(file, _BINARY)


def refuse_textual(file: File) -> None:
    _refuse(file, _TEXTUAL)


def _refuse(file: File, kinds: tuple[Foreign, ...]) -> None:
    for kind in kinds:
        if kind.matches(file):
            raise (Unreadable if kind.holds_text else NotText)(
                f"{file.label} is {kind.title}; {kind.advice}."
            )

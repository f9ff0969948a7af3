"""Every format, and how it is recognised. A new one is a module with `read(file)`, and a line here."""

import re
from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

from lmrepl.errors import OptionError
from lmrepl.reading.document import Document, File
from lmrepl.reading.formats import signatures


class Format(NamedTuple):
    name: str  # for --as
    title: str  # for the summary
    module: str  # in this package, and imported only when a file is read
    endings: tuple[str, ...] = ()  # only those that no other kind of file has
    matches: Callable[[File], bool] | None = None  # a cheap test of the content
    binary: bool = False  # recognised without decoding the file
    has_fields: bool = False  # --field asks for it to be read as records instead
    genre: str | None = None  # None leaves it to be guessed from the text

    def read(self, file: File) -> Document:
        document: Document = import_module(f"{__package__}.{self.module}").read(file)
        if not self.binary:
            document.encoding = file.encoding
        document.genre = self.genre
        return document


def is_records(file: File) -> bool:
    """Whether it looks like JSON, or --field says so. A folder may hold plain text beside records."""
    return signatures.is_json(file) or (file.options.field is not None and not file.in_folder)


TEXT = Format("text", "plain text", "plain")
MARKDOWN = Format("markdown", "Markdown", "markdown", (".md", ".markdown"))
NUMBERED = Format("numbered", "numbered sentences", "numbered", (), signatures.is_numbered, has_fields=True)
RECORDS = Format("records", "records", "records", (".csv", ".tsv", ".jsonl", ".ndjson", ".json"), is_records)
TRANSCRIPT = Format("transcript", "a chat", "transcript", (), signatures.is_transcript, genre="list")

FORMATS = (
    TEXT,
    Format("whatsapp", "a WhatsApp chat", "whatsapp", (), signatures.is_whatsapp, genre="list"),
    Format("telegram", "a Telegram chat", "telegram", (), signatures.is_telegram, genre="list"),
    Format("discord", "a Discord chat", "discord", (), signatures.is_discord, has_fields=True, genre="list"),
    Format("tweets", "a tweet archive", "tweets", (), signatures.is_tweets, has_fields=True, genre="list"),
    Format("html", "a web page", "html", (".html", ".htm", ".xhtml"), signatures.is_html),
    MARKDOWN,
    Format("epub", "an EPUB book", "epub", (".epub",), signatures.is_epub, binary=True),
    Format("docx", "a Word document", "docx", (".docx",), signatures.is_docx, binary=True),
    Format("pdf", "a PDF", "pdf", (".pdf",), signatures.is_pdf, binary=True),
    Format("xlsx", "an Excel workbook", "xlsx", (".xlsx", ".xlsm"), signatures.is_xlsx, binary=True),
    Format("parquet", "a Parquet table", "parquet", (".parquet",), signatures.is_parquet, binary=True),
    Format("vtt", "WebVTT subtitles", "subtitles", (".vtt",), signatures.is_vtt, genre="prose"),
    Format("srt", "SRT subtitles", "subtitles", (".srt",), signatures.is_srt, genre="prose"),
    Format("conllu", "a CoNLL-U treebank", "treebank", (".conllu",), signatures.is_conllu),
    TRANSCRIPT,
    NUMBERED,
    RECORDS,  # last, as a chat's JSON or CSV is records too
)

# Where the exports of Discord and Twitter keep what people wrote, among much else.
_EXPORTED_TEXT = r"""(?ix) (?:\A|/) (?:
    messages/c?\d+/messages\.(?:csv|json) | data/tweets?(?:-part\d+)?\.js | data/js/tweets/\d+_\d+\.js ) \Z"""
_WHATSAPP_CHAT = r"(?i)(?:\b_chat|WhatsApp[^/]{0,200})\.txt\Z"


def recognise(file: File) -> Format:
    """The one that the options name, else by binary content, by the ending, and by the start of the text.

    Raises NotText for a binary file of no known format.
    """
    options = file.options
    format = _guess(file) if options.file_format is None else named(options.file_format)
    if options.file_format is None and (options.as_is or options.keep_lines) and format is TRANSCRIPT:
        format = TEXT  # its names are part of the lines that are kept
    if options.file_format is None and options.as_is and format in (MARKDOWN, NUMBERED):
        format = TEXT  # in pretokenized text, marks and numbers are tokens
    if options.field is not None and (format.has_fields or format in (TEXT, MARKDOWN, TRANSCRIPT)):
        return RECORDS if is_records(file) or file.ending in RECORDS.endings else format
    return format


def _guess(file: File) -> Format:
    by_ending = _by_ending(file)
    if format := recognise_binary(file) or (by_ending if by_ending is not RECORDS else None):
        return format
    by_content = (each for each in FORMATS if each.matches and not each.binary and each.matches(file))
    return next(by_content, by_ending or TEXT)


def recognise_binary(file: File) -> Format | None:
    for format in FORMATS:
        if format.binary and format.matches and format.matches(file):
            return format
    by_ending = _by_ending(file)
    return by_ending if by_ending and by_ending.binary else None


def named(name: str) -> Format:
    """The format that --as names."""
    for format in FORMATS:
        if format.name == name.lower():
            return format
    raise OptionError(f"--as is one of {', '.join(format.name for format in FORMATS)}; not {name!r}.")


def texts_of_export(paths: list[str]) -> list[str]:
    """The paths that hold the messages, if these are the files of an app's export; otherwise none."""
    if exported := [path for path in paths if re.search(_EXPORTED_TEXT, path)]:
        return exported
    if any(re.search(_WHATSAPP_CHAT, path) for path in paths):  # the rest are attachments
        return [path for path in paths if path.lower().endswith((".txt", ".zip"))]
    return []


def _by_ending(file: File) -> Format | None:
    return next((format for format in FORMATS if file.ending in format.endings), None)

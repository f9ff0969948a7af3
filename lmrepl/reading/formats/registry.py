"""Every format, and how it is recognised. A new one is a module with `read(file)`, and a line here."""

import re
from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

from lmrepl.errors import OptionError
from lmrepl.reading.document import Document, File
from lmrepl.reading.formats import foreign, signatures

_PANDOC = "pandoc"


class Format(NamedTuple):
    name: str  # for --as
    title: str  # for the summary
    module: str  # in this package, and imported only when a file is read
    endings: tuple[str, ...] = ()  # only those that no other kind of file has
    matches: Callable[[File], bool] | None = None  # a cheap test of the content
    binary: bool = False  # recognised without decoding the file
    has_fields: bool = False  # --field asks for it to be read as records instead
    genre: str | None = None  # None leaves it to be guessed from the text
    is_source: bool = False  # its marks are part of the text under --keep-lines or --pretokenized
    is_strict: bool = False  # its reader refuses other files, so it can be tried on one that was refused

    def read(self, file: File) -> Document:
        read = import_module(f"{__package__}.{self.module}").read
        document: Document = read(file, self.name) if self.module == _PANDOC else read(file)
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
TRANSCRIPT = Format(
    "transcript", "a chat", "transcript", (), signatures.is_transcript, genre="list", is_source=True
)
HTML = Format("html", "a web page", "html", (".html", ".htm", ".xhtml"), signatures.is_html)


def _chat(name: str, title: str, matches: Callable[[File], bool], has_fields: bool = False) -> Format:
    return Format(name, title, name, (), matches, has_fields=has_fields, genre="list", is_strict=True)


def _subtitles(name: str, title: str, matches: Callable[[File], bool], *other_endings: str) -> Format:
    module = "ass" if name == "ass" else "cues"
    return Format(name, title, module, (f".{name}", *other_endings), matches, genre="prose", is_strict=True)


FORMATS = (
    TEXT,
    _chat("whatsapp", "a WhatsApp chat", signatures.is_whatsapp),
    _chat("telegram", "a Telegram chat", signatures.is_telegram),
    _chat("discord", "a Discord chat", signatures.is_discord, has_fields=True),
    _chat("messenger", "a Messenger or Instagram chat", signatures.is_messenger),
    _chat("slack", "a Slack chat", signatures.is_slack, has_fields=True),
    _chat("irc", "an IRC log", signatures.is_irc),
    _chat("tweets", "a tweet archive", signatures.is_tweets, has_fields=True),
    Format("mbox", "a mailbox", "mail", (".mbox",), signatures.is_mbox, binary=True),
    Format("eml", "an email", "mail", (".eml",), signatures.is_eml, binary=True),
    HTML,
    MARKDOWN,
    Format("ipynb", "a Jupyter notebook", "notebook", (".ipynb",), signatures.is_notebook, is_strict=True),
    Format("latex", "a LaTeX document", _PANDOC, (".tex", ".latex"), signatures.is_latex, is_source=True),
    Format("rst", "reStructuredText", _PANDOC, (".rst",), is_source=True),
    Format(
        "mediawiki",
        "MediaWiki markup",
        _PANDOC,
        (".wiki", ".mediawiki"),
        signatures.is_mediawiki,
        is_source=True,
    ),
    Format(
        "wikipedia",
        "Wikipedia's text",
        "wikipedia",
        (),
        signatures.is_wikipedia,
        has_fields=True,
        is_source=True,
    ),
    Format("odt", "an OpenDocument text", _PANDOC, (".odt",), signatures.is_odt, binary=True),
    Format("rtf", "an RTF document", _PANDOC, (), signatures.is_rtf, binary=True),
    Format("pptx", "a PowerPoint presentation", _PANDOC, (".pptx",), signatures.is_pptx, binary=True),
    Format("epub", "an EPUB book", "epub", (".epub",), signatures.is_epub, binary=True),
    Format("docx", "a Word document", "docx", (".docx",), signatures.is_docx, binary=True),
    Format("pdf", "a PDF", "pdf", (".pdf",), signatures.is_pdf, binary=True),
    Format("xlsx", "an Excel workbook", "xlsx", (".xlsx", ".xlsm"), signatures.is_xlsx, binary=True),
    Format("parquet", "a Parquet table", "parquet", (".parquet",), signatures.is_parquet, binary=True),
    _subtitles("vtt", "WebVTT subtitles", signatures.is_vtt),
    _subtitles("srt", "SRT subtitles", signatures.is_srt),
    _subtitles("sbv", "SBV subtitles", signatures.is_sbv),
    _subtitles("ass", "ASS subtitles", signatures.is_ass, ".ssa"),
    Format("conllu", "a CoNLL-U treebank", "treebank", (".conllu",), signatures.is_conllu),
    TRANSCRIPT,
    NUMBERED,
    RECORDS,  # last, as a chat's JSON or CSV is records too
)

# Where the exports of Discord, Meta and Twitter keep what people wrote, among much else.
_EXPORTED_TEXT = r"""(?ix) (?:\A|/) (?:
    messages/c?\d+/messages\.(?:csv|json) | messages/\w+/[^/]+/message_\d+\.(?:json|html)
    | data/tweets?(?:-part\d+)?\.js | data/js/tweets/\d+_\d+\.js ) \Z"""
_SLACK_DAY = r"/\d{4}-\d\d-\d\d\.json\Z"
_WHATSAPP_CHAT = r"(?i)(?:\b_chat|WhatsApp[^/]{0,200})\.txt\Z"


def recognise(file: File) -> Format:
    """The one that the options name, else by binary content, by the ending, and by the start of the text.

    Raises NotText for a binary file of no known format, and for the kinds that `foreign` knows.
    """
    options = file.options
    if not any(format.binary and format.matches and format.matches(file) for format in FORMATS):
        foreign.refuse_binary(file)
    format = _guess(file) if options.file_format is None else named(options.file_format)
    if options.file_format is None and (options.as_is or options.keep_lines) and format.is_source:
        format = TEXT
    if options.file_format is None and options.as_is and format in (MARKDOWN, NUMBERED):
        format = TEXT  # in pretokenized text, marks and numbers are tokens
    if options.field is not None and (format.has_fields or format in (TEXT, MARKDOWN, TRANSCRIPT)):
        return RECORDS if is_records(file) or file.ending in RECORDS.endings else format
    return format


def _guess(file: File) -> Format:
    if format := recognise_binary(file):
        return format
    foreign.refuse_textual(file)
    by_ending = _by_ending(file)
    if by_ending and by_ending is not RECORDS:
        return by_ending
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
    if any(path.rpartition("/")[2] == "channels.json" for path in paths):
        return [path for path in paths if re.search(_SLACK_DAY, path)]
    if any(re.search(_WHATSAPP_CHAT, path) for path in paths):  # the rest are attachments
        return [path for path in paths if path.lower().endswith((".txt", ".zip"))]
    return []


def _by_ending(file: File) -> Format | None:
    return next((format for format in FORMATS if file.ending in format.endings), None)

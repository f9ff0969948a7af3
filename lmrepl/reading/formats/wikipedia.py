"""Wikipedia's articles as plain text: from WikiExtractor, or with `== headings ==`."""

import re
from collections.abc import Iterator

from lmrepl.reading.document import Document, File, Layout
from lmrepl.reading.formats.chats import parse_json, shape_checked
from lmrepl.reading.formats.signatures import WIKI_ARTICLE, WIKI_HEADING
from lmrepl.reading.remnants import without_html

# The sections that close an article, and list other things than its sentences.
APPENDICES = frozenset(
    (
        "see also",
        "notes",
        "footnotes",
        "references",
        "sources",
        "bibliography",
        "further reading",
        "external links",
    )
)

_MAX_HEADING_WORDS = 5
_SIGN_OF_A_SENTENCE = re.compile(r"[,.!?] |\b(?:is|are|was|were|has|have|had|[Ii]t|[Hh]e|[Ss]he|[Tt]hey)\b")


def read(file: File) -> Document:
    document = Document(Layout.PROSE)
    with shape_checked(file, "WikiExtractor's output"):
        for article, is_extracted in _articles(file, document):
            _add_article(article, is_extracted, document)
    return document


def _articles(file: File, document: Document) -> Iterator[tuple[str, bool]]:
    """Each one's text without its title, and whether WikiExtractor wrote it."""
    if file.head.startswith("{"):
        for line in filter(str.strip, file.text.split("\n")):
            article = parse_json(line)
            yield article["text"].removeprefix(f"{article['title']}\n"), True
        return
    first, *extracted = re.split(WIKI_ARTICLE, file.text)
    yield first, False
    for article in extracted:
        document.leave_out("title")
        yield without_html(article.lstrip().partition("\n")[2].rstrip().removesuffix("</doc>")), True


def _add_article(text: str, is_extracted: bool, document: Document) -> None:
    passages_before, is_appendix = len(document.passages), False
    is_heading = re.compile(WIKI_HEADING).fullmatch
    for line in filter(None, map(str.strip, text.split("\n"))):
        is_first = len(document.passages) == passages_before
        if heading := is_heading(line):
            document.leave_out("heading")
            if len(heading[1]) == 2:  # a subsection belongs to its section
                is_appendix = heading[2].strip().casefold() in APPENDICES
        elif is_extracted and not is_first and _is_extracted_heading(line):
            document.leave_out("heading")
        elif is_appendix and not _begins_an_article(line):
            document.leave_out("reference")
        else:
            document.add(line, starts_document=is_first or is_appendix)
            is_appendix = False


def _is_extracted_heading(line: str) -> bool:
    """WikiExtractor marks a heading only by adding a full stop, so a very short sentence may pass for one."""
    is_short = len(line) <= 60 and len(line.split()) <= _MAX_HEADING_WORDS
    return line.startswith("Section::::") or (
        is_short and line[-1] == "." and not _SIGN_OF_A_SENTENCE.search(line)
    )


def _begins_an_article(line: str) -> bool:
    """Articles may follow one another with nothing between them. A first sentence defines a thing."""
    return line.endswith(".") and bool(re.search(r" (?:is|are|was|were) (?:an?|the|one) ", line[:300]))

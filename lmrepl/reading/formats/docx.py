"""A Word document's paragraphs, with its tables and text boxes, as they read with all changes accepted.

Headers, footers, footnotes and comments are other parts of the package, and are not read.
"""

import re

from lxml import etree

from lmrepl.reading.document import Document, File, Layout
from lmrepl.reading.formats.packages import parse_part
from lmrepl.reading.zips import Zip

_STYLES = "word/styles.xml"
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_OTHER_PARTS = {"header": "running head", "footer": "footer"}


def read(file: File) -> Document:
    package = Zip(file, "a Word document")
    body = parse_part(package, _main_part(package))
    # Deleted and moved text, a text box's copy for old programs, and the readings above Japanese words.
    etree.strip_elements(body, "{*}del", "{*}moveFrom", "{*}Fallback", "{*}rt")
    styles = _styles_left_out(package)
    document = Document(Layout.PROSE)
    for paragraph in body.iter("{*}p"):
        text = _text(paragraph)
        if what := styles.get(_attribute(paragraph.find("{*}pPr/{*}pStyle"), "val")):
            if text.strip():
                document.leave_out(what)
        else:
            document.add(text)
    for name in package.sizes:
        if part := re.fullmatch(r"word/(header|footer)\d*\.xml", name):
            document.leave_out(_OTHER_PARTS[part[1]])
    document.leave_out("footnote", sum(1 for _ in body.iter("{*}footnoteReference", "{*}endnoteReference")))
    return document


def _main_part(package: Zip) -> str:
    """Word on the web calls it document2.xml."""
    return min((name for name in package.sizes if re.fullmatch(r"word/document\d*\.xml", name)), default="")


def _styles_left_out(package: Zip) -> dict[str | None, str]:
    """By each style's id. The id is in the writer's language, but a built-in style's name is English."""
    styles: dict[str | None, str] = {}
    for style in parse_part(package, _STYLES).iter("{*}style") if _STYLES in package.sizes else ():
        name = (_attribute(style.find("{*}name"), "val") or "").lower()
        if re.fullmatch(r"heading \d|title|subtitle|toc heading", name):
            styles[_attribute(style, "styleId") or name] = "heading"
        elif re.fullmatch(r"toc \d", name):
            styles[_attribute(style, "styleId") or name] = "contents line"
    return styles


def _text(paragraph: etree._Element) -> str:
    parts = []
    for run in paragraph.iter("{*}r"):
        is_in_text_box = next(run.iterancestors("{*}p")) is not paragraph  # which has paragraphs of its own
        hiding = run.find("{*}rPr/{*}vanish")
        if is_in_text_box or (hiding is not None and _attribute(hiding, "val") not in ("0", "false")):
            continue
        for child in run.iterchildren("{*}*"):
            name = _local(str(child.tag))
            parts.append(child.text or "" if name == "t" else _CHARACTERS.get(name, ""))
    return "".join(parts)


def _attribute(element: etree._Element | None, name: str) -> str | None:
    """In any namespace, as strict and transitional documents have different ones."""
    attributes = () if element is None else element.items()
    return next((str(value) for key, value in attributes if _local(str(key)) == name), None)


def _local(name: str) -> str:
    return name.rpartition("}")[2]

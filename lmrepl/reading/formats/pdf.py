"""A PDF's lines of text and their places, from PDFium. `pages` makes paragraphs of them."""

import ctypes
import math
import re
import unicodedata
from contextlib import closing
from statistics import median

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from lmrepl.reading.document import Document, File, Layout, NotText, damaged, tidy
from lmrepl.reading.formats.pages import Line, add_paragraphs

# PDFium gives a hyphen at a line's end as one of these, with no line break after it.
_HYPHENS = "\x02\ufffe"
_LINE = re.compile(rf"[^\s{_HYPHENS}][^\r\n{_HYPHENS}]*[{_HYPHENS}]?")
_LIGATURE = re.compile("[\ufb00-\ufb06]")


def read(file: File) -> Document:
    pages = []
    try:
        with closing(pdfium.PdfDocument(file.data)) as pdf:
            for page in pdf:
                with closing(page), closing(page.get_textpage()) as text_page:
                    file.budget.spend(text_page.count_chars(), file.label)
                    pages.append(_lines(text_page))
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium_c.FPDF_ERR_PASSWORD, pdfium_c.FPDF_ERR_SECURITY):
            raise NotText(f"{file.label} is locked with a password or DRM; save a copy without.") from None
        raise damaged(file, "a PDF") from error
    document = Document(Layout.PROSE)
    add_paragraphs(pages, document)
    if not document.passages:
        raise NotText(f"{file.label} has no text, so it is probably scanned; put it through OCR first.")
    document.leave_out("blank or scanned page", pages.count([]))
    return document


def _lines(text_page: pdfium.PdfTextPage) -> list[Line]:
    # PDFium counts in UTF-16, where an emoji takes two places; so it must here, until the lines are cut.
    text = re.sub("[\U00010000-\U0010ffff]", _surrogates, text_page.get_text_range(errors="replace"))
    lines = []
    for found in _LINE.finditer(text):
        printed = found[0].rstrip()
        whole = printed.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
        whole = _LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), whole)
        if whole := " ".join(tidy(re.sub(f"[{_HYPHENS}\xad]\\Z", "-", whole)).splitlines()):
            middle = len(printed[: len(printed) // 2 + 1].rstrip()) - 1  # a space may have no place
            places = [_place(text_page, found.start() + at) for at in (0, middle, len(printed) - 1)]
            lefts, baselines, sizes = zip(*places, strict=True)
            # The median passes over a large initial or a raised note mark.
            size = median(sizes)
            lines.append(Line(whole, min(lefts), max(lefts) + size / 2, median(baselines), size))
    return lines


def _surrogates(character: re.Match[str]) -> str:
    high, low = divmod(ord(character[0]) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)


def _place(text_page: pdfium.PdfTextPage, text_index: int) -> tuple[float, float, float]:
    """A character's left edge, baseline and size in points, as if the page were turned upright."""
    index = pdfium_c.FPDFText_GetCharIndexFromTextIndex(text_page, text_index)
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), pdfium_c.FS_MATRIX()
    pdfium_c.FPDFText_GetCharOrigin(text_page, index, x, y)
    pdfium_c.FPDFText_GetMatrix(text_page, index, matrix)
    size = abs(pdfium_c.FPDFText_GetFontSize(text_page, index)) * math.hypot(matrix.c, matrix.d)
    angle = math.atan2(matrix.b, matrix.a)
    cosine, sine = math.cos(angle), math.sin(angle)
    place = (x.value * cosine + y.value * sine, y.value * cosine - x.value * sine, size)
    return place if all(map(math.isfinite, place)) else (0.0, 0.0, 0.0)

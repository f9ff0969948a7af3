"""A program that reads a PDF on standard input, and writes each page's lines as a line of JSON.

A line is its text, left and right edges, baseline and size. PDFium aborts when it runs out of memory,
so this runs apart, and imports nothing of lmrepl.
"""

import ctypes
import json
import math
import re
import sys
import unicodedata
from collections import Counter
from contextlib import closing

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

_DAMAGED, _LOCKED = 1, 3  # exit statuses
_CHARACTERS_THAT_VOTE = 15

# PDFium gives a hyphen at a line's end as one of these, with no line break after it.
_HYPHENS = "\x02\ufffe"
_LINE = re.compile(rf"[^\s{_HYPHENS}][^\r\n{_HYPHENS}]*[{_HYPHENS}]?")
_LIGATURE = re.compile("[\ufb00-\ufb06]")


def main() -> int:
    try:
        with closing(pdfium.PdfDocument(sys.stdin.buffer.read())) as pdf:
            for page in pdf:
                with closing(page), closing(_upright_text(page)) as text_page:
                    print(json.dumps(_lines(text_page)), flush=True)
    except pdfium.PdfiumError as error:
        return (
            _LOCKED
            if error.err_code in (pdfium_c.FPDF_ERR_PASSWORD, pdfium_c.FPDF_ERR_SECURITY)
            else _DAMAGED
        )
    return 0


def _upright_text(page: pdfium.PdfPage) -> pdfium.PdfTextPage:
    """PDFium orders lines as the page is shown, so a page that is shown on its side is turned first."""
    text_page = page.get_textpage()
    count = text_page.count_chars()
    angles = (
        _angle(_matrix(text_page, index)) for index in range(0, count, count // _CHARACTERS_THAT_VOTE + 1)
    )
    turns = Counter(round(math.degrees(angle) / 90) % 4 * 90 for angle in angles if math.isfinite(angle))
    if not turns or (rotation := turns.most_common(1)[0][0]) == page.get_rotation():
        return text_page
    text_page.close()
    page.set_rotation(rotation)
    return page.get_textpage()


def _lines(text_page: pdfium.PdfTextPage) -> list[tuple[str, float, float, float, float]]:
    # PDFium counts in UTF-16, where an emoji takes two places; so it must here, until the lines are cut.
    text = re.sub("[\U00010000-\U0010ffff]", _surrogates, text_page.get_text_range(errors="replace"))
    lines = []
    for found in _LINE.finditer(text):
        printed = found[0].rstrip()
        whole = printed.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
        whole = _LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), whole)
        middle = len(printed[: len(printed) // 2 + 1].rstrip()) - 1  # a space may have no place
        places = [_place(text_page, found.start() + at) for at in (0, middle, len(printed) - 1)]
        lefts, baselines, sizes = map(sorted, zip(*places, strict=True))
        # The middle one of the three passes over a large initial or a raised note mark.
        whole = re.sub(f"[{_HYPHENS}\xad]\\Z", "-", whole)
        lines.append((whole, lefts[0], lefts[2] + sizes[1] / 2, baselines[1], sizes[1]))
    return lines


def _surrogates(character: re.Match[str]) -> str:
    high, low = divmod(ord(character[0]) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)


def _place(text_page: pdfium.PdfTextPage, text_index: int) -> tuple[float, float, float]:
    """A character's left edge, baseline and size in points, as if the page were turned upright."""
    index = pdfium_c.FPDFText_GetCharIndexFromTextIndex(text_page, text_index)
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), _matrix(text_page, index)
    pdfium_c.FPDFText_GetCharOrigin(text_page, index, x, y)
    size = abs(pdfium_c.FPDFText_GetFontSize(text_page, index)) * math.hypot(matrix.c, matrix.d)
    angle = _angle(matrix)
    cosine, sine = math.cos(angle), math.sin(angle)
    place = (x.value * cosine + y.value * sine, y.value * cosine - x.value * sine, size)
    return place if all(map(math.isfinite, place)) else (0.0, 0.0, 0.0)


def _matrix(text_page: pdfium.PdfTextPage, index: int) -> pdfium_c.FS_MATRIX:
    matrix = pdfium_c.FS_MATRIX()
    pdfium_c.FPDFText_GetMatrix(text_page, index, matrix)
    return matrix


def _angle(matrix: pdfium_c.FS_MATRIX) -> float:
    return math.atan2(matrix.b, matrix.a)


if __name__ == "__main__":
    sys.exit(main())

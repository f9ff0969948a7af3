import random
import textwrap

import pytest

from lmrepl.errors import CorpusError
from lmrepl.reading.document import Document, Layout
from lmrepl.reading.formats.pages import Line, add_paragraphs
from tests.reading.samples import pdf, read, texts

WORDS = ["ferry", "gull", "pier", "rope", "tide", "we", "saw", "the", "a", "grey", "harbour", "slowly"]


def column(lines, left=50, top=700):
    return [(left, top - 12 * place, 10, line) for place, line in enumerate(lines) if line]


@pytest.mark.parametrize("style", ["indents", "gaps"])
@pytest.mark.parametrize(
    "margins",
    [
        lambda number: [(300, 40, 10, str(number))],
        lambda number: [
            (50, 760, 8, "The Crossing"),
            (50, 750, 8, "A tale."),
            (50, 40, 8, f"Page {number} of 9"),
        ],
        lambda number: [(50, 760, 8, f"{number + 20} {WORDS[number].upper()}")],
        lambda number: [(50, 712, 10, "THE CROSSING" if number % 2 else "PART ONE")],
    ],
)
def test_paragraphs_run_over_pages_without_heads_and_numbers(style, margins):
    rng = random.Random(0)
    paragraphs = [" ".join(rng.choices(WORDS, k=rng.randint(15, 50))).capitalize() + "." for _ in range(16)]
    lines = []
    for paragraph in paragraphs:
        wrapped = textwrap.wrap(paragraph, 50, initial_indent="   " if style == "indents" else "")
        lines += wrapped if style == "indents" else [*wrapped, ""]
    pages = []
    for number, start in enumerate(range(0, len(lines), 13), 1):
        body = column(lines[start : start + 13])
        indented = [
            (x + 6 * (len(text) - len(text.lstrip())), y, size, text.lstrip()) for x, y, size, text in body
        ]
        pages.append(margins(number) + indented)
    document = read("a.pdf", pdf(*pages))
    assert texts(document) == paragraphs
    assert document.left_out.total() == len(pages) * len(margins(1))


def test_hyphens_at_line_ends():
    lines = [
        "A well-worn rope lay on the har-",
        "bour wall, by another, as well-",
        "worn, that the old half-mad Anglo-",
        "Irish skipper of the years 1914-",
        "1918 had left to his sister-in-",
        "law.",
    ]
    assert texts(read("a.pdf", pdf(column(lines)))) == [
        "A well-worn rope lay on the harbour wall, by another, as well-worn, that the old half-mad "
        "Anglo-Irish skipper of the years 1914-1918 had left to his sister-in-law."
    ]


def test_a_word_that_often_begins_compounds_keeps_its_hyphen():
    lines = ["An ill-kept, ill-lit boat was ill-", "used, and so we used no ill-", "ustration."]
    expected = "An ill-kept, ill-lit boat was ill-used, and so we used no illustration."
    assert texts(read("a.pdf", pdf(column(lines)))) == [expected]


def test_word_broken_over_a_page_number():
    first = [*column(["We waited for an hour or", "more by the wall of the har-"]), (300, 40, 10, "1")]
    second = [*column(["bour, and then we went", "home."]), (300, 40, 10, "2")]
    assert texts(read("a.pdf", pdf(first, second))) == [
        "We waited for an hour or more by the wall of the harbour, and then we went home."
    ]


def test_columns_headings_and_contents():
    left, right = (
        column(["We left at dawn and", "sailed on until the"]),
        column(["light was all gone."], left=300),
    )
    document = read("a.pdf", pdf(column(["One . . . . . . 2"]), [], [(50, 740, 18, "One"), *left, *right]))
    assert texts(document) == ["We left at dawn and sailed on until the light was all gone."]
    assert document.left_out == {"contents line": 1, "blank or scanned page": 1, "heading": 1}


def test_pages_that_are_alike_keep_their_text():
    page = column(["The ferry left at dawn.", "Nobody waved to us."])
    assert (
        " ".join(texts(read("a.pdf", pdf(*[page] * 5)))).count("The ferry left at dawn. Nobody waved to us.")
        == 5
    )


def test_scanned():
    with pytest.raises(CorpusError, match=r"scanned.*OCR"):
        read("a.pdf", pdf([], [(300, 40, 10, "2")]))


def test_locked():
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>/ID[<00><00>]"
    with pytest.raises(CorpusError, match="locked with a password"):
        read("a.pdf", pdf(column(["Hidden."]), trailer=lock))


def test_fuzzed_layouts_invent_no_words():
    rng = random.Random(0)
    pieces = ["a", "B.", "7", "-", "c-", "—", "•", "²-", "İ-", "船", "iv", "٣"]
    for _ in range(300):
        pages = [
            [
                Line(
                    " ".join(rng.choices(pieces, k=rng.randint(1, 3))), *rng.choices([0, 9, 10, 22, 500], k=4)
                )
                for _ in range(rng.randrange(6))
            ]
            for _ in range(rng.randrange(4))
        ]
        document = Document(Layout.PROSE)
        add_paragraphs(pages, document)
        printed = iter("".join(line.text for page in pages for line in page))
        assert all(char in printed for char in "".join("".join(texts(document)).split()))  # and in order

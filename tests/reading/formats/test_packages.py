"""EPUB, DOCX and XLSX."""

import datetime

import pytest

from lmrepl.errors import CorpusError
from tests.reading.samples import SAMPLES, WORD, docx, epub, read, texts, word_run, xlsx


def test_epub_follows_its_spine_without_the_contents():
    book = epub(
        {
            "a": '<p>Sec<span epub:type="pagebreak">7</span>ond.<a epub:type="noteref" href="#n">1</a></p>',
            "part one": '<h1>One</h1><p><a id="top"/>First.</p>',
            "contents": "<p>One, page 1</p>",
            "unused": "<p>Draft.</p>",
        },
        spine=["nav", "contents", "part one", "a", "a"],
        items='<item id="nav" href="nav.xhtml" properties="nav" media-type="application/xhtml+xml"/>',
        guide='<reference type="toc" href="pages/contents.xhtml"/>',
    )
    document = read("a.epub", book)
    assert texts(document) == ["First.", "Second."]
    assert document.left_out == {"contents list": 2, "heading": 1, "page number": 1, "note mark": 1}


def test_epub_with_drm_is_refused_but_not_one_with_scrambled_fonts():
    def encrypting(name):
        listing = f'<encryption><CipherReference xmlns="urn:x" URI="{name}"/></encryption>'
        return epub({"a": "<p>Open.</p>"}, extra={"META-INF/encryption.xml": listing})

    assert texts(read("a.epub", encrypting("book/font.otf"))) == ["Open."]
    with pytest.raises(CorpusError, match="locked with DRM"):
        read("a.epub", encrypting("book/pages/a.xhtml"))


def test_docx_as_it_reads_with_changes_accepted():
    box = f"<w:txbxContent><w:p>{word_run('Boxed.')}</w:p></w:txbxContent>"
    body = (
        f'<w:p><w:pPr><w:pStyle w:val="Titre1"/></w:pPr>{word_run("One")}</w:p>'
        f'<w:p><w:pPr><w:pStyle w:val="TM1"/></w:pPr>{word_run("One 3")}</w:p>'
        f"<w:p>{word_run('The fer')}<w:ins>{word_run('ry')}</w:ins><w:moveFrom>{word_run('old')}</w:moveFrom>"
        "<w:del><w:r><w:delText>boat</w:delText></w:r></w:del><w:r><w:tab/><w:instrText>PAGE</w:instrText></w:r>"
        f"<w:r><w:rPr><w:vanish/></w:rPr><w:t>secret</w:t></w:r><w:hyperlink>{word_run('left')}</w:hyperlink>"
        f"<w:r><w:br/><w:t>early.</w:t><w:footnoteReference/><Choice>{box}</Choice><Fallback>{box}</Fallback></w:r>"
        f"</w:p><w:p/><w:tbl><w:tr><w:tc><w:p>{word_run('Cell.')}</w:p></w:tc></w:tr></w:tbl>"
    )
    styles = (
        f'<w:styles {WORD}><w:style w:styleId="Titre1"><w:name w:val="heading 1"/></w:style>'
        '<w:style w:styleId="TM1"><w:name w:val="toc 1"/></w:style></w:styles>'
    )
    document = read("a.docx", docx(body, {"word/styles.xml": styles, "word/header1.xml": "<hdr>Trip</hdr>"}))
    assert texts(document) == ["The ferry left\nearly.", "Boxed.", "Cell."]
    assert document.left_out == {"heading": 1, "contents line": 1, "running head": 1, "footnote": 1}


def test_xlsx_gives_a_table_for_each_visible_sheet():
    first = [
        ["Trip"],
        [],
        ["id", "text", "day"],
        [1, "We left_x000D_\nearly.", datetime.date(2023, 6, 5)],
        [2.5],
    ]
    document = read("a.xlsx", xlsx(first, [["secret"]], [[None, "more", None]], hidden=[1]))
    assert document.tables == [
        [["Trip"], ["id", "text", "day"], ["1", "We left\nearly.", "2023-06-05"], ["2.5"]],
        [["", "more"]],
    ]
    assert document.left_out == {"hidden sheet": 1}


@pytest.mark.parametrize("name", ["a.docx", "a.xlsx"])
def test_office_file_with_a_password(name):
    with pytest.raises(CorpusError, match="locked with a password"):
        read(name, b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500))


@pytest.mark.parametrize("format", ["epub", "docx", "xlsx", "pdf"])
def test_half_a_download(format):
    name, data = SAMPLES[format]
    with pytest.raises(CorpusError, match="damaged, cut short"):
        read(name, data[: len(data) // 2])

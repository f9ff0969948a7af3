import pytest

from tests.reading.samples import read, texts


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<style>p{color:red}</style><p class=a>Fish &amp; chips&nbsp;here.", ["Fish & chips here."]),
        ("<P>un<B>believ</B>able\nnews<P>next", ["unbelievable news", "next"]),
        ("<div>before<p>inside</p>after</div>", ["before", "inside", "after"]),
        ("one<br>\ntwo<br> <br>three", ["one\ntwo", "three"]),
        ('<script>if (a<b) say("<p>x")</script><!-- <p>y -->seen', ["seen"]),
        ('<p hidden>a<p style="DISPLAY: none">b<p>c<template><p>d</template>', ["c"]),
        ("<ul><li><a href=a>Home</a> | <a href=b>Map</a><li>See <a href=c>this</a>.</ul>", ["See this."]),
        ("<p>fer<span class=pagenum>[12]</span>ry<sup class=reference>[1]</sup>", ["ferry"]),
        ("<table><tr><td>left<td>right</table>", ["left", "right"]),
        ("<pre>a\nb\n\nc</pre><pre><code>run()</code></pre>", ["a\nb", "c"]),
        ("<ruby>船<rt>ふね</rt></ruby>が出る", ["船が出る"]),
        ("<h1>Only a title</h1>", ["Only a title"]),
        ("<body><p>in</p></body></html><p>after", ["in", "after"]),
        pytest.param("<font><div>deep" * 3000, ["deep"] * 3000, id="unclosed tags"),
    ],
)
def test_visible_text(markup, expected):
    assert texts(read("a.html", markup)) == expected


def test_what_surrounds_a_page_is_counted():
    document = read("a.html", "<nav>Home</nav><h1>Trip</h1><p>We left.</p><footer>Legal</footer>")
    assert (texts(document), document.left_out) == (["We left."], {"menu": 1, "heading": 1, "footer": 1})


@pytest.mark.parametrize(
    ("charset", "text"), [("koi8-r", "Да"), ("iso-8859-2", "żółw"), ("iso-8859-15", "5 €")]
)
@pytest.mark.parametrize(
    "declaration", ['<meta charset="{}">', '<meta http-equiv="Content-Type" content="text/html; charset={}">']
)
def test_declared_charset(declaration, charset, text):
    assert texts(read("a.html", f"{declaration.format(charset)}<p>{text}".encode(charset))) == [text]


def test_page_saved_again_as_utf8_with_its_old_declaration():
    assert texts(read("a.html", '<meta charset="iso-8859-1"><p>the “café”')) == ["the “café”"]


def test_markdown():
    document = read(
        "a.md",
        "---\ntitle: Trip\n---\nTrip\n====\n\nA **red** [sail][1] and `snake_case`, 2 * 3 &amp; ~~more~~\n"
        "![a photo](a.png)on<br>two lines.[^1]\n\n~~~\nrun()\n~~~\n\n> - [x] quoted *item*\n\n"
        "a | b\n--|--\n1 | 2\n\n<div><b>Boxed</b> text.</div>\n\n<!-- unseen -->\n\n[1]: http://example.org\n",
    )
    expected = ["A red sail and snake_case, 2 * 3 & more\non\ntwo lines.", "quoted item", "Boxed text."]
    assert texts(document) == expected
    assert document.left_out == {"metadata block": 1, "heading": 1, "code block": 1, "table": 1}

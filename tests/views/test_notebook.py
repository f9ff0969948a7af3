import subprocess
import sys
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lmrepl
from lmrepl.views import markup

HOSTILE = ["<script>alert(1)</script>", '"onclick="x', "$a$", r"\(b\)", "&amp;"]


def parsed(result):
    """The HTML is well-formed XML too, so a strict parser can read it."""
    return ElementTree.fromstring(result._repr_html_())


def shown(result):
    return "".join(parsed(result).itertext())


@pytest.fixture(scope="module")
def hostile_results():
    line = " ".join(HOSTILE)
    text = lmrepl.corpus_from_text(f"{line}\n" * 20, name=line, pretokenized=True)
    ngram, network = lmrepl.train("ngram", text), lmrepl.train("window", text, epochs=1, window=5)
    return [
        ngram.next_words(HOSTILE[0]),
        ngram.score(line),
        ngram.sample(seed=1, temperature=0),
        ngram.explain(line),
        network.explain(line),
        network.word_map(HOSTILE),
        ngram.count(line),
        lmrepl.sweep("order", [1, 2], text),
        lmrepl.Results(ngram.score_lines([line, line], words=False)),
    ]


def test_text_is_never_markup_or_mathematics(hostile_results):
    for result in hostile_results:
        assert all(word in shown(result) for word in HOSTILE), result
        for node in parsed(result).iter():
            assert node.tag != "script" and "onclick" not in node.attrib
            for piece in filter(None, (node.text, node.tail)):
                assert len(piece) == 1 or not {"$", "\\"} & set(piece)


def test_records_are_flat_and_alike(hostile_results):
    for result in hostile_results:
        rows = result.records()
        assert len({tuple(row) for row in rows}) == 1
        assert all(isinstance(cell, str | int | float | None) for row in rows for cell in row.values())


@given(st.text(st.characters(categories=["L", "N", "P", "S"]) | st.sampled_from("<>&$\\\"' ")))
def test_any_text_comes_back_as_it_went_in(text):
    node = ElementTree.fromstring(markup.element("div", text, title=text))
    assert "".join(node.itertext()) == node.get("title", "") == text


def test_every_kind_shows_its_own_figures(any_model):
    table, score = any_model.next_words("the", 3), any_model.score("the cat sat")
    assert all(f"{row.prob:.1%}" in shown(table) for row in table)
    assert all(f"{word.bits:.1f}" in shown(score) for word in score.words)
    assert [row["bits"] for row in score.records()] == [word.bits for word in score.words]
    sample, explanation = any_model.sample("the", seed=1), any_model.explain("the cat sat")
    assert shown(sample).replace("{", "").replace("}", "").startswith(sample.text)
    assert f"{explanation.prob:.4g}" in shown(explanation)
    assert ("Attention" in shown(explanation)) == bool(explanation.attention)


def test_a_list_numbers_its_results_and_a_long_one_is_cut_only_on_the_page(small_model):
    results = lmrepl.Results(small_model("katz").score_lines(["the cat"] * 150))
    assert [row["result"] for row in results.records()] == [n for n in range(150) for _ in range(3)]
    assert "50 results more" in shown(results)
    assert lmrepl.Results().records() == [] and "Nothing" in shown(lmrepl.Results())


def test_a_result_imports_no_view_until_it_is_shown():
    code = (
        "import sys, lmrepl; lmrepl.train('ngram', 'students').next_words('the').records();"
        "print([name for name in sys.modules if name.startswith(('lmrepl.views', 'rich', 'pandas'))])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"

"""A corpus knows what edge comes before each sentence."""

import json
import random
from pathlib import Path

import pytest

import lmrepl
from lmrepl.corpus import layout
from lmrepl.tokens.edges import Edge


def initials(corpus):
    assert corpus.edges.shape == (len(corpus.sentences),) and corpus.edges.itemsize == 1
    return "".join(Edge(edge).name[0] for edge in corpus.edges)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("\n\na b\nc\n \nd\ne", {"split": "lines"}, "DLPL"),
        ("a b\n<s> </s>\nc\n\n<s>\nd", {"pretokenized": True}, "DLP"),
        ("ann\nbo\n\ncy", {"unit": "char"}, "DLP"),
        (
            "It rained. We\nleft.\nThey stayed.\n\nCHAPTER 2\n\nSun came. We sang.",
            {"split": "prose"},
            "DNNPN",
        ),
        ("It rained. We left.\nThey stayed. Sun came.", {}, "DNPN"),
        ("a\nb\n\nc", {"split": "paragraphs"}, "DP"),
        ("Ann:\nwho comes\nso late\n\n" * 10, {}, "DL" + "PL" * 9),
    ],
)
def test_each_layout(text, options, expected):
    assert initials(lmrepl.corpus_from_text(text, **options)) == expected


def test_files_and_records_are_documents():
    Path("a.txt").write_text("one\ntwo")
    Path("b.txt").write_text("")
    Path("c.csv").write_text('id,text\n1,"a b\nc d"\n2,\n3,e f\n')
    assert initials(lmrepl.load_corpus("a.txt", "b.txt", "c.csv", "a.txt")) == "DLDLDDL"


def test_records_that_are_books_keep_their_edges():
    book = "Title\n*** START OF THE PROJECT GUTENBERG X ***\na b\nc d\n*** END OF THE PROJECT GUTENBERG X"
    assert initials(lmrepl.corpus_from_text(f"{json.dumps({'text': book})}\n" * 2)) == "DLDL"


@pytest.mark.parametrize("split", ["lines", "prose", "paragraphs"])
@pytest.mark.parametrize("block", [25, 1 << 20])
def test_random_records_have_the_edges_that_they_were_written_with(split, block, monkeypatch):
    monkeypatch.setattr(layout, "_BLOCK_CHARACTERS", block)
    rng = random.Random(0)
    written = ["D" + "".join(rng.choices("NLP", k=rng.randrange(6))) for _ in range(60)]
    gaps = {"D": "", "N": " ", "L": "\r\n", "P": "\n\n\n"}
    records = ["".join(gaps[edge] + "We left." for edge in edges) for edges in written]
    for _ in range(10):
        records.insert(rng.randrange(len(records)), rng.choice(["", " \n"]))
    corpus = lmrepl.corpus_from_text("\n".join(json.dumps({"text": text}) for text in records), split=split)
    seen_as = {"lines": {"N": ""}, "prose": {"L": "N"}, "paragraphs": {"N": "", "L": ""}}[split]
    assert initials(corpus) == "".join(written).translate(str.maketrans(seen_as))


def test_both_parts_keep_their_edges_and_begin_a_document():
    whole = lmrepl.corpus_from_text("a\nb\n\nc\nd\n\ne\nf", split="lines")
    assert [initials(part) for part in (*whole.hold_out(0.5), whole)] == ["DLP", "DPL", "DLPLPL"]

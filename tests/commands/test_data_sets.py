"""Tables, JSON Lines and Parquet: no record is changed or lost."""

import csv
import io
import json
import math
from pathlib import Path

import pytest

import lmrepl
from tests.reading import samples

TEXTS = ["the cat sat", "a dog ran off", "the cat ran"]
EVERYTHING = "--max-perplexity", "1e12"


@pytest.fixture
def model(saved):
    return saved("the cat sat\nthe cat ran\nthe dog sat")


def put(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return "--file", name


def log10s(texts):
    return pytest.approx([lmrepl.load_model("m").score(text).log10 for text in texts], abs=1e-5)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.parquet", samples.parquet({"id": [1, 2, 3], "text": TEXTS}, row_group_size=2)),
        ("a.xlsx", samples.xlsx([["id", "text"], *enumerate(TEXTS, 1)])),
        ("separator.csv", "sep=;\nid;text\n1;{}\n2;{}\n3;{}\n".format(*TEXTS)),
        ("heading.csv", '"item\nnumber",text\n1,{}\n2,{}\n3,{}\n'.format(*TEXTS)),
        ("again.csv", "id,text\n1,{}\nid,text\n2,{}\n3,{}\n".format(*TEXTS)),
        ("ragged.csv", "id,text,note,link\n1,{},,\n2,{}\n3,{}\n".format(*TEXTS)),
    ],
    ids=lambda each: each if isinstance(each, str) and "." in each else "",
)
def test_every_record_is_scored_once(run, model, name, content):
    scored = run("score", *model, *put(name, content), "--field", "text", "--format", "jsonl").objects
    assert [each["lmrepl"]["log10"] for each in scored] == log10s(TEXTS)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", 'id,text\n1,"the cat\n2,sat\n3,"on" it\n', "line 2"),
        ("a.csv", "text,text\nthe cat,the dog\n", "2 columns"),
        ("a.jsonl", '{"text": "a", "b": ' + "[" * 600 + "]" * 600 + "}\n", "nested"),
    ],
    ids=["quote", "names", "deep"],
)
def test_a_doubt_is_refused_by_its_cause(run, model, name, content, cause):
    assert (
        cause
        in run("score", *model, *put(name, content), "--field", "text", "--format", "jsonl", ok=False).error
    )


def test_numbers_come_back_as_they_were_and_formulas_do_not(run, model):
    cells = ["-1.2e-05", "-Inf", "=1+1"]
    table = put("a.csv", "word,rest\n" + "".join(f"the,{cell}\n" for cell in cells))
    rows = csv.DictReader(io.StringIO(run("score", *model, *table, "--field", "word", "--format", "csv").out))
    assert [row["rest"] for row in rows] == ["-1.2e-05", "-Inf", "'=1+1"]


def test_a_document_is_scored_a_sentence_a_line(run, model):
    document = samples.docx(f"<w:p>{samples.word_run('The cat sat. The cat ran.')}</w:p>")
    assert [row[-1] for row in run("score", *model, *put("a.docx", document)).rows] == [
        "The cat sat.",
        "The cat ran.",
    ]


def test_records_before_a_broken_one_are_written_and_it_can_be_skipped(run, model):
    good = [json.dumps({"text": text}) + "\n" for text in TEXTS]
    call = (
        "filter",
        *model,
        *EVERYTHING,
        "--field",
        "text",
        *put("a.jsonl", "".join([*good[:2], '{"te\n', good[2]])),
    )
    stopped = run(*call, ok=False)
    assert stopped.out == "".join(good[:2]) and "line 3" in stopped.error
    assert run(*call, "--skip-bad").out == "".join(good)


def test_rank_keeps_the_other_columns(run, model):
    records = put(
        "a.jsonl", "".join(json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(TEXTS))
    )
    ranked = run("rank", *model, *records, "--field", "text", "--format", "jsonl").objects
    assert sorted((each["id"], each["text"]) for each in ranked) == list(enumerate(TEXTS))


def test_filter_against_keeps_the_largest_difference_in_bits(run, model, saved):
    saved("a dog ran off\nthe cat sat", name="other")
    ours, theirs = lmrepl.load_model("m"), lmrepl.load_model("other")
    best = min(TEXTS, key=lambda text: math.log2(ours.score(text).perplexity / theirs.score(text).perplexity))
    kept = run("filter", *model, "--against", "other", "--keep", "0.33", stdin="\n".join(TEXTS) + "\n")
    assert kept.out == f"{best}\n"


def test_python_takes_lists_and_records(model):
    model = lmrepl.load_model("m")
    records = [{"id": n, "text": text} for n, text in enumerate(TEXTS)]
    assert list(model.filter(records, field="text", max_unknown=0)) == [records[0], records[2]]
    with pytest.raises(lmrepl.LmreplError, match="score_lines"):
        model.score(TEXTS)

import csv
import gzip
import io
import math
import subprocess
from pathlib import Path

import pytest

import lmrepl
from lmrepl.reading import stream

TEXT = "the cat sat / the cat sat / the dog ran / café"


def test_row_n_is_line_n(run, saved):
    lines = ["the cat sat", "", "a\tb\x1b[31m", "one\rline\u2028still", "  ", "100% last"]
    rows = run(*saved(TEXT), "--header", stdin="\n".join(lines)).rows
    assert rows[0] == ["log10", "perplexity", "tokens", "unknown", "text"]
    assert [row[4] for row in rows[1:]] == [
        "the cat sat",
        "",
        "a b␛[31m",
        "one line still",
        "  ",
        "100% last",
    ]
    assert rows[2][:4] == ["nan", "nan", "0", "0"]
    assert float(rows[1][0]) == pytest.approx(lmrepl.load_model("m").score("the cat sat").log10, abs=1e-6)


def test_piped_text_is_only_ever_text(run):
    result = run(stdin=":quit\n:save x\n")
    assert [row[4] for row in result.rows] == [":quit", ":save x"]
    assert "default model" in result.err


@pytest.mark.parametrize("pretokenized", [False, True])
@pytest.mark.parametrize("flags", [[], ["--words"], ["--entropy", "--no-end"], ["--align", "spaces"]])
def test_tsv_and_json_agree_however_lines_are_batched(run, monkeypatch, flags, pretokenized):
    lmrepl.train("ngram", lmrepl.corpus_from_text("the cat sat .", pretokenized=pretokenized)).save("m")
    text = "the cat sat .\n\n<s> the café </s>\nthe\n" * 3
    objects = run("score", "-m", "m", *flags, "--format", "jsonl", stdin=text).objects
    monkeypatch.setattr(stream, "_BATCH_BYTES", 9)
    header, *rows = run("score", "-m", "m", *flags, "--header", stdin=text).rows
    if flags:
        objects = [
            {"line": o["line"], "position": n} | w for o in objects for n, w in enumerate(o["words"], 1)
        ]
    assert len(rows) == len(objects) >= 12
    for row, expected in zip(rows, objects, strict=True):
        for name, cell in zip(header, row, strict=True):
            if name in ("text", "word"):
                assert cell == expected[name]
            else:
                value = math.nan if expected[name] is None else float(expected[name])
                assert float(cell) == pytest.approx(value, abs=1e-4, nan_ok=True)


def test_several_models_get_a_column_and_a_row_each(run, saved):
    rows = run("score", *saved(TEXT, "a"), *saved(TEXT, "b", order=1), stdin="the cat\nthe dog\n").rows
    assert [(row[0], row[5]) for row in rows] == [
        ("a", "the cat"),
        ("b", "the cat"),
        ("a", "the dog"),
        ("b", "the dog"),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_compressed_file_in_any_encoding(run, saved, encoding):
    Path("in.gz").write_bytes(gzip.compress("café\r\nthe cat\r\n".encode(encoding)))
    expected = run("score", *saved(TEXT), stdin="café\nthe cat\n").out
    assert run("score", "-m", "m", "--file", "in.gz", "--encoding", encoding).out == expected


@pytest.mark.parametrize(
    ("text", "rows", "refused"),
    [("the cat\rthe dog\r", 0, True), ("the cat\r", 1, False), ("the\rcat\r\nthe dog", 2, False)],
)
def test_cr_line_ends_are_named(run, saved, text, rows, refused):
    result = run("score", *saved(TEXT), stdin=text, ok=not refused)
    assert (len(result.rows), "CR line ends" in result.err) == (rows, refused)


def test_bad_bytes_cost_one_warning(run, saved):
    result = run("score", *saved(TEXT), stdin=b"the cat\n" * 20 + b"caf\xe9\n\xff\n")
    assert len(result.rows) == 22 and result.rows[20][4] == "caf\ufffd"
    assert result.err.count("--encoding") == 1 and "Line 21" in result.err


def test_filter_passes_bytes_through(run, saved):
    kept, dropped = b"\xef\xbb\xbfThe  cat\tsat\r\n", b"the cat sat \xff the cat sat\nqq zz\r\n\n"
    arguments = ("filter", *saved(TEXT), "--max-unknown", 0.3)
    result = run(*arguments, stdin=kept + dropped + b"the dog")
    assert result.raw == kept + b"the dog" and result.err.endswith("Kept 2, dropped 3.\n")
    assert run(*arguments, "--invert", stdin=kept + dropped).raw == dropped


def test_csv_columns_are_carried_through(run, saved):
    table = 'Survey\nid;Text;tokens\n-1;"the cat\nsat";x\n\n2;the dog;=y\n'
    result = run("score", *saved(TEXT), "--field", "text", "--format", "csv", stdin=table)
    rows = list(csv.DictReader(io.StringIO(result.out)))
    assert [(row["id"], row["Text"], row["tokens"], row["lmrepl_tokens"]) for row in rows] == [
        ("-1", "the cat\nsat", "x", "5"),  # the line break ends a sentence
        ("2", "the dog", "'=y", "3"),
    ]


def test_a_json_record_comes_back_with_its_scores(run, saved):
    [record] = run(
        "score", *saved(TEXT), "--field", "t", "--format", "jsonl", stdin='{"id": [7], "t": "the cat"}'
    ).objects
    assert (record["id"], record["t"], record["lmrepl"]["tokens"]) == ([7], "the cat", 3)


def test_filter_and_rank_keep_whole_records(run, saved):
    table = 'id,text\r\n1,qq zz\r\n2,"the cat\r\nsat"\r\n'
    assert run(
        "filter", *saved(TEXT), "--field", "text", "--max-unknown", 0, stdin=table
    ).out == table.replace("1,qq zz\r\n", "")
    assert (
        run("rank", "-m", "m", "--field", "text", stdin=table).out
        == 'id,text\r\n2,"the cat\r\nsat"\r\n1,qq zz\r\n'
    )


@pytest.mark.parametrize(
    ("arguments", "line"),
    [
        (["score"], "the cat"),
        (["filter", "--max-unknown", "0"], "the cat"),
        (["score", "--field", "t"], '{"t": "the cat"}'),
    ],
)
def test_a_line_that_arrives_alone_is_answered_at_once(program, saved, arguments, line):
    pexpect = pytest.importorskip("pexpect.popen_spawn")
    child = pexpect.PopenSpawn([*program, *arguments, *saved(TEXT)], timeout=30, encoding="utf-8")
    for _ in range(2):
        child.sendline(line)
        child.expect_exact("the cat\n")
    child.sendeof()
    assert child.wait() == 0


def test_piped_output_is_utf8_in_any_locale(program, saved, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    done = subprocess.run([*program, *saved(TEXT)], input="café\n".encode(), capture_output=True)
    assert done.stdout.endswith("\tcafé\n".encode())

import csv
import io
import logging
import math
import random
import tempfile
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lmrepl

TEXT = "the cat sat / the cat sat / the dog ran / the <unk> ran / <unk> <unk>"
WORDS = ["the", "cat", "sat", "dog", "ran", "zzz"]


def random_lines(count):
    draw = random.Random(0)
    return [" ".join(draw.choices(WORDS, k=draw.randint(1, 6))) for _ in range(count)]


def perplexities(model, lines):
    return [score.perplexity for score in model.score_lines(lines, unknown="penalty", words=False)]


def test_each_command_takes_either_charge_and_has_the_same_default(run, saved):
    model = saved("<unk> <unk> / <unk> / a", order=1, smoothing="mle")  # <unk> 3/7, a 1/7, </s> 3/7
    Path("z.txt").write_text("zzz\n")
    Path("pairs.txt").write_text("a\tzzz\n")
    own, penalty = 7 / 3, math.sqrt(30 * 7 / 3)
    for call, field, expected in [
        (["score", "zzz"], "perplexity", {"model": own, "penalty": penalty}),
        (["eval", "z.txt"], "perplexity", {"model": own, "penalty": penalty}),
        (["eval", "z.txt"], "perplexity_known", {"model": own, "penalty": own}),
        (["rank"], "bits", {"model": math.log2(own), "penalty": math.log2(penalty)}),
        (["pairs", "pairs.txt"], "accuracy", {"model": 0, "penalty": 1}),
    ]:
        for charge in (None, "model", "penalty"):
            flags = ["--unknown", charge] if charge else []
            [result] = run(*call, *model, *flags, "--format", "jsonl", stdin="zzz\n").objects
            assert result[field] == pytest.approx(expected[charge or "penalty"]), (call, charge)
    assert run("filter", *model, "--max-perplexity", 3, stdin="zzz\n").out == ""
    assert run("filter", *model, "--max-perplexity", 3, "--unknown", "model", stdin="zzz\n").out == "zzz\n"


@pytest.mark.parametrize("format", ["tsv", "csv", "jsonl", "table"])
@pytest.mark.parametrize("k", [0.5, 1e-12])
def test_a_printed_perplexity_keeps_exactly_the_lines_that_print_no_higher(run, saved, format, k):
    model = saved(TEXT, order=2, smoothing="add-k", k=k)
    lines = random_lines(25)
    result = run("score", *model, "--unknown", "penalty", "--format", format, stdin="\n".join(lines))
    if format == "jsonl":
        printed = [each["perplexity"] for each in result.objects]
    elif format == "csv":
        printed = [float(row["perplexity"]) for row in csv.DictReader(io.StringIO(result.out))]
    else:
        printed = [float(row.split()[1]) for row in result.out.splitlines()[-len(lines) :]]
    opened, scored = lmrepl.load_model("m"), list(zip(lines, printed, strict=True))
    for line, limit in scored:
        assert line in opened.filter(lines, min_perplexity=limit, max_perplexity=limit)
        if format in ("tsv", "table"):
            expected = [each for each, value in scored if value <= limit]
            assert list(opened.filter(lines, max_perplexity=limit)) == expected


def test_min_perplexity_drops_the_most_predictable(ngram):
    lines = ["the cat sat", "", "sat the dog"]
    assert list(ngram(TEXT).filter(lines, min_perplexity=4)) == ["sat the dog"]


@settings(max_examples=30)
@given(
    lines=st.lists(st.lists(st.sampled_from(WORDS), max_size=2).map(" ".join), max_size=20),
    copies=st.sampled_from([1, 60]),  # enough for ties to cross batches
    percent=st.integers(1, 100),
    smoothing=st.sampled_from(["mle", "witten-bell"]),
)
def test_keep_agrees_with_a_stable_sort(ngram, lines, copies, percent, smoothing):
    model, lines = ngram(TEXT, smoothing=smoothing), lines * copies
    figures = perplexities(model, lines)
    order = sorted((row for row, line in enumerate(lines) if line), key=figures.__getitem__)
    best = set(order[: (len(order) * percent + 99) // 100])
    assert list(model.filter(lines, keep=percent / 100)) == [lines[row] for row in sorted(best)]
    rest = [line for row, line in enumerate(lines) if row not in best]
    assert list(model.filter(lines, keep=f"{percent}%", invert=True)) == rest


def test_keep_reports_its_threshold_and_ties(ngram, caplog):
    caplog.set_level(logging.INFO, "lmrepl")
    model = ngram("a", order=1, smoothing="mle")
    assert len(list(model.filter(["a"] * 100 + ["zzz"], keep=0.07, max_unknown=0))) == 7
    assert caplog.messages[-1:] == [
        "Threshold: perplexity 2.0000, for the best 7 of 100. "
        "100 lines tie there, and the best include the first 7."
    ]


def test_keep_passes_lines_and_records_byte_for_byte(run, saved):
    model = saved(TEXT)
    lines = b"\xef\xbb\xbfThe  cat sat\r\nsat dog dog cat\n\nthe \xff ran\nran cat the dog\r\nthe dog ran "
    kept = run("filter", *model, "--keep", "50%", "--unknown", "model", stdin=lines)
    assert kept.raw == b"\xef\xbb\xbfThe  cat sat\r\nthe dog ran "
    assert kept.err.endswith("Kept 2, dropped 4.\n")
    table = b'id,text\r\n1,sat dog cat\r\n"2\n2","the cat sat"\r\n'
    kept = run("filter", *model, "--keep", 0.5, "--field", "text", stdin=table)
    assert kept.raw == b'id,text\r\n"2\n2","the cat sat"\r\n'


def test_keep_does_not_hold_the_input_in_memory(ngram):
    model = ngram(TEXT)

    def peak(count):
        tracemalloc.start()
        kept = sum(1 for _ in model.filter(("the" + " " * 10_000 for _ in range(count)), keep=0.5))
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert kept == count / 2
        return most

    peak(2)  # the first call imports modules
    assert peak(1500) < peak(300) + 3e6  # 12 MB more input


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_one_line(run, saved, monkeypatch):
    model = saved(TEXT)
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **options: Path("/dev/full").open("r+b", **options))  # noqa: SIM115
    assert "TMPDIR" in run("filter", *model, "--keep", 0.5, stdin="the cat\n", ok=False).error


@pytest.mark.parametrize("smoothing", ["witten-bell", "mle"])
def test_the_report_agrees_with_sorting_and_counting(ngram, smoothing):
    model, lines = ngram(TEXT, smoothing=smoothing), ["", "the cat sat", *random_lines(399)]
    figures = perplexities(model, lines)
    ordered = sorted(figures[1:])
    report = model.filter_report(lines)
    assert (report.lines, report.left_out) == (400, 1)
    for quantile, rank in zip(report.quantiles, (1, 4, 40, 100, 200, 300, 360, 396, 400), strict=True):
        assert quantile.perplexity == pytest.approx(ordered[rank - 1])
        assert figures[quantile.line - 1] == pytest.approx(quantile.perplexity)
        assert lines[quantile.line - 1] == quantile.text
    so_far = 0
    for each in report.histogram:
        so_far += each.lines
        assert so_far == sum(value <= each.perplexity for value in ordered) == round(each.share * 400)
    assert so_far == 400


@pytest.mark.parametrize("width", [80, 50, 30])
def test_the_report_fits_the_screen(run, saved, monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    lines = "\n".join(["the cat sat", "[bold]\x1b[31m " * 30, *random_lines(50)])
    shown = run("filter", *saved(TEXT), "--report", "--format", "table", stdin=lines).out
    assert max(map(len, shown.splitlines())) <= width
    assert "the cat sat" in shown and "[bold]" in shown and "\x1b" not in shown


def test_the_report_as_rows_and_at_the_prompt(run, saved):
    model = saved("a", order=1, smoothing="mle")
    rows = run("filter", *model, "--report", "--header", stdin="a\n\nb\n").rows
    assert rows[0] == ["kind", "perplexity", "share", "lines", "line", "text"]
    assert ["bin", "inf", "1", "1", "", ""] in rows
    assert rows[-1] == ["quantile", "inf", "1", "", "3", "b"]
    [empty] = run("filter", *model, "--report", "--format", "jsonl").objects
    assert empty == {"model": "m", "lines": 0, "left_out": 0, "histogram": [], "quantiles": []}
    Path("lines.txt").write_text("b\na\n")
    typed = (
        ":open m\n:set format table\n:filter --report --file lines.txt\n:filter --keep 50% --file lines.txt"
    )
    shown = run("repl", stdin=typed).out
    assert "2.0000" in shown and shown.endswith("\na\n")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        *((["--keep", share], "such as 0.3 or 30%") for share in ("30", "0", "nan", "inf", "half", "101%")),
        (["--min-perplexity", 0], "above 0"),
        (["--min-perplexity", 9, "--max-perplexity", 3], "swap"),
        (["--report", "--keep", 0.5], "leave out --keep"),
        (["--keep", 0.5, "--format", "csv"], "for --report"),
        ([], "Give a limit"),
    ],
)
def test_a_wrong_call_says_what_to_do(run, saved, flags, message):
    assert message in run("filter", *saved(TEXT), *flags, stdin="the cat\n", ok=False).error


def test_an_unheard_of_charge_is_refused(ngram):
    with pytest.raises(lmrepl.OptionError, match="model or penalty"):
        ngram(TEXT).score("the", unknown="free")
    with pytest.raises(lmrepl.OptionError, match="model or penalty"):
        ngram(TEXT).evaluate("students", unknown="free")

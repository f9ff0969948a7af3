import csv
import math
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

import lmrepl
from lmrepl.commands.group import SHARED, find_command
from lmrepl.views.figures.page import MOST_ROWS

ODD = "<script> &amp; =1+1 $x$ 语言 [/b]"
CALLS = [
    f"next -m counts {ODD}",
    f"next -m counts -m net --temperature 2 {ODD}",
    f"complete -m counts {ODD}",
    f"explain -m counts {ODD}",
    f"explain -m net {ODD}",
    f"explain -m net --matrix {ODD}",
    f"score -m counts {ODD}",
    f"score -m counts -m net {ODD}",
    "score -m counts --file odd.txt",
    f"sample -m counts --seed 1 {ODD}",
    f"write -m counts --seed 1 --allow-copies {ODD}",
    f"count -m counts {ODD}",
    "count -m counts --order 2",
    f"count -m counts --matrix {ODD}",
    f"tokenize -m counts {ODD}",
    "similar -m net &amp;",
    "similar -m net --map &amp; 语言",
    "rank -m counts --file odd.txt",
    "filter -m counts --report --file odd.txt",
]
WITHOUT_TEXT = [
    "info net",
    "info -c students",
    "eval -m counts -m net other.txt",
    "pairs -m counts pairs.tsv",
    "sweep order 1..3 -c students",
    "models",
    "corpora",
]


@pytest.fixture(scope="module")
def odd_models():
    text = lmrepl.corpus_from_text(f"{ODD}\n" * 12, pretokenized=True)
    network = lmrepl.train("transformer", text, epochs=3, embedding=8, hidden=8, context="sentence")
    return {"counts": lmrepl.train("ngram", text, keep_text=True), "net": network}


@pytest.fixture(autouse=True)
def files(home, odd_models):
    for name, model in odd_models.items():
        model.save(name)
    Path("odd.txt").write_text(f"{ODD}\n", "utf-8")
    Path("other.txt").write_text("语言 <script>\n", "utf-8")
    Path("pairs.tsv").write_text("$x$ 语言\t语言 $x$\n", "utf-8")


def text_of(figure):
    """Both kinds of figure are well-formed XML, and need no other file."""
    root = ElementTree.fromstring(figure.removeprefix("<!DOCTYPE html>\n"))
    for node in root.iter():
        assert not node.tag.endswith(("script", "image", "link")) and not {"href", "src"} & set(node.attrib)
    return "".join(root.itertext())


def untimed(text):
    return re.sub(r"[\d.]+ m?s", "", text)


def test_every_command_with_a_format_is_tried():
    with_format = {
        name for name in SHARED if any(each.name == "format" for each in find_command(name).params)
    }
    assert with_format == {call.split()[0] for call in CALLS + WITHOUT_TEXT}


@pytest.mark.parametrize("call", CALLS + WITHOUT_TEXT)
def test_a_result_is_the_same_figure_in_the_shell_and_at_the_prompt(run, call):
    name, *rest = call.split()
    drawn = text_of(run(name, "--format", "svg", *rest).out)
    assert call in WITHOUT_TEXT or ("<script>" in drawn and "语言" in drawn)
    saves = [f":figure out.{ending}" for ending in ("svg", "html", "csv")]
    run("repl", "-m", "counts", stdin="\n".join([f":{name} --format table {' '.join(rest)}", *saves]))
    saved, page = (text_of(Path(f"out.{ending}").read_text("utf-8")) for ending in ("svg", "html"))
    assert name == "models" or untimed(saved) == untimed(drawn)  # the prompt has open models too
    assert "".join(saved.split()) == "".join(page.removeprefix("lmrepl").split())
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    assert len(rows) > 1 and len(set(map(len, rows))) == 1
    assert not any(cell.startswith("=") for row in rows for cell in row)


def test_a_figure_has_the_tables_numbers_and_its_bars_are_to_scale(run):
    figure = run("next", "-c", "students", "--top", 3, "--format", "svg", "opened their").out
    assert all(each in text_of(figure) for each in ("books40.0%", "laptops21.0%", "400 of 1,000"))
    widths = [float(width) for width in re.findall(r'<rect [^>]*width="([\d.]+)"[^>]*rx=', figure)]
    assert [width / widths[0] for width in widths] == pytest.approx([1, 210 / 400, 100 / 400], abs=0.01)


def test_the_plot_by_epoch_has_both_curves_on_one_scale(run, odd_models):
    history = odd_models["net"].info().history
    figure = run("info", "net", "--format", "svg").out
    curves = re.findall(r'<polyline points="([^"]*)"[^>]*stroke-width="2.5"', figure)
    heights = [
        float(point.split(",")[1]) for curve in curves if curve.count(",") == 3 for point in curve.split()
    ]
    values = [math.exp(epoch.loss) for epoch in history]
    values += [epoch.valid_perplexity for epoch in history if epoch.valid_perplexity]
    by_value = [height for _, height in sorted(zip(values, heights, strict=True))]
    assert by_value == sorted(heights, reverse=True)


def test_the_last_result_outlasts_errors_and_commands_that_show_none(run):
    run("repl", "-c", "students", stdin="opened their\n:train ngram --order 2\n:figure a.csv")
    assert Path("a.csv").read_text().splitlines()[1].startswith('"books",0.39')


def test_a_scripts_sweep_is_saved_whole(run):
    run("repl", "-c", "students", stdin=":sweep order 1..3\n:figure a.svg\n:figure a.csv")
    assert "best" in text_of(Path("a.svg").read_text()) and len(Path("a.csv").read_text().splitlines()) == 4


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (":figure a.svg", "no result"),
        ("the\n:figure a.png", ".svg, .html or .csv"),
        ("the\n:figure none/a.svg", "no folder"),
        ("the\n:figure mine.csv", "--force"),
        (":score --format svg --file long.txt", "at most"),
    ],
)
def test_a_figure_that_cannot_be_made_costs_no_file(run, script, message):
    Path("mine.csv").write_text("mine")
    Path("long.txt").write_text("the\n" * (MOST_ROWS + 1))
    assert message in run("repl", "-c", "students", stdin=script, ok=False).error
    assert Path("mine.csv").read_text() == "mine" and not list(Path().glob("a.*"))

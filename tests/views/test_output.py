import csv
import io
import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from lmrepl.views import style
from lmrepl.views.output import Output, Sheet, json_line
from lmrepl.views.piped.fast_tsv import Numbers, tsv_rows
from lmrepl.views.safe import Carried, printable
from lmrepl.views.screen import Bar, Column, Screen


@given(st.lists(st.tuples(st.floats(), st.integers(0, 10**12), st.text()), min_size=1, max_size=5))
def test_numpy_rows_read_back_as_the_values(rows):
    floats, integers, texts = zip(*rows, strict=True)
    written = tsv_rows([Numbers(np.array(floats), 6)], texts, [Numbers(np.array(integers))])
    cells = [line.split("\t") for line in written.splitlines()]
    assert [float(row[0]) for row in cells] == pytest.approx(floats, abs=1e-6, rel=1e-5, nan_ok=True)
    assert [row[1:] for row in cells] == [
        [printable(t), str(n)] for t, n in zip(texts, integers, strict=True)
    ]


@given(st.text(st.characters(max_codepoint=0x2100) | st.just("\udc80")))
def test_json_stays_one_harmless_line(text):
    line = json_line({"text": text, "x": [math.inf]})
    assert json.loads(line) == {"text": text, "x": [None]}
    assert printable(line[:-1]) == line[:-1]


def test_csv_is_quoted_and_runs_no_formula(capsys):
    row = ["=1+1", "@x", "-a", 'say "hi", ok', "\x1b[1m", -1.5, math.nan, Carried("-3.5"), Carried("=A1")]
    Output("csv").sheet(Sheet([], list("abcdefghi"), [row]))
    header, cells = csv.reader(io.StringIO(capsys.readouterr().out))
    assert header == list("abcdefghi")
    assert cells == ["'=1+1", "'@x", "'-a", 'say "hi", ok', "␛[1m", "-1.5", "nan", "-3.5", "'=A1"]


@pytest.mark.parametrize(
    ("log10", "shown"),
    [(0, "1"), (math.log10(0.31), "0.31"), (-400.5, "3.2e-401"), (-5.00001, "1.0e-5"), (-math.inf, "0")],
)
def test_probabilities_of_any_size(log10, shown):
    assert style.probability(log10) == shown


@pytest.mark.parametrize("room", [28, 38, 78, 198])
def test_a_table_fits_without_cutting_a_number(room):
    columns = [Column(kind="cut"), Column(), Column(kind="bar"), Column(kind="label", spare=1)]
    rows = [["语言模型" * 9, "1,234,567", Bar(1, "red"), "400 of 1,000"], ["a", "7", Bar(0.5, "red"), ""]]
    lines = [line.plain for line in Screen().layout(columns, rows, room)]
    assert max(map(cell_len, lines)) <= room
    assert cell_len(lines[0].partition("1,234,567")[0]) + 9 == cell_len(lines[1].partition("7")[0]) + 1

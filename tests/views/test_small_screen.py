import io

import pytest

import lmrepl
from lmrepl.views.safe import to_ascii
from lmrepl.views.screen import Screen
from lmrepl.views.terminal.facts import show_model
from lmrepl.views.terminal.plots import show_map, show_sweep


class Terminal(io.TextIOWrapper):
    def isatty(self):
        return True


@pytest.fixture
def draw(monkeypatch):
    def lines(view, *result, columns=80, rows=24, encoding="utf-8"):
        for name, value in {"COLUMNS": columns, "LINES": rows, "TERM": "xterm", "NO_COLOR": 1}.items():
            monkeypatch.setenv(name, str(value))
        stream = Terminal(io.BytesIO(), encoding)
        view(Screen(stream), *result)
        stream.seek(0)
        return stream.read().splitlines()

    return lines


@pytest.mark.parametrize("kind", ["window", "lstm", "transformer"])
def test_a_networks_description_is_shortened_only_where_it_would_scroll(draw, kind):
    info = lmrepl.train(kind, lmrepl.corpus_from_text("a b c"), epochs=30).info()
    for columns in (80, 50):
        short = draw(show_model, kind, info, columns=columns)
        assert len(short) <= (18 if columns == 80 else 24) and any("30 epochs" in line for line in short)
        assert any("● training" in line for line in short)
    assert len(draw(show_model, kind, info, rows=80)) > 26


def test_plots_stay_in_sight_and_need_only_ascii(draw, small_model):
    sweep = lmrepl.sweep("order", range(1, 6), "students")
    for view, result in ((show_sweep, sweep), (show_map, small_model("lstm").word_map("cat dog"))):
        lines = draw(view, result, encoding="gb18030")  # any encoding but UTF-8 gets the plain look
        assert len(lines) <= 16 and to_ascii("".join(lines)).isascii()

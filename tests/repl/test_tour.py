import re

import pytest

from lmrepl.commands.workspace import Workspace
from lmrepl.formats.hub import HubModel
from lmrepl.repl import tour
from lmrepl.repl.tour_steps import STEPS

TITLES = [step.title for step in STEPS]


def exams_by_model(shown):
    """The percentage that each of two panels gives `exams`: 0 if it is not among their words."""
    rows = [re.findall(r"([a-z]+) +([\d.]+)%", line) for line in shown.splitlines() if "%" in line]
    rows = [row for row in rows if len(row) == 2]
    return [float(dict(panel).get("exams", 0)) for panel in zip(*rows, strict=True)]


def heat_maps(shown):
    return [
        list(zip(words.split(), map(float, numbers.split()), strict=True))
        for words, numbers in re.findall(r"bits of surprisal\n(.*)\n(.*)", shown)
    ]


def test_the_tour_computes_what_it_says_and_leaves_the_models_alone(run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "160")
    result = run("repl", "-c", "verse", stdin=":tour\n:figure last.svg\n:models")
    shown = dict(zip(TITLES, re.split(r"\n  \d+/\d+  ", result.out)[1:], strict=False))
    assert "400 of 1,000" in shown["Counting"] and "No answer" in result.err
    assert "epoch" not in result.err and "Kneser-Ney discounts" not in result.err
    window, rnn = exams_by_model(shown["A wider window, and the RNN"])
    assert window > 50 and rnn > 50
    window, rnn = exams_by_model(shown["The RNN shares its weights"])
    assert window < 45 and rnn > 55
    rnn, lstm = exams_by_model(shown["The LSTM holds on"])
    assert rnn < 45 and lstm > 80
    lstm, transformer = (sum(bits for _, bits in each[8:14]) for each in heat_maps(shown[TITLES[12]]))
    assert lstm > 2 and transformer < 1
    last_row = [line for line in shown["Attention"].splitlines() if " keys " in line][-1]
    weights = [int(each) for each in last_row.partition("keys")[2].split()]
    assert max(weights[2:8]) == weights[5]  # <s> pack pens maps keys cups pens hats
    plain, cached = map(dict, heat_maps(shown["Memory"]))  # each word's last occurrence
    assert cached["fox"] < plain["fox"] - 1 and cached["doctor"] < plain["doctor"] - 1
    assert (
        "GPT-2" not in shown and result.out.count("\tcurrent\t") == 1 and "window" not in result.rows[-1][0]
    )


@pytest.fixture
def walk(monkeypatch):
    """The lines that the tour runs, for a person who asks for these steps in turn."""

    def lines(first, *wanted, is_cached=False, agrees=False):
        answers, ran, own = iter([*wanted, 0]), [], Workspace(interactive=True)
        monkeypatch.setattr(tour, "_ask_for_next", lambda number: next(answers))
        monkeypatch.setattr(HubModel, "cached", lambda model: is_cached)
        own.confirm = lambda question: ran.append("asked") or agrees
        tour.give_tour(lambda workspace, line: ran.append(line), own, first)
        return ran

    return lines


def test_a_step_trains_what_it_needs_and_nothing_is_trained_twice(walk):
    ran = walk("shares", 10, 11, 1)
    assert ran[0] == ":load gaps" and ran.count(":train rnn") == 1
    assert sum(line.startswith(":next -m window10") for line in ran) == 3 and ran[-2] == ":load students"
    assert walk("11") == walk("RNN shares")


@pytest.mark.parametrize(
    ("is_cached", "agrees", "asks", "opens"),
    [(True, False, False, True), (False, True, True, True), (False, False, True, False)],
)
def test_a_person_is_asked_only_before_a_download(walk, is_cached, agrees, asks, opens):
    ran = walk("gpt-2", is_cached=is_cached, agrees=agrees)
    assert ("asked" in ran, ":open hf:gpt2" in ran) == (asks, opens)


def test_the_steps_can_be_listed_and_a_wrong_one_is_refused(run):
    assert all(title in run("repl", stdin=":tour list").out for title in TITLES)
    assert ":tour list" in run("repl", stdin=":tour 99", ok=False).error

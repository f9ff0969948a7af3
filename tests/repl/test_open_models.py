"""The open models' names, and the commands that list, compare and close them."""

import re
from pathlib import Path

import pytest

import lmrepl


@pytest.fixture
def script(run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    Path("pets.txt").write_text("the cat sat\nthe cat sat\nthe dog ran\nthe owl flew\n")
    return lambda *lines, ok=True: run("repl", "-c", "pets.txt", stdin="\n".join(lines), ok=ok)


def statuses(result):
    return [(name, status) for name, status, _ in result.rows if status != "saved"]


def test_a_model_goes_by_its_saved_name_and_still_answers_to_the_old_one(script):
    result = script(":save first", ":train ngram --order 2 -o second", ":use ngram3", ":models")
    assert statuses(result) == [("first", "current"), ("second", "open")]
    assert statuses(script(":train ngram --name mine -o third", ":models"))[-1] == ("mine", "current")


def test_a_replaced_model_is_previous_both_open_and_saved(script):
    lines = ":train ngram --order 1 -o m", ":train ngram --order 2 -o m", ":open m.previous", ":models"
    assert statuses(script(*lines)) == [("ngram3", "open"), ("m.previous", "current"), ("m", "open")]


def test_opening_an_open_model_switches_to_it(script, ngram):
    path = ngram("a b").save("m")
    result = script(":open m", ":open ngram3", f":open {path}", ":open m", ":models")
    assert statuses(result) == [("ngram3", "open"), ("m", "current")]


def test_close_goes_back_to_the_latest_model_and_deletes_nothing(script):
    lines = ":train ngram --name a", ":train ngram -o b", ":close", ":models"
    assert statuses(script(*lines)) == [("ngram3", "open"), ("a", "current")] and "b" in lmrepl.saved_models()
    assert "No model is open" in script(":close ngram3", "the", ok=False).error
    assert "open ones are ngram3" in script(":close ngram3 nothing", ok=False).error


def test_compare_takes_models_and_by_default_those_that_fit(script):
    trained = [f":train ngram --name model{n}" for n in range(6)]
    named = script(*trained, ":compare -m model4 -m model1 --top 2 --format jsonl the").objects
    assert [(each["model"], each["prefix"]) for each in named] == [("model4", "the"), ("model1", "the")]
    table = script(*trained, ":use model0", ":compare --format table the").out
    heading = re.findall(r"model\d", table)
    assert heading[0] == "model0" and heading[-1] == "model5" and len(table.splitlines()) < 12
    assert len(script(*trained, ":compare --format jsonl the").objects) == 7


def test_the_list_tells_neighbours_apart_whether_open_or_saved(script, run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "160")
    options = ["", "--min-count 2", "--unit char", "--context document", "--keep-case", "students"]
    lines = [f":train ngram {each} -o m{n}" for n, each in enumerate(options)]
    for listing in (script(*lines, ":models --format table"), run("models", "--format", "table")):
        about = re.findall(r"^  m\d +\w+ +(.*)", listing.out, re.MULTILINE)
        assert len(set(about)) == len(about) == len(options) and "pets, 12 words" in about[0]


def test_a_damaged_file_does_not_stop_the_list(run, ngram):
    ngram("a b").save("m").write_bytes(b"\xff" * 50)
    assert "cannot be read" in run("models", "--format", "table").out


def test_set_shows_the_values_in_effect(script):
    values = dict(script(":set n 4", ":set").rows)
    assert (values["n"], values["temperature"], values["live"]) == ("4", "1.0", "on")
    assert values["top"] == "10; 5 in :compare" and "default" not in values.values()


def test_counts_name_their_unit_and_agree_with_the_matrices(script, small_model):
    result = script(":load names --unit char", ":info --format table")
    [size] = set(re.findall(r"([\d,]+) characters", result.out + result.err))
    assert f"{size} words" not in result.out + result.err
    small_model("rnn").save("net")
    shown = script(":info net --format table").out
    assert re.search(r"(\d+) with <s>", shown)[1] == re.search(r"E +(\d+) ×", shown)[1]

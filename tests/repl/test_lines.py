"""The REPL's lines, run as a script."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lmrepl
from lmrepl.commands import session
from lmrepl.commands.group import find_command
from lmrepl.commands.workspace import OpenModel, Workspace
from lmrepl.repl.completion import offer
from lmrepl.repl.lines import COMMANDS, run_line
from lmrepl.repl.parsing import arguments


@pytest.fixture
def script(run):
    Path("my book.txt").write_text("the cat sat\nthe cat sat\nthe dog ran\nthe owl flew\n")
    return lambda *lines, ok=True: run("repl", "-c", "my book.txt", stdin="\n".join(lines), ok=ok)


@pytest.mark.parametrize(
    ("command", "line", "expected"),
    [
        ("score", """ don't say "-5" \\n""", ["--", """don't say "-5" \\n"""]),
        ("score", " --words  -kind words", ["--words", "--", "-kind words"]),
        ("score", " -- --words", ["--", "--words"]),
        ("sample", " -n3 --seed=4 -m 'my model' it's", ["-n3", "--seed=4", "-m", "my model", "--", "it's"]),
        ("complete", " the ", ["--", "the "]),
        (
            "load",
            ' "my book.txt" C:\\new\\it\'s.txt a\\ b --split lines',
            ["my book.txt", "C:\\new\\it's.txt", "a b", "--split", "lines"],
        ),
    ],
)
def test_arguments(command, line, expected):
    assert arguments(find_command(command), line) == (expected, None)


def test_text_that_ends_in_a_flag_gets_a_hint(script):
    result = script(":score the cat --words")
    assert result.rows[0][4] == "the cat --words" and "options go first" in result.err


def test_plain_lines_are_prefixes(script):
    result = script(":set format jsonl", "the ___", "", "::load")
    assert [each["prefix"] for each in result.objects] == ["the ", ":load"]


def test_a_script_stops_at_its_first_error(script):
    result = script(":score the", ":trian ngram", ":score cat", ok=False)
    assert (result.status, len(result.rows)) == (1, 1) and "did you mean :train?" in result.error
    assert script(":quit", ":trian").status == 0


def test_no_model_is_replaced_silently(script):
    result = script(":train ngram --name mine", ":train ngram", ":load students", ":models")
    assert [row[0] for row in result.rows] == ["ngram3-my-book", "mine", "ngram3-2", "ngram3"]
    assert "is open" in script(":train ngram --name ngram3", ok=False).error


def test_a_script_saves_over_a_model_only_by_force(script):
    assert "--force" in script(":save m", ":train ngram --order 1", ":save m", ok=False).error
    assert lmrepl.load_model("m").reach == 2
    script(":train ngram --order 1", ":save --force m")
    assert lmrepl.load_model("m").reach == 0


def test_a_large_corpus_leaves_the_current_model(script, monkeypatch):
    monkeypatch.setattr(session, "_A_MOMENT_WORDS", 100)
    assert "ngram3 is still the current model" in script(":load students").err


def test_set_keeps_an_option_until_it_is_taken_back(script):
    assert len(script(":set top 2", "the", ":next --top 1 the", ":set top default", "the").rows) == 2 + 1 + 9
    assert ["temperature", "0.5"] in script(":set temperature 0.5", ":set").rows
    for line in (":set temperature -1", ":set temperature nan", ":set top x", ":set format xml"):
        assert "Cannot set" in script(line, ok=False).error


def test_eval_never_passes_off_training_text(script):
    assert "--holdout" in script(":eval", ok=False).error
    held_out = script(
        ':load --holdout 0.25 "my book.txt"',
        ":train ngram --unit char",
        ":eval --format jsonl -m ngram3",
        ":eval",
    )
    assert "training text" not in held_out.err and '"sentences": 1, "unknown": 2' in held_out.out
    refused = script(':load --holdout 0.25 "my book.txt"', ":eval -m ngram3-my-book", ok=False)
    assert "held-out text too" in refused.err


def test_the_prompt_reads_raw_input(script):
    Path("tokens.txt").write_text("the cat .\n")
    assert script(":load --pretokenized tokens.txt", ":score The cat.").rows[0][2:4] == ["4", "0"]


@pytest.mark.parametrize(("word", "command"), [("quit", ":quit"), ("Exit", ":quit"), ("help ", ":help")])
def test_a_command_without_its_colon_gets_its_table_and_a_hint(script, word, command):
    result = script(word, "the")
    assert command in result.err.partition("Hint:")[2] and result.err.count("Hint:") == 1
    assert result.out == script(f":next {word}", "the").out


@pytest.fixture
def workspace(ngram):
    opened = Workspace(in_repl=True)
    opened.add(OpenModel(ngram("the cat sat / the cow sat / the cat ran")))
    return opened


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (":tr", [":train "]),
        (":train l", [":train lstm "]),
        (":train ngram --smo", [":train ngram --smoothing "]),
        (":train ngram --smoothing ka", [":train ngram --smoothing katz "]),
        (":load stu", [":load students "]),
        (":load my", [':load "my notes/']),
        (':load "my notes/', [':load "my notes/a.txt" ']),
        (":use ", [":use ngram3 "]),
        (":sample -m ng", [":sample -m ngram3 "]),
        (":sample --te", [":sample --temperature "]),
        (":set temp", [":set temperature "]),
        ("the c", ["the cat", "the cow"]),
        (":sample -n 2 the c", [":sample -n 2 the cat", ":sample -n 2 the cow"]),
    ],
)
def test_completion(workspace, line, expected):
    Path("my notes").mkdir()
    Path("my notes/a.txt").touch()
    assert [choice.line for choice in offer(workspace, line).choices] == expected


_PIECES = [
    "--",
    "-n",
    "--top",
    "--words",
    "-m",
    "--file",
    "=",
    '"',
    "'",
    "\\",
    " ",
    " ",
    " ",
    "2",
    "-1",
    "the",
    "~",
    "\0",
    "\x1b",
    "\udcff",
    "猫",
    "___",
    "</s>",
    ".",
]
_QUICK = [name for name in COMMANDS if name not in ("quit", "tour", "load", "corpora")]


@settings(max_examples=400)
@given(
    name=st.sampled_from([*(f":{name} " for name in _QUICK), "", ":"]),
    rest=st.lists(st.sampled_from(_PIECES), max_size=7),
)
def test_any_line_gives_a_result_or_one_error(workspace, capsys, name, rest):
    line = name + "".join(rest)
    offer(workspace, line)
    status = run_line(workspace, line)
    assert capsys.readouterr().err.count("Error: ") == (status != 0)

"""What was surely meant as something else gets one line and no result, where a person typed it."""

import sys
from pathlib import Path

import pytest

from lmrepl import cli
from lmrepl.commands.workspace import OpenModel, Workspace
from lmrepl.repl.completion import offer
from lmrepl.repl.lines import run_line


@pytest.fixture
def workspace(ngram):
    Path("my book.txt").write_text("the owl flew\n")
    Path("book.txt").write_text("the dog ran\n")
    Path("cat").touch()
    opened = Workspace(in_repl=True, interactive=True)
    opened.add(OpenModel(ngram("the cat sat / the cow sat")))
    return opened


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        (":write --sentense 2", "did you mean --sentences?"),
        (":write --temp=2 the cat", "did you mean --temperature?"),
        (":sample -seed 3", "did you mean --seed?"),
        (":sample —seed 3", "did you mean --seed?"),
        (":score --zzz the cat", ":help score"),
        (":score -q the cat", "no option"),
        (":sample the cat --seed 3 -n 2", "options go first"),
        (":write > out.txt", "Only the shell"),
        (":write the cat >>out.txt", "Only the shell"),
        (":models > list.txt", "Only the shell"),
        (":score < book.txt", "Only the shell"),
        (":sample | head -3", "Only the shell"),
        (":score book.txt", ":score --file book.txt"),
        (":score --words my book.txt", ":score --file my book.txt"),
        (':next "my book.txt"', "--file"),
        (":score missing.txt", "--file"),
        (":write book.txt", ":load book.txt"),
        ("./book.txt", ":load ./book.txt"),
    ],
)
def test_a_slip_gets_one_line_and_no_result(workspace, capsys, line, advice):
    assert run_line(workspace, line) == 2
    out, err = capsys.readouterr()
    assert not out and err.count("\n") == 1 and advice in err


@pytest.mark.parametrize(
    "text",
    ["cat", "3 > 2", "<s> the", "> the cat sat", "-5 is cold", "-kind words", "—no, he said", "see book.txt"],
)
def test_ordinary_text_is_no_slip(workspace, capsys, text):
    assert run_line(workspace, f":score {text}") == 0 and text in capsys.readouterr().out


@pytest.mark.parametrize("text", ["book.txt", "--zzz", "> out.txt"])
def test_two_dashes_or_a_script_make_anything_text(workspace, capsys, text):
    assert run_line(workspace, f":score -- {text}") == 0 and text in capsys.readouterr().out
    workspace.interactive = False
    assert run_line(workspace, f":score {text}") == 0 and text in capsys.readouterr().out


def test_the_shell_does_not_score_a_files_name_for_a_person(workspace, capsys, monkeypatch):
    workspace.current.save("m")
    assert cli.run(["score", "-m", "m", "book.txt"]) == 0
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert cli.run(["score", "-m", "m", "book.txt"]) == 2
    assert "lmrepl score --file book.txt" in capsys.readouterr().err


@pytest.mark.parametrize(
    "line", [":load my book.txt", ":load --split lines my book.txt", ":train ngram my book.txt --order 2"]
)
def test_a_name_with_spaces_needs_no_quotes(workspace, line):
    assert run_line(workspace, line) == 0 and workspace.current.corpus_names == ["my book"]


def test_two_files_stay_two_beside_one_with_both_their_names(workspace):
    for name in ("a.txt", "b.txt", "a.txt b.txt"):
        Path(name).write_text("some words\n")
    assert run_line(workspace, ":load a.txt b.txt") == 0 and workspace.corpus.whole.name == "a+b"


def test_a_wide_colon_begins_a_command_but_not_chinese_text(workspace, capsys):
    outputs = []
    for line in (":score the cat", "：score the cat", "：ｓｃｏｒｅ　the cat", "：你好", ":next ：你好"):
        assert run_line(workspace, line) == 0
        outputs.append(capsys.readouterr().out)
    assert outputs[0] == outputs[1] == outputs[2] and outputs[3] == outputs[4]
    assert [choice.line for choice in offer(workspace, "：wr").choices] == [":write "]

"""Options may come before the command's name."""

import pytest
from click.shell_completion import ShellComplete

from lmrepl.cli import cli


@pytest.mark.parametrize(
    "options",
    [
        ["--model=m"],
        ["-mm"],
        ["--format=jsonl", "-m", "m"],
        ["-m", "m", "--format", "jsonl"],
        ["--header", "--top", "1", "--model", "m"],
        ["-m", "score"],
    ],
)
def test_options_mean_the_same_before_the_command(run, saved, options):
    saved("we go / we stay")
    saved("we run", name="score")
    assert run(*options, "next", "we").out == run("next", *options, "we").out


def test_a_value_or_a_text_is_not_taken_for_a_command(run, saved):
    model = saved("we go next", name="next")
    assert run(*model, stdin="we go\n").out == run("score", *model, "we go").out
    assert run("--model=next", "go", "next").out == run("score", *model, "go next").out
    assert run("--model=next", "--", "next").out == run("score", *model, "next").out


def test_another_commands_option_is_refused(run):
    assert "--align" in run("--align", "words", "next", "we", ok=False).error


PRETRAINED = ["hf:gpt2", "hf:distilgpt2", "hf:smollm2"]


@pytest.mark.parametrize(
    ("before", "typed", "offered"),
    [
        (["-m"], "", ["mine", *PRETRAINED]),
        (["--format=tsv", "--model"], "m", ["mine"]),
        (["-c"], "stud", ["students"]),
        (["--format"], "jsonl", ["jsonl"]),
        (["-m", "mine"], "ne", ["next"]),
        (["-m", "mine", "next"], "--to", ["--top"]),
        (["next", "-m"], "", ["mine", *PRETRAINED]),
        ([], "tra", ["train"]),
    ],
)
def test_the_shell_completes_around_leading_options(saved, before, typed, offered):
    saved("a b", name="mine")
    completions = ShellComplete(cli, {}, "lmrepl", "_LMREPL_COMPLETE").get_completions(before, typed)
    assert [each.value for each in completions] == offered

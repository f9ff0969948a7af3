"""Every command's output and messages, for every kind of model, against a recording.

A change that is meant to alter them records them again: LMREPL_RECORD=1 pytest tests/test_recorded_results.py
"""

import os
import re
import shlex
from pathlib import Path

import pytest

RECORDINGS = Path(__file__).with_name("recordings")
FILES = {
    "story.txt": """\
CHAPTER I

Mr. Hall saw the cat at 3 p.m. on Friday. "It didn't go," she said (and the cat
sat on the mat). Then the dog saw Mr. Hall--and the dog sat on the log! Did the
well-known cat see the dog? "The dog's on the mat," said Hall, "and the cat is on
the log." Nobody saw the café, and the dogs' mat was _very_ wet... It was late.

The cat sat on the log. The dog saw the cat, and Hall saw the dog sit down.
""",
    "lines.txt": "The cat sat on the log.\n\nA zorp saw the dog. It was wet!\nmat the on\n",
    "unseen.txt": "The dog saw the log.\nHall sat on the mat.\n",
    "pairs.tsv": "the cat sat\tcat the sat\nthe dog saw the cat\tthe zorp saw saw\n",
    "rows.csv": 'id;text\n1;"The cat; it sat."\n2;The dog saw Hall.\n',
    "notes.md": "# Title\n\n- The *cat* sat.\n- See [the dog](http://example.org).\n",
    "zh.txt": "小猫喝水。小狗喝汤。“小猫喝汤吗？”他问。\n",
}
NETWORK = "--embedding 8 --hidden 8 --epochs 2 --seed 1"
MODELS = {
    **{
        name: [f"train ngram story.txt --smoothing {name}"]
        for name in ("mle", "add-k", "witten-bell", "katz")
    },
    "kneser-ney": ["train ngram story.txt --order 4 --prune 0,0,1 --keep-text"],
    "characters": ["train ngram story.txt --unit char --order 4"],
    "pretokenized": ["train ngram story.txt --pretokenized"],
    "window": [f"train window story.txt {NETWORK} --untied --keep-case"],
    "rnn": [f"train rnn story.txt {NETWORK} --min-count 2"],
    "lstm": [f"train lstm story.txt {NETWORK} -o first", "train lstm story.txt --resume first --epochs 1"],
    "mixture": [
        "train ngram lines.txt -o counts",
        f"train lstm story.txt {NETWORK} -o network",
        "mix -m counts -m network --tune unseen.txt",
    ],
}
QUESTIONS = """\
next --top 3 --format table It was late. The zorp saw the
next --top 2 --format jsonl ''
complete --top 2 --format tsv the c
explain --format table the cat sat
explain --format jsonl -c story.txt the dog
sample -n 2 --seed 1 --max-words 12 --format jsonl -c story.txt the
sample --seed 2 --top-p 0.8 --temperature 0.7 --sentences 2 --max-words 20
score --format table --entropy The zorp sat.
score --file lines.txt
score --file lines.txt --align spaces --no-start --no-end --unknown penalty
score --file rows.csv --field text --format csv
filter --keep 50% --file lines.txt
rank --file lines.txt --format tsv
eval --accuracy lines.txt
pairs pairs.tsv
count the cat
tokenize --input raw "It's Mr. Hall's." She went.
similar --top 2 cat
info --format table
export -o m.arpa"""
OTHERS = """\
info -c story.txt --format table
info -c notes.md -c rows.csv -c zh.txt
tokenize --file zh.txt
sample -c zh.txt --seed 1 -n 2
sample -c everyday --seed 1 -n 3
sample -c students --seed 1 -n 2 --novel
write -c story.txt --seed 1 --sentences 2
train ngram missing.txt -o m
train ngram story.txt --window 2 -o m
train window story.txt --order 2 -o m
train lstm story.txt --window 2 -o m
train gru story.txt -o m
next -m missing the
models
corpora"""
SCRIPT = """\
:set format table
:load --holdout 0.3 story.txt
:train ngram --order 2 --name two
:compare --top 2 the
:eval
:save kept
:open kept
:use two
:models
:set"""
_NUMBER = re.compile(r"(-?\d+\.\d+(?:e-?\d+)?)")


def transcript(run, home, line, stdin=""):
    result = run(*shlex.split(line), stdin=stdin, ok=None)
    messages = re.sub(r" in [\d.]+ m?s\b| \(\d+ kB[^)]*\)|loss [\d.]+ [▁-█]+ .*\n", "", result.err)
    return f"$ {line}\n{result.out}{messages}[{result.status}]\n".replace(str(home), "HOME")


def compare(name, actual):
    """Figures may differ in their last digits, as they do between processors."""
    path = RECORDINGS / f"{name}.txt"
    if os.environ.get("LMREPL_RECORD"):
        path.write_text(actual, "utf-8")
    for line, recorded in zip(actual.splitlines(), path.read_text("utf-8").splitlines(), strict=True):
        parts, expected = _NUMBER.split(line), _NUMBER.split(recorded)
        assert parts[::2] == expected[::2]
        assert [*map(float, parts[1::2])] == pytest.approx([*map(float, expected[1::2])], rel=1e-3, abs=1e-5)


@pytest.fixture(autouse=True)
def files(home):
    for name, text in FILES.items():
        Path(name).write_text(text, "utf-8")


@pytest.mark.parametrize("name", MODELS)
def test_each_kind_answers_as_recorded(run, home, name):
    *earlier, last = MODELS[name]
    questions = [question.replace(" ", " -m m ", 1) for question in QUESTIONS.splitlines()]
    compare(name, "".join(transcript(run, home, line) for line in [*earlier, f"{last} -o m", *questions]))


def test_other_commands_answer_as_recorded(run, home):
    compare("others", "".join(transcript(run, home, line) for line in OTHERS.splitlines()))


def test_a_script_runs_as_recorded(run, home, monkeypatch):
    monkeypatch.setenv(
        "COLUMNS", "400"
    )  # or the length of the home folder's path would decide where lines wrap
    compare("script", transcript(run, home, "repl", SCRIPT))

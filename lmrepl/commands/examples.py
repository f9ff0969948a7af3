"""Two examples of each command, for its help. A test runs them all, in this order.

What stands in braces is for the shell only: the prompt has a loaded corpus and a current model.
"""

import re

EXAMPLES = {
    "corpora": ("corpora", "corpora get alice"),
    "load": ("load --holdout 0.1 students", "load book.txt"),
    "count": ("count {-c students }opened their books", "count --order 2 --top 5{ -c book.txt}"),
    "tokenize": ("tokenize Stop, Mr. Hall!", "tokenize --file lines.txt"),
    "train": (
        "train window {students }--epochs 2{ -o window4}",
        "train ngram book.txt --order 2 -o book",
    ),
    "mix": ("mix -m book -m window4{ -o both}", "mix -m book --cache -o cached"),
    "use": ("use book", "use window4"),
    "info": ("info{ window4}", "info -c book.txt"),
    "save": ("save campus", "save ./campus.safetensors"),
    "open": ("open campus", "open hf:gpt2"),
    "export": ("export {-m window4 }-o campus.vec", "export -m book -o book.arpa"),
    "models": ("models", "models --format csv"),
    "close": ("close cached", "close book mix"),
    "next": ("next --top 3 opened their", "next -m book -m window4 the"),
    "compare": ("compare the students opened their", "compare -m book -m campus --top 2 the"),
    "complete": ("complete the stud", "complete -m book --top 3 it was"),
    "score": ("score the pupils found their books.", "score -m book --words --file lines.txt"),
    "explain": ("explain the students opened their books", "explain -m book it was late"),
    "similar": ("similar {-m window4 }--map books pupils", "similar -m window4 --top 3 books"),
    "figure": ("figure map.svg", "figure table.csv"),
    "write": ("write {-c students }--contains exams", "write -m book -n 3 It was late"),
    "sample": ("sample -n 3 the students", "sample -m book --temperature 0.7 --seed 1"),
    "story": ("story The students", "story -o story.txt"),
    "retry": ("retry", "retry -n 3"),
    "undo": ("undo",),
    "eval": ("eval --accuracy{ -m book lines.txt}", "eval -m book -m window4 lines.txt"),
    "sweep": ("sweep order 1..4{ -c students}", "sweep smoothing katz,add-k -c book.txt"),
    "rank": ("rank {-m book }--file lines.txt", "rank -m book --against window4 --file lines.txt"),
    "filter": (
        "filter {-m book }--max-unknown 0 --file lines.txt",
        "filter -m book --keep 30% --file lines.txt",
    ),
    "pairs": ("pairs {-m book }pairs.tsv", "pairs -m book -m window4 pairs.tsv"),
    "set": ("set temperature 0.7", "set temperature default"),
    "tour": ("tour", "tour 3"),
    "help": ("help sample", "help all"),
    "quit": ("quit",),
    "repl": ("repl -c book.txt", "repl -m book"),
}


def examples_of(name: str, in_repl: bool) -> list[str]:
    lines = EXAMPLES.get(name, ())
    if in_repl:
        return [":" + re.sub(r"\{.*?\}", "", line) for line in lines]
    return ["lmrepl " + re.sub(r"[{}]", "", line) for line in lines]

""":help. Each page fits a screen of 24 lines. A test runs the examples of `GROUPS`, in their order."""

from collections.abc import Sequence

import click

from lmrepl.commands.group import REPL_ONLY, SHARED, find_command, unknown_command
from lmrepl.views import style
from lmrepl.views.screen import Column, Screen, faint, join, text

Example = tuple[str, str]  # a line to type, and what it does

FIRST = (
    (":load students", "read a corpus, a file or a folder"),
    ("the students opened their", "any other line: what comes next?"),
    (":write", "write a new paragraph"),
    (":score the exam was hard.", "how likely is this sentence?"),
    (":train lstm", "train a network on the corpus"),
    (":save campus", "keep the model for another day"),
)
# No topic has a command's name, so that :help NAME means one thing.
GROUPS: dict[str, tuple[Example, ...]] = {
    "text": (
        (":corpora", "list corpora, or get one"),
        (":load --holdout 0.1 students", "read a name, file or folder"),
        (":count opened their books", "count a text's n-grams"),
        (":tokenize Don't stop, Mr. Hall!", "show the tokens"),
    ),
    "training": (
        (":train window --epochs 2", "train an n-gram or a network"),
        (":mix -m ngram3 -m window4", "mix models, or add a --cache"),
        (":use window4", "switch to an open model"),
        (":info", "describe corpus and model"),
        (":save campus", "save the current model"),
        (":open campus", "open a saved model, or hf:gpt2"),
        (":export -o campus.vec", "write .arpa or .vec"),
        (":models", "list open and saved models"),
    ),
    "asking": (
        (":next --top 3 opened their", "next words, as a plain line does"),
        (":compare the students opened their", "all open models side by side"),
        (":complete the stud", "suggest phrases"),
        (":score the pupils found their books.", "the chain rule"),
        (":explain the students opened their books", "why the last word?"),
        (":similar --map books pupils", "nearest embeddings, or a map"),
    ),
    "writing": (
        (":write --contains exams", "write a new paragraph"),
        (":sample -n 3 the students", "continue at random"),
        (":story The students", "write in turns with the model"),
        (":retry", "have its last turn written again"),
        (":undo", "take the last turn back"),
    ),
    "measuring": (
        (":eval --accuracy", "perplexity on held-out text"),
        (":sweep order 1..4", "plot it against an option"),
        (":rank --file lines.txt", "sort lines by fluency"),
        (":filter --max-unknown 0 --file lines.txt", "keep the lines within limits"),
        (":pairs pairs.tsv", "accuracy on minimal pairs"),
    ),
    "prompt": (
        (":set temperature 0.7", "keep an option; :set lists them"),
        (":tour", "what models can and cannot do"),
        (":help sample", "a command's options"),
        (":quit", "leave; so does Ctrl-D"),
    ),
}
TOPICS = ["all", *GROUPS]
_KEYS = (
    "Tab cycles through the candidates and the right arrow takes the grey text. Ctrl-C stops a command. "
    "Options go before free text, and :: is a literal colon."
)


def _name(example: Example) -> str:
    return example[0].split()[0]


def _groups() -> dict[str, tuple[Example, ...]]:
    """`GROUPS`, and after them any command that has no example there."""
    listed = {_name(example) for group in GROUPS.values() for example in group}
    others = [name for name in SHARED | REPL_ONLY if f":{name}" not in listed]
    lines = tuple((f":{name}", find_command(name).get_short_help_str(32)) for name in others)
    return GROUPS | {"others": lines} if lines else GROUPS


def show_help(name: str) -> None:
    screen, groups = Screen(), _groups()
    examples = {_name(example).removeprefix(":"): example for group in groups.values() for example in group}
    if not name:
        _show_first(screen)
    elif name == "all":
        _show_all(screen, groups)
    elif name in groups:
        _show_examples(screen, name.capitalize(), groups[name])
        screen.line(faint(_KEYS if name == "prompt" else ":help COMMAND gives a command's options."))
    elif name not in examples:
        raise unknown_command(name, list(examples), ":", ":help all lists them.")
    else:
        if name in SHARED | REPL_ONLY:
            command = find_command(name)
            context = click.Context(command, info_name=f":{name}", terminal_width=min(screen.width, 100))
            click.echo(command.get_help(context) + "\n")
        screen.line(faint("Example: "), text(examples[name][0], "bold"), faint(f"  {examples[name][1]}"))


def _show_first(screen: Screen) -> None:
    _show_examples(screen, "To begin", FIRST)
    further = (
        (":tour", "explains the models"),
        (":help all", "lists every command"),
        (":quit", "leaves"),
    )
    screen.line(faint(" · ").join(join([text(line, "bold"), faint(f" {does}")]) for line, does in further))


def _show_all(screen: Screen, groups: dict[str, tuple[Example, ...]]) -> None:
    screen.table(
        [Column(kind="label"), Column(kind="wrap")],
        [
            [text(topic, f"bold {style.ACCENT}"), " ".join(map(_name, group))]
            for topic, group in groups.items()
        ],
    )
    screen.blank()
    screen.line(faint(":help TOPIC gives an example of each, and :help COMMAND its options."))


def _show_examples(screen: Screen, heading: str, examples: Sequence[Example]) -> None:
    screen.line(text(heading, f"bold {style.ACCENT}"))
    width = max(len(typed) for typed, _ in examples) + 2
    beside = screen.width >= width + max(len(does) for _, does in examples) + 1
    for typed, does in examples:
        line = text(typed.ljust(width) if beside else typed)
        if typed.startswith(":"):
            line.stylize("bold", 0, len(typed.split()[0]))
        screen.line(line, faint(does if beside else ""), indent=1)
        if not beside:
            screen.line(faint(does), indent=3)
    screen.blank()

""":help. Each page fits a screen of 24 lines."""

from collections.abc import Sequence

import click

from lmrepl.commands import help_pages
from lmrepl.commands.examples import examples_of
from lmrepl.commands.group import REPL_ONLY, SHARED, find_command, help_topics, unknown_command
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
_PURPOSES = {
    "text": {
        "corpora": "list corpora, or get one",
        "load": "read a name, file or folder",
        "count": "count a text's n-grams",
        "tokenize": "show the tokens",
    },
    "training": {
        "train": "train an n-gram or a network",
        "mix": "mix models, or add a --cache",
        "info": "describe corpus and model",
        "export": "write .arpa or .vec",
    },
    "keeping": {
        "models": "list open and saved models",
        "use": "switch to an open model",
        "save": "save the current model",
        "open": "open a saved model, or hf:gpt2",
        "close": "put an open model away",
        "figure": "save the last result",
    },
    "asking": {
        "next": "next words, as a plain line does",
        "compare": "models side by side",
        "complete": "suggest phrases",
        "score": "the chain rule",
        "explain": "why the last word?",
        "similar": "nearest embeddings, or a map",
    },
    "writing": {
        "write": "write a new paragraph",
        "sample": "continue at random",
        "story": "write in turns with the model",
        "retry": "have its last turn written again",
        "undo": "take the last turn back",
    },
    "measuring": {
        "eval": "perplexity on held-out text",
        "sweep": "plot it against an option",
        "rank": "sort lines by fluency",
        "filter": "keep the lines within limits",
        "pairs": "accuracy on minimal pairs",
    },
    "prompt": {
        "set": "keep an option; :set lists them",
        "tour": "what models can and cannot do",
        "help": "a command's options",
        "quit": "leave; so does Ctrl-D",
    },
}
GROUPS: dict[str, tuple[Example, ...]] = {
    topic: tuple((examples_of(name, in_repl=True)[0], does) for name, does in purposes.items())
    for topic, purposes in _PURPOSES.items()
}
TOPICS = ["all", *GROUPS, *help_pages.TOPICS]
_KEYS = (
    "Tab cycles through the candidates and the right arrow takes the grey text. Ctrl-C stops a command. "
    "Options go before free text, and :: is a literal colon."
)


def _name(example: Example) -> str:
    return example[0].split()[0]


def show_help(name: str) -> None:
    screen = Screen()
    purposes = {command: does for group in _PURPOSES.values() for command, does in group.items()}
    if not name:
        _show_first(screen)
    elif name == "all":
        _show_all(screen)
    elif name in GROUPS:
        _show_examples(screen, name.capitalize(), GROUPS[name])
        screen.line(faint(_KEYS if name == "prompt" else ":help COMMAND gives a command's options."))
    elif name in help_pages.TOPICS:
        click.echo(help_pages.topic_page(name, help_topics(), help_pages.page_width()))
    elif name in SHARED | REPL_ONLY:
        command = find_command(name)
        click.echo(command.get_help(click.Context(command, info_name=f":{name}")))
    elif name in purposes:
        screen.line(text(f":{name}", "bold"), f"  {purposes[name]}")
        screen.line(faint("Examples: "), " · ".join(examples_of(name, in_repl=True)))
    else:
        raise unknown_command(name, [*purposes, *TOPICS], ":help ", ":help all lists them.")


def _show_first(screen: Screen) -> None:
    _show_examples(screen, "To begin", FIRST)
    further = (
        (":tour", "explains the models"),
        (":help all", "lists every command"),
        (":quit", "leaves"),
    )
    screen.line(faint(" · ").join(join([text(line, "bold"), faint(f" {does}")]) for line, does in further))


def _show_all(screen: Screen) -> None:
    screen.table(
        [Column(kind="label"), Column(kind="wrap")],
        [
            [text(topic, f"bold {style.ACCENT}"), " ".join(map(_name, group))]
            for topic, group in GROUPS.items()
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

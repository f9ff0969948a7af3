""":help. A test runs these examples, in this order."""

import click

from lmrepl.commands.group import REPL_ONLY, SHARED, find_command, unknown_command
from lmrepl.views import style
from lmrepl.views.screen import Screen, faint, text

# Under each heading: an example, and what the command does.
GROUPS = {
    "Corpora": (
        (":corpora", "list corpora, or get one"),
        (":load --holdout 0.1 students", "read a name, file or folder"),
        (":count opened their books", "count a text's n-grams"),
        (":tokenize Don't stop, Mr. Hall!", "show the tokens"),
    ),
    "Models": (
        (":train window --epochs 2", "train ngram, window, rnn, lstm"),
        (":mix -m ngram3 -m window4", "mix models"),
        (":use window4", "switch to an open model"),
        (":info", "describe corpus and model"),
        (":save campus", "save the current model"),
        (":open campus", "open a saved model or ARPA file"),
        (":export -o campus.vec", "write .arpa or .vec"),
        (":models", "list open and saved models"),
    ),
    "Asking": (
        (":next --top 3 opened their", "next words, as a plain line does"),
        (":compare the students opened their", "all open models side by side"),
        (":complete the stud", "suggest phrases"),
        (":write --contains exams", "write a new paragraph"),
        (":sample -n 3 the students", "continue at random"),
        (":score the pupils found their books.", "the chain rule"),
        (":explain the students opened their books", "why the last word?"),
        (":similar books", "nearest embeddings"),
    ),
    "Measuring": (
        (":eval --accuracy", "perplexity on held-out text"),
        (":rank --file lines.txt", "sort lines by fluency"),
        (":filter --max-unknown 0 --file lines.txt", "keep the lines within limits"),
        (":pairs pairs.tsv", "accuracy on minimal pairs"),
    ),
    "The REPL": (
        (":set temperature 0.7", "keep an option; :set lists them"),
        (":tour", "what models can and cannot do"),
        (":help sample", "a command's options"),
        (":quit", "leave; so does Ctrl-D"),
    ),
}
_KEYS = (
    "Tab cycles through the candidates and the right arrow takes the grey text. Ctrl-C stops a command. "
    "Options go before free text, and :: is a literal colon."
)


def _groups() -> dict[str, tuple[tuple[str, str], ...]]:
    """`GROUPS`, and after them any command that has no example there."""
    listed = {example.split()[0] for group in GROUPS.values() for example, _ in group}
    others = [name for name in SHARED | REPL_ONLY if f":{name}" not in listed]
    lines = tuple((f":{name}", find_command(name).get_short_help_str(32)) for name in others)
    return GROUPS | {"Others": lines} if lines else GROUPS


def show_help(name: str) -> None:
    screen, groups = Screen(), _groups()
    examples = {line[0].split()[0].removeprefix(":"): line for group in groups.values() for line in group}
    if not name:
        _show_all(screen, groups)
    elif name not in examples:
        raise unknown_command(name, list(examples), ":", ":help lists them.")
    else:
        if name in SHARED | REPL_ONLY:
            command = find_command(name)
            context = click.Context(command, info_name=f":{name}", terminal_width=min(screen.width, 100))
            click.echo(command.get_help(context) + "\n")
        screen.line(faint("Example: "), text(examples[name][0], "bold"), faint(f"  {examples[name][1]}"))


def _show_all(screen: Screen, groups: dict[str, tuple[tuple[str, str], ...]]) -> None:
    width = max(len(example) for group in groups.values() for example, _ in group) + 2
    beside = screen.width >= width + max(len(does) for group in groups.values() for _, does in group) + 1
    for heading, group in groups.items():
        screen.line(text(heading, f"bold {style.ACCENT}"))
        for example, does in group:
            name = example.split()[0]
            if beside:
                screen.line(text(name, "bold"), example.ljust(width)[len(name) :], faint(does), indent=1)
            else:
                screen.line(text(name, "bold"), example[len(name) :], indent=1)
                screen.line(faint(does), indent=3)
    screen.line(faint(_KEYS))

"""A command's help: its own options, two examples, and where the options that it shares are described."""

import shutil
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

import click

from lmrepl.commands.examples import examples_of

_NARROWEST, WIDEST = 30, 100
_SCREEN_LINES = 24
_WIDEST_TERM = 20
_NARROWEST_DESCRIPTION = 30


@dataclass(frozen=True)
class Topic:
    """Options with a page of their own."""

    title: str
    source: str  # a command that has them all
    flags: str


TOPICS = {
    "shared": Topic(
        "Which model, which text and what output",
        "score",
        "-m -c --file --format --header --input --unknown --skip-bad",
    ),
    "files": Topic(
        "How a text is read",
        "train",
        "--unit --split --field --speaker --encoding --as --no-header "
        "--keep-case --keep-lines --pretokenized",
    ),
    "drawing": Topic("How words are drawn", "sample", "-n --seed --temperature --top-k --top-p --min-p"),
    "ngram": Topic("Training an n-gram model", "train", "--order --smoothing --k --prune"),
    "network": Topic(
        "Training a network",
        "train",
        "--preset --minutes --epochs --valid --resume --window --layers --heads --embedding --hidden "
        "--untied --dropout --learning-rate --threads",
    ),
}
Topics = dict[str, list[click.Option]]  # each topic's options


def page_width() -> int:
    return min(max(shutil.get_terminal_size().columns, _NARROWEST), WIDEST)


def shared_by(command: click.Command, topics: Topics) -> Topics:
    """An option that has a shared one's flag, but says something else, is the command's own."""
    found = {}
    for name, shared in topics.items():
        if same := [own for each in shared for own in _options(command) if _is_same(own, each)]:
            found[name] = same
    return found


def command_page(command: click.Command, call: str, topics: Topics, width: int, points: bool = True) -> str:
    """`call` is `lmrepl write` or `:write`. Without `points`, the shared options go unmentioned."""
    in_repl, shared = call.startswith(":"), shared_by(command, topics)
    context = click.Context(command)
    usage = _wrapped(" ".join(["Usage:", call, *command.collect_usage_pieces(context)]), width, later=4)
    about = _wrapped(" ".join((command.help or "").split()), width, 2, 2)
    own = [each for each in _options(command) if not any(each in same for same in shared.values())]
    examples = [
        line for each in examples_of(command.name or "", in_repl) for line in _wrapped(each, width, 2, 6)
    ]
    asking = ":help" if in_repl else "lmrepl help"
    pointers = _pointers({f"{asking} {name}": same for name, same in shared.items() if points}, width)
    parts = {"Options:": _described(own, width), "More options:": pointers, "Examples:": examples}
    sections = [usage + about, *([_bold(heading), *lines] for heading, lines in parts.items() if lines)]
    has_room = sum(map(len, sections)) + len(sections) <= _SCREEN_LINES
    return ("\n\n" if has_room else "\n").join(map("\n".join, sections))


def topic_page(name: str, topics: Topics, width: int) -> str:
    return "\n".join([_bold(f"{TOPICS[name].title}:"), *_described(topics[name], width)])


def _options(command: click.Command) -> list[click.Option]:
    return [each for each in command.params if isinstance(each, click.Option) and not each.hidden]


def _is_same(one: click.Option, other: click.Option) -> bool:
    return (one.opts, one.help) == (other.opts, other.help)


def _described(options: Sequence[click.Option], width: int) -> list[str]:
    """In two columns. A long flag runs on into its description's."""
    rows = list(map(_row, options))
    column = max((len(term) for term, _ in rows if len(term) <= _WIDEST_TERM), default=_WIDEST_TERM)
    if width - column - 4 < _NARROWEST_DESCRIPTION:
        column = 2
    described = (f"{term:{column}}  {about}" for term, about in rows)
    return [line for each in described for line in _wrapped(each, width, 2, column + 4)]


def _row(option: click.Option) -> tuple[str, str]:
    """The flag with its value, and its description, to which a long list of choices moves."""
    term, about = option.get_help_record(click.Context(click.Command(None))) or ("", "")
    flag, _, choices = term.partition(" [")
    if choices and len(term) > _WIDEST_TERM:
        term, about = f"{flag} NAME", f"[{choices} {about}"
    return term, " ".join(about.split())


def _pointers(shared: Topics, width: int) -> list[str]:
    """A line for each page, with as many of its flags as fit."""
    column = max(map(len, shared), default=0)
    lines = []
    for page, options in shared.items():
        flags = " ".join(each.opts[0] for each in options)
        room = max(width - column - 4, len("..."))
        listed = textwrap.shorten(flags, room, placeholder=" ...", break_on_hyphens=False)
        lines.append(f"  {page:{column}}  {listed}")
    return lines


def _wrapped(text: str, width: int, first: int = 0, later: int = 0) -> list[str]:
    return textwrap.wrap(
        text, width, initial_indent=" " * first, subsequent_indent=" " * later, break_on_hyphens=False
    )


def _bold(heading: str) -> str:
    return click.style(heading, bold=True)

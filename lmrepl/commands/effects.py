"""A flag that is typed has its effect, or is refused before the command starts.

What the command line alone shows is ruled here. The library refuses what depends on a model or a file.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

import click

from lmrepl.errors import OptionError

_WRITERS = ("write", "sample", "story")
_TRAINERS = ("train", "sweep", "load")  # at the prompt they read the loaded corpus again
_USE_TRAINING_TEXT = (*_WRITERS, "count", "explain", "mix", "export", "repl")


class Call:
    """A command, and what was typed after it. What comes from the REPL's :set is not typed."""

    def __init__(self, context: click.Context) -> None:
        self.command, self.values = context.command.name, context.params
        self.typed = {
            str(param.name): param
            for param in context.command.params
            if context.get_parameter_source(str(param.name)) is click.ParameterSource.COMMANDLINE
        }

    def has(self, *names: str) -> bool:
        return any(self.values.get(name) not in (None, ()) and name in self.typed for name in names)

    @property
    def reads_corpus(self) -> bool:
        return self.command in _TRAINERS or self.has("corpus_names", "sources", "tune")

    @property
    def reads_stream(self) -> bool:
        may_read_stdin = "file" in self.values and self.command not in _WRITERS
        return self.has("file") or (may_read_stdin and not self.has("words"))


class Rule(NamedTuple):
    flags: tuple[str, ...]  # by the names of their parameters
    is_idle: Callable[[Call], bool]
    reason: str  # follows the flag in the refusal


def _reads_nothing(call: Call) -> bool:
    return not (call.reads_corpus or call.reads_stream)


_OF_A_FILE = "says how to read a corpus or --file, and neither is named"

RULES = (
    Rule(("field", "no_header", "file_format", "skip_bad"), _reads_nothing, _OF_A_FILE),
    Rule(("encoding",), lambda call: _reads_nothing(call) and not call.has("files"), _OF_A_FILE),
    # A model of a chat writes as one of its speakers.
    Rule(
        ("speaker",), lambda call: _reads_nothing(call) and call.command not in ("write", "story"), _OF_A_FILE
    ),
    Rule(
        ("split",),
        lambda call: _reads_nothing(call) and "file" not in call.values and not call.has("files"),
        "says how to cut a text, and none is named",
    ),
    Rule(("skip_bad",), lambda call: not call.reads_stream, "is for the records of --file or stdin"),
    Rule(
        ("corpus_names",),
        lambda call: call.has("model_names", "names") and call.command not in _USE_TRAINING_TEXT,
        "names a text to train on, and the model is trained already",
    ),
    Rule(("header",), lambda call: call.values["format"] not in (None, "tsv", "csv"), "is for TSV"),
    Rule(
        ("format", "header"), lambda call: call.command == "corpora" and call.has("name"), "is for the list"
    ),
    Rule(
        ("top_k", "top_p", "min_p"),
        lambda call: call.command == "sample" and call.values["temperature"] == 0,
        "narrows a draw, and --temperature 0 always takes the likeliest word",
    ),
    Rule(
        ("unknown",),
        lambda call: (
            call.command == "filter"
            and not call.has("keep", "report", "against", "max_perplexity", "min_perplexity")
        ),
        "changes perplexities, and no limit here is on perplexity",
    ),
)


def refuse_idle_flags(context: click.Context) -> None:
    call = Call(context)
    for flags, is_idle, reason in RULES:
        for name in flags:
            if isinstance(option := call.typed.get(name), click.Option) and is_idle(call):
                raise OptionError(f"{option.opts[0]} {reason}; leave it out.")


def refuse_repeated_flags(typed: Iterable[click.Parameter]) -> None:
    """Of an option that takes one value, or of --x and --no-x, click would keep only the last."""
    for option, times in Counter(typed).items():
        if times > 1 and isinstance(option, click.Option) and not option.multiple:
            names = [option.opts[-1], *option.secondary_opts]
            if len(names) > 1 or not option.is_flag:
                raise OptionError(f"Give {' or '.join(names)} once.")

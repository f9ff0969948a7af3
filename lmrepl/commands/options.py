"""Options that several commands share."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar

import click

from lmrepl.views.output import FIGURE_FORMATS, FORMATS, Output

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

F = TypeVar("F", bound=Callable[..., Any])


class Named(click.ParamType[str]):
    """A path, or one of some names. Shells and the REPL complete both."""

    def __init__(self, name: str, names: Callable[[], list[str]] = list) -> None:
        self.name, self.names = name, names

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        from click.shell_completion import CompletionItem

        named = [CompletionItem(name) for name in self.names() if name.startswith(incomplete)]
        return named or [CompletionItem(incomplete, type="file")]


def _model_names() -> list[str]:
    from lmrepl.formats.places import HUB_PREFIX, HUB_SHORT_NAMES, saved_models

    return [*saved_models(), *(HUB_PREFIX + name for name in HUB_SHORT_NAMES)]


def _corpus_names() -> list[str]:
    from lmrepl.corpus.catalogue import names

    return names()


MODEL, CORPUS = Named("model", _model_names), Named("corpus", _corpus_names)
FILE, OPEN_MODEL = Named("file"), Named("name")


def together(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


class Flags:
    """Options that a command declares together, and passes on by name without knowing them."""

    def __init__(self, *declarations: Callable[[Any], Any]) -> None:
        self._declarations = declarations
        self._params = click.command()(self(lambda: None)).params

    def __call__(self, function: F) -> F:
        return together(*self._declarations)(function)

    def __str__(self) -> str:
        *others, last = (param.opts[0] for param in self._params)
        return f"{', '.join(others)} and {last}"

    def among(self, values: dict[str, Any]) -> dict[str, Any]:
        return {param.name: values[param.name] for param in self._params if param.name in values}

    def take(self, values: dict[str, Any]) -> dict[str, Any]:
        """Removes these from a command's values, and returns those that are not at their defaults."""
        given = {}
        for param in self._params:
            value = values.pop(str(param.name), None)
            if value is not False and value not in (None, "", param.default):
                given[str(param.name)] = value
        return given


def comes_from_set(name: str) -> bool:
    """Whether the running command has this option from the REPL's :set, and not from its own line."""
    return click.get_current_context().get_parameter_source(name) is click.ParameterSource.DEFAULT_MAP


def is_given(name: str) -> bool:
    """Whether the running command has this option on its own line."""
    return click.get_current_context().get_parameter_source(name) is click.ParameterSource.COMMANDLINE


def top(default: int, help: str) -> Callable[[F], F]:
    return click.option("--top", type=int, default=default, show_default=True, metavar="K", help=help)


unknown = click.option(
    "--unknown",
    type=click.Choice(["model", "penalty"]),
    default="penalty",
    help="model gives an unknown word all of P(<unk>), as KenLM does.  [default: penalty]",
)


def output(function: Callable[..., None]) -> Callable[..., None]:
    """Declares --format and --header, and gives the command `output` in their place."""

    @click.option(
        "--format",
        type=click.Choice(FORMATS + FIGURE_FORMATS),
        help="svg and html are figures.  [default: table on a terminal, tsv in a pipe]",
    )
    @click.option("--header", is_flag=True, help="Begin TSV with the names of the columns.")
    @wraps(function)
    def gathered(format: str | None, header: bool, **others: Any) -> None:
        workspace = click.get_current_context().obj
        with Output(
            format, header, workspace.last_result if workspace and workspace.in_repl else None
        ) as opened:
            function(output=opened, **others)

    return gathered


model = click.option(
    "-m",
    "--model",
    "model_names",
    type=MODEL,
    multiple=True,
    help="A model file, an ARPA file, a saved name or hf:NAME.",
)
corpus = click.option(
    "-c",
    "--corpus",
    "corpus_names",
    type=CORPUS,
    multiple=True,
    help="Alone: train the default n-gram on it. Beside -m: the model's training text.",
)
# What a corpus becomes, which its model then keeps. Each is a keyword of `load_corpus`.
CORPUS_FLAGS = Flags(
    click.option(
        "--unit",
        type=click.Choice(["word", "char", "bpe"]),
        help="What a corpus's tokens are.  [default: word]",
    ),
    click.option("--keep-case", is_flag=True, help="Do not lower-case a corpus."),
    click.option(
        "--pretokenized", is_flag=True, help="A corpus has a sentence a line, tokens between spaces."
    ),
    click.option(
        "--keep-lines", is_flag=True, help="Learn a corpus's line ends. Implies --context document."
    ),
)
# How a file is read. Each is a keyword of `load_corpus` and a field of `ReadOptions`.
READING_FLAGS = Flags(
    click.option(
        "--split",
        type=click.Choice(["auto", "lines", "prose", "paragraphs"]),
        default="auto",
        help="How text is cut into sentences.  [default: auto]",
    ),
    click.option("--encoding", metavar="NAME", help="The text's encoding, such as cp1251."),
    click.option(
        "--field",
        metavar="NAME",
        multiple=True,
        callback=lambda ctx, param, names: names[0] if len(names) == 1 else names or None,
        help="The field of JSON or a table with the text: a name, a.path or a number.",
    ),
    click.option("--no-header", is_flag=True, help="A table's first row is text too."),
    click.option(
        "--as", "file_format", metavar="FORMAT", help="The file's format, such as whatsapp, srt or text."
    ),
    click.option("--speaker", metavar="NAME", help="Take only this person's part of a chat."),
)
typing = click.option(
    "--input", type=click.Choice(["tokens", "raw"]), help="raw fits ordinary typing to a pretokenized model."
)
file = click.option("--file", type=FILE, help="Read this file's lines, records or sentences; - is stdin.")
text = click.argument("words", nargs=-1, metavar="[TEXT]")
prefix = click.argument("words", nargs=-1, metavar="[PREFIX]")

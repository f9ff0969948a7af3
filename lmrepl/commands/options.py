"""Options that several commands share."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from lmrepl.views.output import FORMATS

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

F = TypeVar("F", bound=Callable[..., Any])


class Named(click.ParamType[str]):
    """A path, or one of some names. Shells and the REPL complete both."""

    def __init__(self, name: str, names: Callable[[], list[str]] = list) -> None:
        self.name, self.names = name, names

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return str(value)

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        from click.shell_completion import CompletionItem

        named = [CompletionItem(name) for name in self.names() if name.startswith(incomplete)]
        return named or [CompletionItem(incomplete, type="file")]


def _model_names() -> list[str]:
    from lmrepl.formats.places import saved_models

    return list(saved_models())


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


def top(default: int, help: str) -> Callable[[F], F]:
    return click.option("--top", type=int, default=default, show_default=True, metavar="K", help=help)


model = click.option(
    "-m",
    "--model",
    "model_names",
    type=MODEL,
    multiple=True,
    help="A model file, an ARPA file or a saved name.",
)
corpus = click.option(
    "-c",
    "--corpus",
    "corpus_names",
    type=CORPUS,
    multiple=True,
    help="Alone: train the default n-gram on it. Beside -m: the model's training text.",
)
tokens = together(
    click.option(
        "--unit", type=click.Choice(["word", "char"]), help="What a corpus's tokens are.  [default: word]"
    ),
    click.option("--keep-case", is_flag=True, help="Do not lower-case a corpus."),
    click.option(
        "--pretokenized", is_flag=True, help="A corpus has a sentence a line, tokens between spaces."
    ),
)
reading = together(
    click.option(
        "--split",
        type=click.Choice(["auto", "lines", "prose", "paragraphs"]),
        default="auto",
        help="How text is cut into sentences.  [default: auto]",
    ),
    click.option("--encoding", metavar="NAME", help="The text's encoding, such as cp1251."),
    click.option("--field", metavar="NAME", help="The field of JSON Lines or CSV that holds the text."),
)
typing = click.option(
    "--input",
    type=click.Choice(["tokens", "raw"]),
    help="raw fits ordinary typing to a pretokenized model.",
)
output = together(
    click.option(
        "--format", type=click.Choice(FORMATS), help="[default: table on a terminal, tsv in a pipe]"
    ),
    click.option("--header", is_flag=True, help="Begin TSV with the names of the columns."),
)
file = click.option(
    "--file", type=FILE, help="Read lines from this file, which may be compressed; - is stdin."
)
text = click.argument("words", nargs=-1, metavar="[TEXT]")
prefix = click.argument("words", nargs=-1, metavar="[PREFIX]")

"""Which text a command asks about: its arguments, or the lines of --file or stdin."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from typing import TYPE_CHECKING, Any, Literal

import click

from lmrepl.commands import options
from lmrepl.commands.corpus import CorpusRequest
from lmrepl.commands.models import ModelChoice, chooses_models
from lmrepl.errors import OptionError
from lmrepl.reading.options import ReadOptions
from lmrepl.views import notices

if TYPE_CHECKING:
    from lmrepl.reading.batches import Stream

_skip_bad = click.option("--skip-bad", is_flag=True, help="Count a broken record, and pass over it.")


@dataclass(frozen=True)
class Text:
    typed: str  # the arguments
    file: str | None
    stream_options: ReadOptions | None  # None where the text is the typed one
    reading: dict[str, Any]  # the keywords that tell a model how to read a line
    fields: tuple[str, ...] = ()  # those of the stream's records that --field names
    skip_bad: bool = False

    @property
    def is_stream(self) -> bool:
        return self.stream_options is not None

    def stream(self, fields: Sequence[str] | None = None) -> Stream:
        """The typed text is a stream of one line. `fields` stand in for those of --field."""
        from lmrepl.corpus.streams import open_stream
        from lmrepl.reading.batches import Stream, of_texts

        if self.stream_options is None:
            return Stream([of_texts([self.typed])])
        if self.file is None and stdin_is_terminal():
            notices.notice("Reading lines from the keyboard; Ctrl-D ends.")
        fields = self.fields if fields is None else fields
        return open_stream(self.file or "-", fields, self.stream_options, self.skip_bad)

    def batches(self) -> Iterator[list[str]]:
        return (batch.shown for batch in self.stream())

    def lines(self) -> Iterator[str]:
        return (line for batch in self.batches() for line in batch)


def stdin_is_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def asks_about_text(
    reads_stdin: Literal["always", "if piped", "never"] = "always",
    quick: bool = True,
    raw: bool = False,
    records: bool = False,
    several_fields: bool = False,
    instead_of_text: Sequence[str] = (),
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Declares the options of a question about text, and gives the command `choice`, `text` and `output`.

    `reads_stdin` applies where there is neither an argument nor --file. `quick` is false for a command that
    may work for long on one text. `raw` makes that the default of --input, as it is for typed text.
    With `records`, each answer stays with its record, so --skip-bad can leave one out.
    `instead_of_text` names the options with which no text is needed, so that stdin is not read.
    """

    def decorate(function: Callable[..., None]) -> Callable[..., None]:
        @options.together(
            options.file, *[_skip_bad] * records, chooses_models, options.typing, options.output
        )
        @wraps(function)
        def gathered(
            choice: ModelChoice,
            file: str | None,
            input: str | None,
            words: tuple[str, ...] = (),
            skip_bad: bool = False,
            **others: Any,
        ) -> None:
            in_repl, request = choice.workspace.in_repl, choice.request
            piped = not in_repl and not stdin_is_terminal()
            wants_stdin = reads_stdin == "always" or (reads_stdin == "if piped" and piped)
            wants_stdin &= all(others[name] is None for name in instead_of_text)
            fields: tuple[str, ...] = ()
            stream_options = None
            if file or (wants_stdin and not words):
                if words:
                    raise OptionError("Give a text or --file, not both.")
                if in_repl and file in (None, "-"):
                    raise OptionError("Give some text, or a file of lines with --file.")
                fields, stream_options, request = _parted(request)
                if len(fields) > 1 and not several_fields:
                    raise OptionError("Give --field once; only score takes several.")
            by_default = "raw" if raw or stream_options is None else None
            reading = {"input": input or by_default, "split": request.split}
            choice = replace(choice, request=request, one_answer=quick and bool(words))
            text = Text(" ".join(words), file, stream_options, reading, fields, skip_bad)
            function(choice=choice, text=text, **others)

        return gathered

    return decorate


def _parted(request: CorpusRequest) -> tuple[tuple[str, ...], ReadOptions, CorpusRequest]:
    """The stream's fields, its other options, and what is left to describe -c.

    --split describes both. --as and --speaker describe -c if there is one, and --as text then the stream too.
    """
    own = dict(request.options)
    named = own.pop("field", ())
    fields = (named,) if isinstance(named, str) else named
    names = ["encoding", "no_header", *(() if request.sources else ("file_format", "speaker"))]
    of_stream = {name: own.pop(name) for name in names if name in own}
    if own.get("file_format") == "text" and not fields:
        of_stream["file_format"] = "text"
    return fields, ReadOptions(request.split, **of_stream), replace(request, options=own)

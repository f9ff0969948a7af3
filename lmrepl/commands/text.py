"""Which text a command asks about: its arguments, or the lines of --file or stdin."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import wraps
from typing import TYPE_CHECKING, Any, Literal

from lmrepl.commands import options
from lmrepl.commands.corpus import CorpusRequest
from lmrepl.commands.models import ModelChoice, chooses_models
from lmrepl.errors import OptionError
from lmrepl.reading.options import ReadOptions
from lmrepl.views import notices

if TYPE_CHECKING:
    from lmrepl.reading.stream import LineStream


@dataclass(frozen=True)
class Text:
    typed: str  # the arguments
    file: str | None
    stream_options: ReadOptions | None  # None where the text is the typed one
    reading: dict[str, Any]  # the keywords that tell a model how to read a line

    @property
    def is_stream(self) -> bool:
        return self.stream_options is not None

    @property
    def field(self) -> str | None:
        return self.stream_options.field if self.stream_options else None

    def stream(self) -> LineStream:
        from lmrepl.reading.stream import LineStream

        assert self.stream_options is not None
        if self.file is None and stdin_is_terminal():
            notices.notice("Reading lines from the keyboard; Ctrl-D ends.")
        return LineStream(self.file or "-", self.stream_options.encoding, self.stream_options.no_header)

    def batches(self) -> Iterator[list[str]]:
        return self.stream().texts(self.field) if self.is_stream else iter([[self.typed]])

    def lines(self) -> Iterator[str]:
        return (line for batch in self.batches() for line in batch)


def stdin_is_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def asks_about_text(
    reads_stdin: Literal["always", "if piped", "never"] = "always", quick: bool = True, raw: bool = False
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Declares the options of a question about text, and gives the command `choice`, `text` and `output`.

    `reads_stdin` applies where there is neither an argument nor --file. `quick` is false for a command that
    may work for long on one text. `raw` makes that the default of --input, as it always is in the REPL.
    """

    def decorate(function: Callable[..., None]) -> Callable[..., None]:
        @options.together(options.file, chooses_models, options.typing, options.output)
        @wraps(function)
        def gathered(
            choice: ModelChoice,
            file: str | None,
            input: str | None,
            words: tuple[str, ...] = (),
            **others: Any,
        ) -> None:
            in_repl, request = choice.workspace.in_repl, choice.request
            piped = not in_repl and not stdin_is_terminal()
            wants_stdin = reads_stdin == "always" or (reads_stdin == "if piped" and piped)
            stream_options = None
            if file or (wants_stdin and not words):
                if words:
                    raise OptionError("Give a text or --file, not both.")
                if in_repl and file in (None, "-"):
                    raise OptionError("Give some text, or a file of lines with --file.")
                stream_options, request = request.read_options, _without_stream_flags(request)
            reading = {"input": input or ("raw" if raw or in_repl else "tokens"), "split": request.split}
            choice = replace(choice, request=request, one_answer=quick and bool(words))
            function(choice=choice, text=Text(" ".join(words), file, stream_options, reading), **others)

        return gathered

    return decorate


def _without_stream_flags(request: CorpusRequest) -> CorpusRequest:
    """Where there is a stream, the flags that can describe it do not describe -c. --split describes both."""
    of_stream = ("encoding", "field", "no_header")
    return replace(request, options={k: v for k, v in request.options.items() if k not in of_stream})

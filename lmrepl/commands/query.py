"""What a command that questions a model needs: which models, which text, and where results go."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Any

import click

from lmrepl.api.model import LanguageModel, load_model
from lmrepl.commands import options
from lmrepl.commands.workspace import Workspace
from lmrepl.errors import OptionError
from lmrepl.views import notices
from lmrepl.views.output import Output

if TYPE_CHECKING:
    from lmrepl.commands.corpus import CorpusRequest
    from lmrepl.reading.stream import LineStream
    from lmrepl.views.screen import Screen


@dataclass
class Query:
    """The shared options of one call. A command takes those that it declares."""

    workspace: Workspace
    model_names: tuple[str, ...] = ()
    corpus_names: tuple[str, ...] = ()
    unit: str | None = None
    keep_case: bool = False
    pretokenized: bool = False
    split: str = "auto"
    encoding: str | None = None
    field: str | None = None
    input: str | None = None
    format: str | None = None
    header: bool = False
    words: tuple[str, ...] = ()
    file: str | None = None
    reads_stream: bool = False  # --encoding and --field then describe the stream, not -c

    @cached_property
    def output(self) -> Output:
        return Output(self.format, self.header)

    @cached_property
    def screen(self) -> Screen:
        from lmrepl.views.screen import Screen

        return Screen()

    @property
    def reading(self) -> dict[str, Any]:
        """The keywords that tell a model how to read a line."""
        return {"input": self.input or ("raw" if self.workspace.in_repl else "tokens"), "split": self.split}

    @property
    def text(self) -> str:
        return " ".join(self.words)

    def corpus_request(self) -> CorpusRequest:
        from lmrepl.commands.corpus import CorpusRequest, given

        chosen = given(
            unit=self.unit, keep_case=self.keep_case, pretokenized=self.pretokenized, split=self.split
        )
        if not self.reads_stream:
            chosen |= given(encoding=self.encoding, field=self.field)
        return CorpusRequest(self.corpus_names, chosen)

    def models(self, default: bool = True, verify: bool = False) -> list[LanguageModel]:
        """Those of -m, else one trained on -c, else the current one, else the bundled default."""
        if (self.unit or self.keep_case or self.pretokenized) and (self.model_names or not self.corpus_names):
            raise OptionError(
                "A model keeps its own --unit, --keep-case and --pretokenized; leave those out."
            )
        if self.model_names:
            return self._named_models(verify)
        if self.workspace.in_repl and not self.corpus_names:
            return [self.workspace.require_current()]
        from lmrepl.api.training import train
        from lmrepl.commands import corpus

        if self.corpus_names:
            return [train("ngram", corpus.load(self.workspace, self.corpus_request()).training)]
        if not default:
            raise OptionError("Name a model with -m, or a corpus to train one on with -c.")
        notices.notice(
            f"Using the default model, a 3-gram of {corpus.DEFAULT_CORPUS}; -m or -c names another."
        )
        return [train("ngram", corpus.DEFAULT_CORPUS)]

    def model(self, default: bool = True) -> LanguageModel:
        if len(self.model_names) > 1:
            raise OptionError("This command takes one model; give -m once.")
        return self.models(default)[0]

    def _named_models(self, verify: bool) -> list[LanguageModel]:
        models = [self.named_model(name, verify) for name in self.model_names]
        if len({model.name for model in models}) < len(models):
            for model, name in zip(models, self.model_names, strict=True):
                model.name = name
        if self.corpus_names:
            from lmrepl.commands.corpus import attach

            for model in models:
                attach(self.workspace, model, self.corpus_request())
        return models

    def named_model(self, name: str, verify: bool = False) -> LanguageModel:
        if name in self.workspace.models:
            return self.workspace.models[name].model
        with notices.working("Opening..."):
            return load_model(name, verify=verify, mapped=self._answers_once)

    @property
    def _answers_once(self) -> bool:
        """Whether the process ends after one quick answer. Writing may go on for long."""
        is_writing = click.get_current_context().command.name in ("sample", "write")
        return bool(self.words) and not self.workspace.in_repl and not is_writing

    def stream(self) -> LineStream | None:
        """The lines of --file or stdin; None where the text was given as arguments."""
        if self.words and self.file:
            raise OptionError("Give a text or --file, not both.")
        if self.words:
            return None
        if self.workspace.in_repl and self.file in (None, "-"):
            raise OptionError("Give some text, or a file of lines with --file.")
        from lmrepl.reading.options import ReadOptions
        from lmrepl.reading.stream import LineStream

        if self.file is None and stdin_is_terminal():
            notices.notice("Reading lines from the keyboard; Ctrl-D ends.")
        self.reads_stream = True
        return LineStream(self.file or "-", ReadOptions(encoding=self.encoding).encoding)

    def texts(self, empty_is_text: bool = False) -> Iterator[str]:
        """The text, or each line. With `empty_is_text`, giving none at a keyboard means the empty text."""
        at_keyboard = self.workspace.in_repl or stdin_is_terminal()
        if (empty_is_text and at_keyboard and not self.file) or (stream := self.stream()) is None:
            return iter([self.text])
        return (line for batch in stream.texts(self.field) for line in batch)


def stdin_is_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def with_query(function: Callable[..., None]) -> Callable[..., None]:
    """Gathers the shared options into a `Query`, the command's first argument."""

    @wraps(function)
    def gathered(**values: Any) -> None:
        shared = {each.name: values.pop(each.name) for each in fields(Query) if each.name in values}
        function(Query(click.get_current_context().ensure_object(Workspace), **shared), **values)

    return gathered


model_options = options.together(options.model, options.corpus, options.tokens, options.reading)
asks_model = options.together(model_options, options.typing, options.output, with_query)


def warn_if_not_comparable(models: list[LanguageModel]) -> None:
    if len(models) < 2:
        return
    from lmrepl.api.training import odd_ones_out

    if odd := odd_ones_out(models):
        usual = next(model for model in models if model not in odd)
        notices.warning(
            f"The vocabulary of {' and '.join(model.name for model in odd)} is not that of {usual.name}, so "
            f"their figures are not comparable; `train --vocabulary {usual.name}` gives the same one."
        )

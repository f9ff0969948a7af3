"""Which models a command works with: -m and -c."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

import click

from lmrepl.api.model import LanguageModel
from lmrepl.commands import corpus, options
from lmrepl.commands.corpus import CorpusRequest
from lmrepl.commands.opening import open_by_name
from lmrepl.commands.workspace import Workspace
from lmrepl.errors import OptionError
from lmrepl.views import notices


@dataclass(frozen=True)
class ModelChoice:
    workspace: Workspace
    names: tuple[str, ...]
    request: CorpusRequest
    one_answer: bool = False  # the command gives one quick answer, so the shell may map a model's file

    def all(self, default: bool = True) -> list[LanguageModel]:
        """Those of -m, else one trained on -c, else the current one, else the bundled default."""
        if options.CORPUS_FLAGS.among(self.request.options) and (self.names or not self.request.sources):
            raise OptionError(f"A model keeps its own {options.CORPUS_FLAGS}; leave those out.")
        if self.names:
            return self._named()
        if self.workspace.in_repl and not self.request.sources:
            return [self.workspace.require_current()]
        from lmrepl.api.training import train

        if self.request.sources:
            return [train("ngram", corpus.load(self.request, self.workspace.confirm).training)]
        if not default:
            raise OptionError("Name a model with -m, or a corpus to train one on with -c.")
        name = corpus.DEFAULT_CORPUS
        notices.notice(f"Using the default model, a 3-gram of {name}; -m or -c names another.")
        return [train("ngram", name)]

    def one(self, default: bool = True) -> LanguageModel:
        if len(self.names) > 1:
            raise OptionError("This command takes one model; give -m once.")
        return self.all(default)[0]

    def _named(self) -> list[LanguageModel]:
        mapped = self.one_answer and not self.workspace.in_repl
        models = [find_model(self.workspace, name, mapped) for name in self.names]
        if len({model.name for model in models}) < len(models):
            for model, name in zip(models, self.names, strict=True):
                if not self.workspace.find(name):
                    model.name = name
        if self.request.sources:
            for model in models:
                corpus.attach(model, self.request, self.workspace.confirm)
        return models


def with_choice(function: Callable[..., None]) -> Callable[..., None]:
    """Gives the command `choice`, in place of -m and whatever it declares of a corpus."""

    @corpus.with_request
    @wraps(function)
    def gathered(model_names: tuple[str, ...], request: CorpusRequest, **others: Any) -> None:
        workspace = click.get_current_context().ensure_object(Workspace)
        function(choice=ModelChoice(workspace, model_names, request), **others)

    return gathered


chooses_models = options.together(
    options.model, options.corpus, options.CORPUS_FLAGS, options.READING_FLAGS, with_choice
)


def find_model(workspace: Workspace, name: str, mapped: bool = False) -> LanguageModel:
    """The open model of that name, or else the saved one."""
    opened = workspace.find(name)
    return opened.model if opened else open_by_name(workspace, name, mapped)


def warn_if_not_comparable(models: list[LanguageModel]) -> None:
    if len(models) < 2:
        return
    from lmrepl.api.training import odd_ones_out

    if odd := odd_ones_out(models):
        usual = next(model for model in models if model not in odd)
        advice = f"`train --vocabulary {usual.name}` gives the same one"
        if not all(usual.codec.unit.mixes_with(model.codec.unit) for model in odd):
            advice = "compare the bits a byte of `eval`, or the words of `score --align spaces`"
        notices.warning(
            f"The vocabulary of {' and '.join(model.name for model in odd)} is not that of {usual.name}, so "
            f"their figures are not comparable; {advice}."
        )

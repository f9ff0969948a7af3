"""sweep."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import click

from lmrepl.api import sweeping
from lmrepl.api.corpora import read_as
from lmrepl.commands import corpus, options
from lmrepl.commands.corpus import CorpusRequest, LoadedCorpus, with_request
from lmrepl.commands.group import command
from lmrepl.commands.training import train
from lmrepl.commands.workspace import Workspace, pass_workspace
from lmrepl.errors import OptionError
from lmrepl.models.kinds import TRAINABLE
from lmrepl.results.experiments import Sweep, Value
from lmrepl.results.training import Progress
from lmrepl.views import notices, style, terminal
from lmrepl.views.output import Output
from lmrepl.views.piped import fields

_NUMBER = r"(\d+(?:\.\d+)?|\.\d+)"
_RANGE = re.compile(rf"{_NUMBER}(?:\.\.|-){_NUMBER}(?:([+x]){_NUMBER})?")
_SLOW_SECONDS = 2  # a row that took this long is worth seeing before the table
# A sweep keeps no model, settles its own vocabulary, and has its own --valid.
_TRAINING_FLAGS = {
    str(each.name): each
    for each in train.params
    if isinstance(each, click.Option)
    and each.name not in ("target", "name", "keep_text", "vocabulary", "valid", "resume")
}


@command("sweep")
@click.argument("option", metavar="OPTION")
@click.argument("typed", nargs=-1, required=True, metavar="VALUES")
@click.option("-c", "--corpus", "corpus_names", type=options.CORPUS, multiple=True, help="Train on this.")
@click.option(
    "--kind",
    type=click.Choice(list(TRAINABLE)),
    metavar="KIND",
    help="[default: the simplest kind that has the options]",
)
@click.option("--valid", type=options.CORPUS, help="Measure on this text.")
@click.option("--holdout", type=float, metavar="SHARE", help="Or on the corpus's last share.  [default: 0.1]")
@options.together(options.output, with_request, pass_workspace)
def sweep(
    workspace: Workspace,
    request: CorpusRequest,
    output: Output,
    option: str,
    typed: tuple[str, ...],
    valid: str | None,
    holdout: float | None,
    **fixed: Any,
) -> None:
    """Plot held-out perplexity against a training option.

    OPTION is one of train's, without its dashes, or `kind`, or `words` for the amount of text. VALUES is a
    list such as 1,2,3, or a range: 1..5, 0..0.5+0.1 or 16..256x2. Train's other options hold for every
    run that they fit. Ctrl-C keeps the rows so far.
    """
    option = option.lower().replace("-", "_")
    sweeping.check_sweepable(option)
    values = [_convert(option, each) for each in _listed(typed)]
    sweeping.plan_runs(option, values, fixed)
    loaded = _loaded_corpus(workspace, request)
    text, held_out = loaded.whole, None
    if valid is not None:
        held_out = read_as(text.codec, valid, request.read_options)
    elif holdout is None and loaded.held_out:
        text, held_out = loaded.training, loaded.held_out

    report = _Report(output, option, values)
    try:
        with notices.working(report.doing), notices.without_repeats():
            watchers: dict[str, Any] = {
                "on_row": report.add,
                "on_progress": report.update,
                "on_evaluating": report.evaluating,
            }
            sweeping.sweep(option, values, text, valid=held_out, holdout=holdout, **watchers, **fixed)
    finally:  # neither Ctrl-C nor a run that fails loses the rows before it
        report.finish()


sweep.params += _TRAINING_FLAGS.values()


def _loaded_corpus(workspace: Workspace, request: CorpusRequest) -> LoadedCorpus:
    if request.sources:
        return corpus.load(request, workspace.confirm, announce=False)
    if workspace.corpus is None:
        raise OptionError("Name a corpus with -c, as in: sweep order 1..5 -c students")
    request = workspace.corpus.request.with_options(request.options)
    return corpus.reread(workspace.corpus, request, workspace.confirm, announce=False)


def _listed(typed: Sequence[str]) -> list[str]:
    """The values between commas or spaces, with each range written out."""
    items = " ".join(typed).replace(",", " ").split()
    return [value for item in items for value in _written_out(item)]


def _written_out(item: str) -> list[str]:
    if not (match := _RANGE.fullmatch(item)):
        return [item]
    # Decimals, so that steps of 0.1 arrive at 0.3 exactly.
    value, last, step = Decimal(match[1]), Decimal(match[2]), Decimal(match[4] or 1)
    values: list[str] = []
    while value <= last and len(values) <= sweeping.MOST_VALUES:
        values.append(f"{value.normalize():f}")
        following = value * step if match[3] == "x" else value + step
        if following <= value:
            break
        value = following
    if len(values) < 2:
        raise OptionError(f"{item} is no range; go upwards, in steps that fit: 1..5, 0..0.5+0.1, 16..256x2.")
    return values


def _convert(option: str, typed: str) -> Value:
    """As `train` would read it after the option's flag."""
    if option in ("kind", "context") or (option == "words" and typed.endswith("%")):
        return typed
    if option == "prune":  # commas already divide the values
        return typed.replace("/", ",")
    reader: click.ParamType[Any] = click.INT if option == "words" else _TRAINING_FLAGS[option].type
    try:
        value: Value = reader.convert(typed, None, None)
    except click.BadParameter as error:
        raise OptionError(f"Cannot sweep {option.replace('_', '-')}: {error.message}") from None
    return value


class _Report:
    """A pipe gets each row as it comes. A terminal gets progress, and then the table and the plot."""

    def __init__(self, output: Output, option: str, values: Sequence[Value]) -> None:
        self._output = output
        self._names = [f"{option.replace('_', '-')} {style.setting(value)}" for value in values]
        self._sweep: Sweep | None = None

    @property
    def _done(self) -> int:
        return len(self._sweep.rows) if self._sweep else 0

    @property
    def doing(self) -> str:
        return f"{self._names[self._done]} ({self._done + 1} of {len(self._names)})"

    def update(self, progress: Progress) -> None:
        notices.status(f"{notices.progress_bar(progress.fraction, 12)} {self.doing}")

    def evaluating(self, fraction: float) -> None:
        notices.status(f"{notices.progress_bar(fraction, 12)} measuring {self.doing}")

    def add(self, sweep: Sweep) -> None:
        self._sweep, row = sweep, sweep.rows[-1]
        notices.clear_status()
        if not self._output.is_table:
            self._output.sheet(fields.of_objects(sweep.records()[-1:]))
        elif row.seconds > _SLOW_SECONDS:
            notices.notice(
                f"{self._names[self._done - 1]}: perplexity (known) {style.figure(row.perplexity_known)}"
            )
        if self._done < len(self._names):
            notices.status(self.doing)

    def finish(self) -> None:
        if sweep := self._sweep:
            self._output.conclude(
                fields.of_objects(sweep.records()), lambda screen: terminal.plots.show_sweep(screen, sweep)
            )
